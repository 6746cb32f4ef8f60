//! A small game for saves and recordings, in which something of every kind goes on.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_tests::support::modes;

#[derive(Input, Default)]
pub struct Stick {
    pub x: f32,
    #[predicted(edge)]
    pub fire: bool,
}

#[predicted]
#[derive(Default, Debug)]
pub struct Hero {
    #[module]
    pub transform: PredictedTransform,
    #[predicted(precision = 0.5)]
    pub fuel: f32,
    pub luck: u64,
    pub last_shot: Option<IdentityId>,
    pub shield: Option<ModuleId>,
    pub initialized: u32,
    #[predicted(derived)]
    pub is_far: bool,
}

#[identity]
impl PredictedIdentity for Hero {
    type Input = Stick;

    fn initialize(&mut self, _: &mut Sim) {
        self.initialized += 1;
    }

    fn derive(&mut self) {
        self.is_far = self.transform.position().x > 0.1;
    }

    fn simulate(&mut self, stick: &Stick, sim: &mut Sim) {
        let position = self.transform.position() + Vec3::X * stick.x * sim.delta();
        self.transform.set_position(position);
        self.fuel += 0.013;
        if stick.fire {
            self.luck ^= sim.random().u64();
            self.last_shot = Some(sim.spawn(Shot::default()).parent(sim.id()).id());
            self.shield = Some(sim.add_module(Shield(TimerModule::started(0.5))));
            sim.emit(Fired(sim.tick()));
        }
    }
}

#[predicted]
#[derive(Default, Debug)]
pub struct Shot {
    pub age: u32,
}

#[identity]
impl PredictedIdentity for Shot {
    fn simulate(&mut self, sim: &mut Sim) {
        self.age += 1;
        if self.age == 40 {
            sim.despawn(sim.id());
        }
    }

    fn on_appeared(&self, view: &mut View) {
        note(view, "shot appeared", self.age);
    }

    fn on_disposed(&self, view: &mut View) {
        note(view, "shot disposed", self.age);
    }
}

#[predicted]
#[derive(Debug)]
pub struct Shield(#[module] pub TimerModule);

#[module(dynamic)]
impl PredictedModule for Shield {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.0.just_ended() {
            sim.dispose_this_module();
        }
    }

    fn on_appeared(&self, view: &mut View) {
        note(view, "shield appeared", self.0.remaining());
    }

    fn on_disposed(&self, view: &mut View) {
        note(view, "shield disposed", self.0.remaining());
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        note(view, "shield drawn", self.0.remaining());
    }
}

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub struct Fired(pub u64);

/// What the view hooks have been told.
#[derive(Default)]
pub struct Notes(pub Vec<String>);

fn note(view: &mut View, what: &str, value: impl std::fmt::Display) {
    let line = format!("{what}: {} {:?} {value}", view.id(), view.reason());
    view.resource_mut::<Notes>().0.push(line);
}

/// With no types, for a test to register them in an order of its own.
pub fn empty() -> Game {
    modes::game("quest").view_resource(Notes::default())
}

pub fn game() -> Game {
    let game = empty().identity::<Hero>().identity::<Shot>();
    (game.dynamic_module::<Shield>().event::<Fired>()).on_join(|world, join| {
        world.spawn(Hero::default()).owner(join.player());
    })
}

/// A player who runs about and fires now and then.
pub fn controls(tick: u64) -> Stick {
    Stick {
        x: [1.0, 3.0, -2.0][(tick / 20 % 3) as usize],
        fire: tick.is_multiple_of(17),
    }
}

/// Everything that can be read of the simulation.
pub fn describe(manager: &PredictionManager) -> Vec<String> {
    let (heroes, shots) = (manager.ids::<Hero>(), manager.ids::<Shot>());
    let identities = heroes.into_iter().chain(shots).map(|id| {
        let states = (manager.current::<Hero>(id), manager.current::<Shot>(id));
        let links = (manager.owner_of(id), manager.parent_of(id));
        let (policy, shield) = (manager.policy_of(id), manager.module_of::<Shield>(id));
        format!("{id} {states:?} {links:?} {policy:?} {shield:?}")
    });
    let (tick, level) = (manager.local_tick(), manager.level());
    let (players, paused) = (manager.players(), manager.is_paused());
    (identities.chain([format!("{tick} {level:?} {players:?} {paused}")])).collect()
}

/// All that a game's drawing code gets in one render frame. Rounded fields are left out.
pub fn draw(manager: &mut PredictionManager) -> Vec<String> {
    let mut lines = std::mem::take(&mut manager.view_resource_mut::<Notes>().0);
    lines.extend(manager.view::<Hero>().map(|it| {
        let place = (it.transform.position(), it.is_far);
        format!(
            "{} {} {place:?} {} {:?}",
            it.id(),
            it.is_owner(),
            it.luck,
            it.last_shot
        )
    }));
    lines.extend(
        manager
            .view::<Shot>()
            .map(|it| format!("{} {}", it.id(), it.age)),
    );
    lines.extend(manager.view_modules::<Shield>().map(|it| format!("{it:?}")));
    let changes = manager.appeared().chain(manager.disappeared());
    lines.extend(changes.map(|it| format!("{} {:?}", it.id(), it.reason())));
    let events = manager.events::<Fired>().chain(manager.verified_events());
    lines.extend(events.map(|it| format!("{it:?}")));
    let (ticks, paused) = (
        (manager.local_tick(), manager.view_tick()),
        manager.is_paused(),
    );
    lines.push(format!(
        "{ticks:?} {paused} {:?} {:?}",
        manager.level(),
        manager.players()
    ));
    lines
}

/// Not in [`game`], so that a test of secrets registers it itself.
#[predicted]
#[derive(Default)]
pub struct Vault {
    #[predicted(server_only)]
    pub code: u32,
    #[predicted(owner_only)]
    pub hint: u32,
}

#[identity]
impl PredictedIdentity for Vault {}
