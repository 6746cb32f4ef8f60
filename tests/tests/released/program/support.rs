//! What the other files share.

use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A dedicated server with no client.
pub fn serve(game: impl Fn() -> Game + Send + Sync + 'static) -> Outcome<TestNet> {
    Ok(TestNet::new(game, Link::default())?)
}

/// Adds a client, and gives its clock time to settle.
pub fn join(net: &mut TestNet) -> Outcome<(ClientId, PlayerId)> {
    let client = net.connect()?;
    net.run_ticks(120)?;
    Ok((client, net.client(client).local_player().unwrap()))
}

/// Spawns an identity on the server.
pub fn spawn<T: PredictedIdentity>(net: &mut TestNet, state: T) -> Outcome<IdentityId> {
    Ok(net.server_mut().with_world(|world| world.spawn(state).id())?)
}

/// Changes an identity on the server, which no client can foresee.
pub fn edit<T: PredictedIdentity>(net: &mut TestNet, id: IdentityId, change: impl FnOnce(&mut T)) -> Outcome {
    Ok(net.server_mut().with_world(|world| world.get_mut::<T>(id).map(change))??)
}

/// Runs a tick at a time until `done`, which must come within 2,000 ticks.
#[track_caller]
pub fn run_until(net: &mut TestNet, mut done: impl FnMut(&TestNet) -> bool) -> Outcome {
    for _ in 0..2000 {
        net.run_ticks(1)?;
        if done(net) {
            return Ok(());
        }
    }
    panic!("it never happened");
}

pub fn converge(net: &mut TestNet) -> Outcome {
    net.settle()?;
    Ok(net.check_converged()?)
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// An identity with a pose and no logic.
#[predicted]
pub struct Marker(#[module] pub PredictedTransform);

#[identity]
impl PredictedIdentity for Marker {}

/// An identity that adds up its owner's input.
#[predicted]
#[derive(Default)]
pub struct Runner {
    pub distance: i32,
}

#[derive(Input, Default)]
pub struct Stride(pub i8);

#[identity]
impl PredictedIdentity for Runner {
    type Input = Stride;

    fn simulate(&mut self, input: &Stride, _: &mut Sim) {
        self.distance += i32::from(input.0);
    }
}

/// A game in which each player has a `Runner`.
pub fn race() -> Game {
    Game::new("race").identity::<Runner>().on_join(|world, join| {
        world.spawn(Runner::default()).owner(join.player());
    })
}

/// Plays `race` with one client, whose input must reach the server and the result come back.
pub fn play_race(net: &mut TestNet) -> Outcome<ClientId> {
    let (client, _) = join(net)?;
    let id = net.client(client).view::<Runner>().find(|it| it.is_owner()).unwrap().id();
    net.client_mut(client).set_input(Stride(1));
    run_until(net, |net| net.client(client).verified::<Runner>(id).unwrap().distance > 60)?;
    converge(net)?;
    Ok(client)
}

/// The same for two managers on any transport. `wait` passes the time between frames.
pub fn play_race_between(server: &mut PredictionManager, client: &mut PredictionManager, wait: fn()) -> Outcome {
    for _ in 0..20_000 {
        wait();
        client.set_input(Stride(1));
        server.update(ms(2))?;
        client.update(ms(2))?;
        let own = client.view::<Runner>().find(|it| it.is_owner());
        let has_run = own.is_some_and(|it| client.verified::<Runner>(it.id()).is_ok_and(|it| it.distance > 0));
        if has_run && client.connection() == Connection::Connected {
            return Ok(());
        }
    }
    panic!("the client never ran: {:?}", client.connection());
}
