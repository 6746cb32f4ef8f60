//! A pawn that counts presses, among things that cost many bytes or few.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{ClientStats, Replication};
use prediction_tests::support::net::own;

pub const MODES: [Replication; 2] = [Replication::State, Replication::Deterministic];

#[derive(Input, Default)]
pub struct Keys {
    #[predicted(edge)]
    pub press: bool,
}

#[derive(Predicted)]
pub struct Pressed(pub u32);

#[predicted]
#[derive(Default)]
pub struct Pawn {
    #[module]
    pub transform: PredictedTransform,
    pub presses: u32,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Keys;

    fn simulate(&mut self, keys: &Keys, sim: &mut Sim) {
        if keys.press {
            self.presses += 1;
            sim.emit(Pressed(self.presses));
        }
    }
}

/// Takes eight new bytes in every tick. Types with another `N` are otherwise alike.
#[predicted]
#[derive(Default)]
pub struct Noise<const N: usize> {
    #[module]
    pub transform: PredictedTransform,
    pub value: u64,
}

#[identity]
impl<const N: usize> PredictedIdentity for Noise<N> {
    fn simulate(&mut self, sim: &mut Sim) {
        self.value = self.value.rotate_left(1) ^ sim.random().u64();
    }
}

#[predicted]
pub struct Runner {
    #[module]
    pub transform: PredictedTransform,
    pub velocity: Vec3,
}

#[identity]
impl PredictedIdentity for Runner {
    fn simulate(&mut self, sim: &mut Sim) {
        self.transform
            .set_position(self.transform.position() + self.velocity * sim.delta());
    }
}

pub fn noisy(noises: usize) -> Game {
    let game = Game::new("bandwidth")
        .identity::<Noise<0>>()
        .identity::<Noise<1>>();
    game.identity::<Runner>()
        .identity::<Pawn>()
        .event::<Pressed>()
        .on_start(move |world| (0..noises).for_each(|_| _ = world.spawn(Noise::<0>::default())))
        .on_join(|world, join| _ = world.spawn(Pawn::default()).owner(join.player()))
}

/// A link that carries 1,500 bytes in so many milliseconds.
pub fn one_packet_in(millis: u32) -> Link {
    Link::default().trace_down(millis.to_string().parse().unwrap())
}

pub fn bytes_per_second(net: &mut TestNet, client: ClientId, seconds: u64) -> u64 {
    let before = net.traffic(client).down_bytes;
    net.run_ticks(60 * seconds).unwrap();
    (net.traffic(client).down_bytes - before) / seconds
}

/// In ticks, with the way down.
pub fn age(net: &TestNet, client: ClientId, id: IdentityId) -> u64 {
    net.server().local_tick() - net.client(client).verified_tick_of(id).unwrap_or(0)
}

pub fn oldest_age(net: &TestNet, client: ClientId, ids: &[IdentityId]) -> u64 {
    ids.iter().map(|id| age(net, client, *id)).max().unwrap()
}

pub fn stats_of(net: &TestNet, client: ClientId) -> ClientStats {
    let mut all = net.server().stats().clients.into_iter();
    all.find(|it| Some(it.player) == net.client(client).local_player())
        .unwrap()
}

/// Presses ten times a second for five seconds. Each must count, and its event arrive once. Gives
/// the greatest age of the pawn meanwhile.
#[track_caller]
pub fn assert_presses_count(net: &mut TestNet, client: ClientId) -> u64 {
    let pawn = own::<Pawn>(net.client(client));
    let before = net.server().current::<Pawn>(pawn).unwrap().presses;
    let (mut events, mut oldest) = (Vec::new(), 0);
    for tick in 0..480 {
        let press = tick < 300 && tick % 6 == 0;
        net.client_mut(client).set_input(Keys { press });
        net.run_ticks(1).unwrap();
        events.extend(
            net.client(client)
                .verified_events::<Pressed>()
                .map(|it| it.0 - before),
        );
        oldest = oldest.max(age(net, client, pawn));
    }
    assert_eq!(events, (1..=50).collect::<Vec<_>>());
    oldest
}
