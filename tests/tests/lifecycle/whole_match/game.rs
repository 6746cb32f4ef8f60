//! Runners that count their ticks and jumps.

use prediction::PlayerGroup;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_tests::support::modes;
use prediction_tests::support::net::ms;

pub const RED: PlayerGroup = PlayerGroup::new(1);
pub const BLUE: PlayerGroup = PlayerGroup::new(2);
pub const POLICIES: [PredictionPolicy; 4] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
];

#[derive(Input, Default)]
pub struct Controls {
    #[predicted(edge)]
    pub jump: bool,
}

/// A runner emits it for the red group when it jumps.
#[derive(Predicted, Debug, PartialEq)]
pub struct Shout(pub u32);

#[derive(Predicted, Clone, Debug, PartialEq)]
pub struct Chat(#[predicted(max_len = 300_000)] pub String);

#[predicted]
#[derive(Default)]
pub struct Runner {
    #[module]
    pub transform: PredictedTransform,
    /// In metres a second, along x.
    pub speed: f32,
    pub last_tick: u64,
    pub ticks: u32,
    pub jumps: u32,
}

#[identity]
impl PredictedIdentity for Runner {
    type Input = Controls;

    fn simulate(&mut self, controls: &Controls, sim: &mut Sim) {
        let step = Vec3::X * self.speed * sim.delta();
        self.transform
            .set_position(self.transform.position() + step);
        (self.last_tick, self.ticks) = (sim.tick(), self.ticks + 1);
        if controls.jump {
            self.jumps += 1;
            sim.emit_to_group(RED, Shout(self.jumps));
        }
    }
}

pub fn runner(x: f32, speed: f32) -> Runner {
    let transform = PredictedTransform::at(Vec3::X * x);
    Runner {
        transform,
        speed,
        ..Runner::default()
    }
}

/// Each player owns a runner that stands at the origin.
pub fn game() -> Game {
    lobby().on_join(|world, join| {
        world.spawn(Runner::default()).owner(join.player());
    })
}

/// Nobody owns anything.
pub fn lobby() -> Game {
    modes::game("match")
        .identity::<Runner>()
        .event::<Shout>()
        .server_message::<Chat>()
        .client_message::<Chat>()
}

pub fn link() -> Link {
    Link::default().rtt(ms(100))
}

pub fn bad_link(seed: u64) -> Link {
    link().jitter(ms(20)).loss(0.1).duplication(0.05).seed(seed)
}

/// Their inputs have begun to count.
pub fn connect<const N: usize>(net: &mut TestNet) -> [(ClientId, PlayerId); N] {
    let clients = [(); N].map(|()| net.connect().unwrap());
    net.run_ticks(90).unwrap();
    clients.map(|it| (it, net.client(it).local_player().unwrap()))
}

/// Leaves, and comes back as the same player.
pub fn reconnect(net: &mut TestNet, client: ClientId, game: Game) -> ClientId {
    let ticket = net.client(client).ticket().unwrap();
    net.disconnect(client);
    net.run_ticks(30).unwrap();
    net.connect_with(game, JoinRequest::default().returning(ticket))
        .unwrap()
}
