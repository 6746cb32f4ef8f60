//! The three streams of events, and messages to the server.

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{ClientLimits, Error};

use super::support::{Outcome, edit, join, ms, run_until, serve};

#[derive(Input, Default)]
struct Rope(#[predicted(edge)] bool);

#[derive(Predicted)]
struct Chime(u8);

#[derive(Predicted)]
struct Note(Vec<u8>);
impl Signal for Note {}

#[predicted]
struct Sound;

#[identity]
impl PredictedIdentity for Sound {}

#[predicted]
#[derive(Default)]
struct Bell {
    muffled: bool,
    notes: Vec<(u64, u8)>,
}

#[identity]
impl PredictedIdentity for Bell {
    type Input = Rope;

    fn simulate(&mut self, rope: &Rope, sim: &mut Sim) {
        if rope.0 && !self.muffled {
            sim.emit(Chime(7));
            sim.spawn(Sound);
        }
    }

    #[on]
    fn read(&mut self, note: &Note, sim: &mut Sim) {
        self.notes.push((sim.tick(), note.0[0]));
    }
}

fn tower() -> Game {
    Game::new("tower").identity::<Bell>().identity::<Sound>().event::<Chime>().message::<Note>().on_join(|world, join| {
        world.spawn(Bell::default()).owner(join.player());
    })
}

/// For each client, how many chimes were shown, verified and cancelled in three seconds.
fn listen<const N: usize>(net: &mut TestNet, clients: [ClientId; N]) -> Outcome<[[usize; 3]; N]> {
    let mut counts = [[0; 3]; N];
    for _ in 0..180 {
        net.run_ticks(1)?;
        for (count, client) in counts.iter_mut().zip(clients) {
            let client = net.client(client);
            count[0] += client.events::<Chime>().filter(|chime| chime.0 == 7).count();
            count[1] += client.verified_events::<Chime>().count();
            count[2] += client.cancelled_events::<Chime>().count();
        }
    }
    Ok(counts)
}

#[test]
fn an_event_shows_once_and_is_verified_or_cancelled() -> Outcome {
    let mut net = TestNet::new(tower, Link::default().rtt(ms(200)))?;
    let (ringer, _) = join(&mut net)?;
    let bell = net.server().ids::<Bell>()[0];
    let (other, player) = join(&mut net)?;

    net.client_mut(ringer).set_input(Rope(true));
    assert_eq!(listen(&mut net, [ringer, other])?, [[1, 1, 0], [1, 1, 0]]);

    net.server_mut().with_world(|world| world.emit_to(player, Chime(7)))?;
    let emitted = net.server().local_tick() + 1;
    assert_eq!(listen(&mut net, [ringer, other])?, [[0, 0, 0], [1, 1, 0]]);
    assert!(net.server().delivered_tick() >= Some(emitted));

    edit(&mut net, bell, |bell: &mut Bell| bell.muffled = true)?;
    net.client_mut(ringer).set_input(Rope(true));
    assert_eq!(listen(&mut net, [ringer, other])?, [[1, 0, 1], [0, 0, 0]]);
    Ok(())
}

#[test]
fn a_denied_spawn_is_rolled_back() -> Outcome {
    let mut net = TestNet::new(tower, Link::default().rtt(ms(200)))?;
    let (client, _) = join(&mut net)?;
    let bell = net.server().ids::<Bell>()[0];
    edit(&mut net, bell, |bell: &mut Bell| bell.muffled = true)?;
    net.client_mut(client).set_input(Rope(true));
    run_until(&mut net, |net| {
        net.client(client).disappeared().any(|it| it.is::<Sound>() && it.reason() == Reason::RolledBack)
    })
}

#[test]
fn messages_arrive_in_order_within_the_client_limits() -> Outcome {
    let limits = ClientLimits::default().messages_per_tick(1).message_bytes(64);
    let mut net = serve(move || tower().client_limits(limits))?;
    let (client, _) = join(&mut net)?;
    let bell = net.server().ids::<Bell>()[0];
    let (stranger, _) = join(&mut net)?;
    net.set_link(client, Link::default().loss(0.2))?;
    for number in 0..5 {
        net.client_mut(client).send(bell, Note(vec![number]))?;
    }
    let mut random = prediction::Random::from_seed(1);
    let long = Note((0..1000).map(|_| random.range(..)).collect());
    assert!(matches!(net.client_mut(client).send(bell, long), Err(Error::Limit { .. })));
    let foreign = net.client_mut(stranger).send(bell, Note(vec![9]));
    assert!(matches!(foreign, Err(Error::NotOwner { id, .. }) if id == bell));

    run_until(&mut net, |net| net.server().current::<Bell>(bell).unwrap().notes.len() == 5)?;
    let notes = &net.server().current::<Bell>(bell)?.notes;
    assert!(notes.iter().map(|note| note.1).eq(0..5));
    assert!(notes.windows(2).all(|pair| pair[0].0 < pair[1].0));
    Ok(())
}
