//! The heap does not grow over a million ticks.

use prediction_tests::support::heap::{HEAP, is_alone};
use prediction_tests::support::tap::Pair;

use crate::game::*;

const TICKS: u64 = 1_000_000;
const WARM_UP: u64 = 200_000;

fn live_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn assert_steady(tick: &mut dyn FnMut(u64)) {
    (0..WARM_UP).for_each(&mut *tick);
    let warm = live_bytes();
    (WARM_UP..TICKS).for_each(tick);
    let end = live_bytes();
    assert!(end.abs_diff(warm) <= warm / 20, "{warm} bytes, then {end}");
}

#[test]
fn with_no_client() {
    if is_alone() {
        let mut net = TestNet::new(|| noisy_game(2), Link::default()).unwrap();
        assert_steady(&mut |_| net.run_ticks(1).unwrap());
    }
}

#[test]
fn with_a_client_that_never_acknowledges() {
    if is_alone() {
        let mut pair = Pair::new(|| noisy_game(2), Link::default());
        // Only packets of the handshake start with a zero.
        pair.at_client
            .filter_received(|packet| Vec::from_iter((packet[0] == 0).then(|| packet.to_vec())));
        pair.run(60);
        let sign_of_life = pair.at_server.last();
        assert_steady(&mut |tick| {
            if tick % 60 == 0 {
                pair.at_server.inject(sign_of_life.clone());
            }
            pair.server.update(TICK).unwrap();
        });
        assert_eq!(pair.server.ids::<Pawn>().len(), 1, "the client was dropped");
    }
}

#[test]
fn with_spawns_and_reconnects_throughout() {
    if is_alone() {
        let secretive = || {
            let game = game().on_start(|world| _ = world.spawn(Rock(0)));
            game.on_join(|world, join| world.hide_from(world.ids::<Rock>()[0], join.player()))
        };
        let Pair {
            mut server,
            mut client,
            network,
            ..
        } = Pair::new(secretive, Link::default().rtt(ms(20)));
        let mut joins = 0;
        assert_steady(&mut |tick| {
            // By the end of the warm-up, more players have left than the server remembers.
            if tick % 40 == 0 {
                joins += u64::from(client.connection() == Connection::Connected);
                client = PredictionManager::client(secretive(), network.connect()).unwrap();
            }
            client.set_input(Controls {
                fire: tick % 10 == 0,
                ..Controls::push(1.0)
            });
            server.update(TICK).unwrap();
            client.update(TICK).unwrap();
        });
        assert_eq!(joins, TICKS / 40 - 1);
    }
}

#[test]
fn a_flood_of_server_frames_in_one_update_is_not_all_kept() {
    if !is_alone() {
        return;
    }
    // The bytes allocated for each server frame, when there is room for all and when there is not.
    let [few, many] = [400, 8000].map(|frames: u64| {
        let mut pair = Pair::new(|| noisy_game(40), Link::default());
        while pair.client.verified_server_tick() == 0 {
            pair.run(1);
        }
        // The first server frame has no baseline. Its number and its tick are in bits 2 to 33.
        let (from, frame) = pair.at_client.last();
        let (head, rest) = frame.split_first_chunk().unwrap();
        let head = u64::from_le_bytes(*head);
        for later in 1..=frames {
            let field = |at: u32| ((head >> at) + later) % (1 << 16) * (1 << at);
            let head = head & !(0xffff_ffff << 2) | field(2) | field(18);
            pair.at_client
                .inject((from, [&head.to_le_bytes(), rest].concat()));
        }
        let before = HEAP.stats().bytes_allocated;
        pair.client.update(TICK).unwrap();
        assert!(pair.client.stats().verified_ticks > frames);
        (HEAP.stats().bytes_allocated - before) as u64 / frames
    });
    assert!(many < few / 2, "{few} bytes, then {many}");
}
