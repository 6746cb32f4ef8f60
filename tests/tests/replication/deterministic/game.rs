//! A game that uses everything that a step must carry.

use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::transport::{LinkClient, Transport};
use prediction::{Random, Replication};
use prediction_tests::support::tap::Tap;

/// What makes one peer's simulation differ: at this tick, its pawns gain a point.
#[derive(Default)]
pub struct Fault(pub Option<u64>);

#[derive(Input, Default)]
pub struct Controls {
    #[predicted(precision = 0.01)]
    pub steer: f32,
    #[predicted(edge)]
    pub fire: bool,
}

#[derive(Predicted)]
pub struct Rename(pub String);
impl Signal for Rename {}

#[derive(Predicted, Debug, PartialEq, Clone)]
pub struct Fired(pub u64);

#[predicted]
#[derive(Default)]
pub struct Pawn {
    #[module]
    pub transform: PredictedTransform,
    #[predicted(precision = 0.5)]
    pub coarse: f32,
    #[predicted(half)]
    pub trail: Vec<f32>,
    pub points: u32,
    pub name: String,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        let step = Vec3::X * input.steer * sim.delta();
        self.transform
            .set_position(self.transform.position() + step);
        self.coarse += input.steer * 0.0137;
        self.points += u32::from(sim.resource::<Fault>().0 == Some(sim.tick()));
        if input.fire {
            sim.emit(Fired(sim.tick()));
            sim.add_module(Glow(TimerModule::started(0.3)));
            sim.spawn(Spark(sim.random().range(5..40))).parent(sim.id());
        }
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if sim.tick().is_multiple_of(97) {
            self.coarse *= 0.371;
            self.trail.truncate(3);
            self.trail.insert(0, sim.random().f32());
            sim.spawn(Spark(7));
        }
    }

    #[on]
    fn rename(&mut self, message: &Rename, _: &mut Sim) {
        self.name.clone_from(&message.0);
    }
}

#[predicted]
pub struct Glow(#[module] TimerModule);

#[module(dynamic)]
impl PredictedModule for Glow {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.0.just_ended() {
            sim.dispose_this_module();
        }
    }
}

#[predicted]
pub struct Spark(pub u32);

#[identity]
impl PredictedIdentity for Spark {
    fn simulate(&mut self, sim: &mut Sim) {
        self.0 -= 1;
        if self.0 == 0 {
            sim.despawn(sim.id());
        }
    }
}

/// Changes every tick, in a way that no forecast follows.
#[predicted]
pub struct Noise(pub u64);

#[identity]
impl PredictedIdentity for Noise {
    fn simulate(&mut self, _: &mut Sim) {
        self.0 = Random::from_seed(self.0).u64();
    }
}

pub fn game() -> Game {
    Game::new("lockstep")
        .replication(Replication::Deterministic)
        .seed(11)
        .resource(Fault::default())
        .identity::<Pawn>()
        .identity::<Spark>()
        .identity::<Noise>()
        .dynamic_module::<Glow>()
        .event::<Fired>()
        .message::<Rename>()
        .on_join(|world, join| {
            let transform =
                PredictedTransform::at(Vec3::splat(0.123_456)).with_accuracy(FloatAccuracy::Low);
            world
                .spawn(Pawn {
                    transform,
                    coarse: 0.1,
                    ..Pawn::default()
                })
                .owner(join.player());
        })
}

pub fn with_noise(count: u64) -> Game {
    game().on_start(move |world| {
        for seed in 0..count {
            world.spawn(Noise(seed));
        }
    })
}

pub fn link(rtt_ms: u64, loss: f64) -> Link {
    Link::default()
        .rtt(Duration::from_millis(rtt_ms))
        .loss(loss)
        .seed(4)
}

/// Every client's input changes every tick.
pub fn play(net: &mut TestNet, clients: &[ClientId], ticks: u64) {
    for _ in 0..ticks {
        let mut random = Random::from_seed(net.server().local_tick());
        for client in clients {
            let (steer, fire) = (random.range(-1.0..1.0), random.chance(0.05));
            net.client_mut(*client).set_input(Controls { steer, fire });
        }
        net.run_ticks(1).unwrap();
    }
}

pub fn pawn_of(net: &TestNet, client: ClientId) -> IdentityId {
    let (server, player) = (net.server(), net.client(client).local_player());
    let mut pawns = server.ids::<Pawn>().into_iter();
    pawns.find(|id| server.owner_of(*id) == player).unwrap()
}

/// Flips one bit in one of the long packets that arrive, which are those of a snapshot.
pub fn flipping_a_bit(transport: LinkClient, long_packet: u32, bit: usize) -> impl Transport {
    let (tap, mut long_packets) = (Tap::default(), 0..);
    tap.filter_received(move |packet| {
        let mut packet = packet.to_vec();
        if packet.len() > 960 && long_packets.next() == Some(long_packet) {
            packet[bit / 8] ^= 1 << (bit % 8);
        }
        vec![packet]
    });
    tap.wrap(transport)
}
