//! The one game of all jobs. Its hooks run whatever the job gives them.

use std::hint::black_box;
use std::ops::Range;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

pub type Hook = fn(&mut Unit, &mut Sim);

/// What the units do, and in which ticks.
pub struct Script {
    pub size: u32,
    pub ticks: Range<u64>,
    pub hook: Hook,
}

pub fn size(world: &SimWorld) -> u32 {
    world.resource::<Script>().size
}

/// Runs its function in the unit that gets it.
pub struct Run(pub Hook);

impl Signal for Run {}

/// An event, and a message.
#[derive(Predicted)]
pub struct Ping(pub u32);

impl Signal for Ping {}

#[predicted]
pub struct Unit {
    #[module]
    pub transform: PredictedTransform,
    pub index: u32,
    pub value: u32,
    /// Another identity, for the job to use.
    pub other: Option<IdentityId>,
}

impl Unit {
    pub fn new(index: u32) -> Self {
        Self {
            transform: PredictedTransform::at(place(index)),
            index,
            value: 0,
            other: None,
        }
    }

    pub fn with(index: u32, other: IdentityId) -> Self {
        let other = Some(other);
        Self {
            other,
            ..Self::new(index)
        }
    }

    /// Whether this is the one tick in `period` that is its turn.
    pub fn has_turn(&self, sim: &Sim, period: u64) -> bool {
        (sim.tick() + u64::from(self.index)).is_multiple_of(period)
    }
}

#[identity]
impl PredictedIdentity for Unit {
    fn simulate(&mut self, sim: &mut Sim) {
        let script = sim.resource::<Script>();
        if script.ticks.contains(&sim.tick()) {
            (script.hook)(self, sim);
        }
    }

    #[on]
    fn run(&mut self, run: &Run, sim: &mut Sim) {
        run.0(self, sim);
    }

    #[on]
    fn pinged(&mut self, ping: &Ping, _sim: &mut Sim) {
        self.value = self.value.wrapping_add(ping.0);
    }
}

/// A grid on the ground, three metres apart.
fn place(index: u32) -> Vec3 {
    Vec3::new((index % 100) as f32, 0.0, (index / 100) as f32) * 3.0
}

/// It has no hooks.
#[predicted]
pub struct Item(pub u32);

#[identity]
impl PredictedIdentity for Item {}

#[derive(Input, Default)]
pub struct Order(pub u32);

#[predicted]
pub struct Pawn(pub u32);

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Order;

    fn simulate(&mut self, order: &Order, _sim: &mut Sim) {
        self.0 = self.0.max(order.0);
    }
}

#[predicted]
pub struct Barrel {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
}

impl Barrel {
    pub fn new(index: u32) -> Self {
        Self {
            body: PredictedRigidbody::dynamic().at(place(index)),
            collider: PredictedCollider::ball(0.5),
            hittable: ColliderRollback::new(),
        }
    }
}

#[identity]
impl PredictedIdentity for Barrel {}

/// Its age in ticks.
#[predicted]
pub struct Buff(pub u32);

#[module(dynamic)]
impl PredictedModule for Buff {
    fn initialize(&mut self, _sim: &mut Sim) {
        self.0 = 1;
    }

    fn simulate(&mut self, _sim: &mut Sim) {
        self.0 += 1;
    }

    fn on_appeared(&self, _view: &mut View) {
        black_box(self.0);
    }

    fn update_view(&self, _verified: Option<&Self>, _view: &mut View) {
        black_box(self.0);
    }
}

#[predicted]
pub struct Curse(pub u32);

#[module(dynamic)]
impl PredictedModule for Curse {}

pub fn game(script: Script) -> Game {
    Game::new("growth")
        .resource(script)
        .max_packets_per_tick(64)
        .identity::<Unit>()
        .identity::<Item>()
        .identity::<Pawn>()
        .event::<Ping>()
        .message::<Ping>()
}

pub fn with_modules(game: Game) -> Game {
    game.dynamic_module::<Buff>().dynamic_module::<Curse>()
}

pub fn with_physics(game: Game) -> Game {
    let physics = Physics3d::default().gravity(Vec3::ZERO);
    game.plugin(physics).identity::<Barrel>()
}

pub fn one_unit(world: &mut ServerWorld) {
    world.spawn(Unit::new(0));
}

pub fn units(world: &mut ServerWorld) {
    for index in 0..size(world) {
        world.spawn(Unit::new(index));
    }
}

/// Units that each have an item as their child.
pub fn families(world: &mut ServerWorld) {
    (0..size(world)).for_each(|index| spawn_family(world, index));
}

pub fn spawn_family(world: &SimWorld, index: u32) {
    let item = world.spawn(Item(index));
    let unit = world.spawn(Unit::with(index, item.id()));
    item.parent(unit.policy(PredictionPolicy::PredictedIfOwned).id());
}

/// Half of the units each make way for a new one. Their ids come in no order, as their spawners differ.
pub fn churn(unit: &mut Unit, sim: &mut Sim) {
    if unit.has_turn(sim, 2) {
        sim.despawn(sim.id());
        sim.spawn(Unit::new(unit.index));
    }
}

/// Reads all that a game would draw.
pub fn draw(peer: &PredictionManager) {
    for unit in peer.view::<Unit>() {
        black_box(unit.transform.position());
    }
    for change in peer.appeared().chain(peer.disappeared()) {
        black_box(peer.view_of::<Unit>(change.id()).is_ok());
    }
    black_box(peer.events::<Ping>().count());
}
