//! Health, a timer and a burn as modules. A fire-eater sets itself alight twice, and prints what
//! its player sees, 100 ms from the server.

use prediction::Error;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

/// What the player sees.
#[derive(Default)]
struct Screen {
    health: i32,
    flames: u32,
}

#[predicted]
struct Health {
    current: i32,
    max: i32,
}

impl Health {
    fn full(max: i32) -> Self {
        Self { current: max, max }
    }

    fn change(&mut self, by: i32) {
        self.current = (self.current + by).clamp(0, self.max);
    }
}

#[module]
impl PredictedModule for Health {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.change(1);
    }

    fn update_view(&self, _verified: Option<&Self>, view: &mut View) {
        if view.is_owner() {
            view.resource_mut::<Screen>().health = self.current;
        }
    }
}

/// Other peers rebuild it from these fields, so its strength is one of them.
#[predicted]
struct Burn {
    #[module]
    timer: TimerModule,
    damage_per_tick: i32,
}

#[module(dynamic)]
impl PredictedModule for Burn {
    fn simulate(&mut self, sim: &mut Sim) {
        if let Some(health) = sim.module_mut::<Health>() {
            health.change(-self.damage_per_tick);
        }
        if self.timer.just_ended() {
            sim.dispose_this_module();
        }
    }

    fn on_appeared(&self, view: &mut View) {
        view.resource_mut::<Screen>().flames += 1;
    }

    fn on_disposed(&self, view: &mut View) {
        view.resource_mut::<Screen>().flames -= 1;
    }
}

#[derive(Input, Default)]
struct Controls {
    #[predicted(edge)]
    ignite: bool,
    #[predicted(edge)]
    douse: bool,
}

#[predicted]
struct FireEater {
    #[module]
    health: Health,
    #[module]
    cooldown: TimerModule,
}

#[identity]
impl PredictedIdentity for FireEater {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        if input.ignite && !self.cooldown.is_running() && sim.module::<Burn>().is_none() {
            self.cooldown.start(3.0);
            sim.add_module(Burn {
                timer: TimerModule::started(1.5),
                damage_per_tick: 3,
            });
        }
        if input.douse {
            sim.dispose_module::<Burn>();
        }
    }
}

fn game() -> Game {
    Game::new("modules")
        .view_resource(Screen::default())
        .identity::<FireEater>()
        .dynamic_module::<Burn>()
        .on_join(|world, join| {
            let (health, cooldown) = (Health::full(1000), TimerModule::new());
            world
                .spawn(FireEater { health, cooldown })
                .owner(join.player());
        })
}

fn main() -> Result<(), Error> {
    let mut net = TestNet::new(game, Link::default())?;
    let client = net.connect()?;
    net.run_ticks(60)?;
    for action in ["ignite", "wait", "ignite", "wait", "ignite", "douse"] {
        let (ignite, douse) = (action == "ignite", action == "douse");
        net.client_mut(client).set_input(Controls { ignite, douse });
        net.run_ticks(60)?;
        let Screen { health, flames } = net.client(client).view_resource();
        println!("a second after {action:6}: health {health:4}, flames {flames}");
    }
    net.check_converged()
}
