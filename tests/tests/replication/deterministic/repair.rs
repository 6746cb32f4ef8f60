//! A client whose world differs finds out, and is repaired with a snapshot.

use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::transport::LinkServer;
use prediction::{Error, JoinRequest};
use prediction_tests::support::net::TICK;

use super::game::*;

#[test]
fn there_is_no_false_alarm_and_then_one_with_the_first_bad_tick_and_the_field() {
    const BAD_TICK: u64 = 2000;
    let mut net = TestNet::new(game, link(300, 0.0)).unwrap();
    let sound = net.connect().unwrap();
    let faulty = game().resource(Fault(Some(BAD_TICK)));
    let faulty = net.connect_with(faulty, JoinRequest::default()).unwrap();
    while net.client(faulty).verified_server_tick() < BAD_TICK {
        assert_eq!(net.client(faulty).stats().desyncs, 0);
        play(&mut net, &[sound, faulty], 1);
    }
    let desync = net.client(faulty).stats().last_desync.unwrap();
    assert_eq!((desync.tick, desync.difference), (BAD_TICK, None));

    play(&mut net, &[sound, faulty], 600);
    let found = net
        .client(faulty)
        .stats()
        .last_desync
        .unwrap()
        .difference
        .unwrap();
    assert_eq!(
        (found.identity, found.type_name),
        (pawn_of(&net, sound), "Pawn")
    );
    assert_eq!(
        [found.field, found.first, found.second],
        ["points", "1", "0"]
    );
    let desyncs =
        [net.client(sound), net.client(faulty), net.server()].map(|it| it.stats().desyncs);
    assert_eq!(desyncs, [0, 1, 1]);
    net.settle().unwrap();
    net.assert_converged();
}

#[predicted]
struct Broken(u64);

#[identity]
impl PredictedIdentity for Broken {
    fn simulate(&mut self, sim: &mut Sim) {
        self.0 += sim.resource::<Fault>().0.unwrap_or(0);
    }
}

#[test]
fn a_client_that_is_always_wrong_is_repaired_once_in_five_seconds() {
    let broken = || {
        game().identity::<Broken>().on_start(|world| {
            world.spawn(Broken(0));
        })
    };
    let mut net = TestNet::new(broken, link(100, 0.0)).unwrap();
    let client = net
        .connect_with(broken().resource(Fault(Some(1))), JoinRequest::default())
        .unwrap();
    play(&mut net, &[client], 21 * 60);
    assert_eq!(net.client(client).stats().desyncs, 5);
    assert!(net.client(client).lead() < 12, "it plays on");
}

#[test]
fn a_damaged_snapshot_is_an_error_and_the_client_asks_again() {
    let transport = LinkServer::new(link(100, 0.0)).unwrap();
    let damaging = flipping_a_bit(transport.network().connect(), 0, 500 * 8 + 2);
    let mut server = PredictionManager::server(with_noise(500), transport).unwrap();
    let mut client = PredictionManager::client(game(), damaging).unwrap();
    let mut errors = Vec::new();
    for _ in 0..400 {
        server.update(TICK).unwrap();
        errors.extend(client.update(TICK).err());
    }
    assert!(
        matches!(errors[..], [Error::DamagedSnapshot { .. }]),
        "{errors:?}"
    );
    assert_eq!(client.connection(), Connection::Connected);
    assert_eq!(client.ids::<Noise>().len(), 500);
}

#[test]
fn a_level_that_is_too_large_for_a_step_is_sent_at_once_even_right_after_a_join() {
    let mut net = TestNet::new(game, link(100, 0.0)).unwrap();
    let client = net.connect().unwrap();
    let (pawn, mut random) = (pawn_of(&net, client), prediction::Random::from_seed(1));
    let letter = |_| char::from(random.range(32..127_u8));
    let name: String = (0..262_144).map(letter).collect();
    net.server_mut()
        .with_world(|world| world.get_mut::<Pawn>(pawn).unwrap().name.clone_from(&name))
        .unwrap();
    net.run_ticks(60).unwrap();
    assert!(net.client(client).verified::<Pawn>(pawn).unwrap().name == name);
}
