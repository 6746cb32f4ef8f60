//! The game that most tests play, and helpers to drive it.

pub use std::time::Duration;

pub use prediction::prelude::*;
pub use prediction::testing::{ClientId, Link, TestNet};
pub use prediction::{DisconnectReason, Error, JoinRequest, Random};
use prediction_tests::support::modes;
pub use prediction_tests::support::net::*;

/// The default link's round trip in ticks.
pub const ROUND_TRIP: u64 = 6;

#[derive(Input, Default, Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    #[predicted(precision = 0.01, range = -1.0..=1.0)]
    pub push: f32,
    #[predicted(edge)]
    pub jump: bool,
    #[predicted(edge)]
    pub fire: bool,
}

impl Controls {
    pub const JUMP: Self = Self {
        push: 0.0,
        jump: true,
        fire: false,
    };

    pub fn push(push: f32) -> Self {
        Self {
            push,
            ..Self::default()
        }
    }

    pub fn random(random: &mut Random) -> Self {
        Self {
            push: random.range(-1.0..1.0),
            jump: random.chance(0.1),
            fire: random.chance(0.05),
        }
    }
}

#[predicted]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pawn {
    pub x: f32,
    pub jumps: u32,
    pub hits: u32,
    pub glow: u32,
    /// The tick that last simulated it.
    pub at: u64,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        self.at = sim.tick();
        self.x += input.push;
        // Damaged packets can give a client any count.
        self.jumps = self.jumps.wrapping_add(input.jump.into());
        self.glow = self.glow.wrapping_add(sim.modules::<Glow>().count() as u32);
        if input.fire {
            sim.spawn(Shot { fuse: 20 }).parent(sim.id());
            sim.add_module(Glow {
                timer: TimerModule::started(0.2),
            });
        }
    }
}

#[predicted]
pub struct Glow {
    #[module]
    timer: TimerModule,
}

#[module(dynamic)]
impl PredictedModule for Glow {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.timer.just_ended() {
            sim.dispose_this_module();
        }
    }
}

/// Hits every pawn when its fuse ends.
#[predicted]
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub fuse: u32,
}

#[identity]
impl PredictedIdentity for Shot {
    fn simulate(&mut self, sim: &mut Sim) {
        self.fuse = self.fuse.saturating_sub(1);
        if self.fuse == 0 {
            for mut pawn in sim.others_mut::<Pawn>() {
                pawn.hits = pawn.hits.wrapping_add(1);
            }
            sim.despawn(sim.id());
        }
    }
}

/// Predictable, but eight new bytes on the wire every tick.
#[predicted]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Noise {
    pub value: u64,
    pub at: u64,
}

#[identity]
impl PredictedIdentity for Noise {
    fn simulate(&mut self, sim: &mut Sim) {
        self.value ^= sim.random().u64();
        self.at = sim.tick();
    }
}

/// Never changes by itself.
#[predicted]
#[derive(Clone, Debug, PartialEq)]
pub struct Rock(pub u32);

#[identity]
impl PredictedIdentity for Rock {}

/// The types alone: nothing is spawned.
pub fn types() -> Game {
    modes::game("pawns")
        .identity::<Pawn>()
        .identity::<Shot>()
        .identity::<Noise>()
        .identity::<Rock>()
        .dynamic_module::<Glow>()
}

/// Each new player gets a pawn.
pub fn game() -> Game {
    types().on_join(|world, join| {
        if !join.is_returning() {
            world.spawn(Pawn::default()).owner(join.player());
        }
    })
}

/// Pawns wait for their players to return.
pub fn keeping_game() -> Game {
    game().on_leave(|_, leave| leave.keep_owned())
}

pub fn noisy_game(count: usize) -> Game {
    game().on_start(move |world| {
        for _ in 0..count {
            world.spawn(Noise::default());
        }
    })
}

/// A client's pawn as the server has it.
#[track_caller]
pub fn server_pawn(net: &TestNet, client: ClientId) -> Pawn {
    let id = own::<Pawn>(net.client(client));
    net.server().current::<Pawn>(id).unwrap().clone()
}

/// Runs one tick in which each client has a random input.
pub fn play(net: &mut TestNet, clients: &[ClientId], random: &mut Random) {
    for client in clients {
        net.client_mut(*client).set_input(Controls::random(random));
    }
    net.run_ticks(1).unwrap();
}
