//! Events at the start and the end of a match.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use crate::game::*;

fn bangs(peer: &PredictionManager) -> Vec<i32> {
    peer.verified_events::<Bang>().map(|it| it.0).collect()
}

#[test]
fn what_on_start_does_is_read_once_even_by_a_loop_that_reads_first() {
    let game = || {
        let game = blank_game().identity::<Prop>().event::<Bang>();
        game.on_start(|world| {
            world.spawn(prop(1));
            world.emit(Bang(1));
        })
    };
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let mut read = Vec::new();
    for _ in 0..3 {
        read.push((bangs(net.server()), net.server().appeared().count()));
        net.run_ticks(1).unwrap();
    }
    assert_eq!(read, [(vec![], 0), (vec![1], 1), (vec![], 0)]);
}

#[test]
fn events_of_the_shutdown_reach_the_server_once() {
    let emitting_on_leave = |game: Game| game.on_leave(|world, _| world.emit(Bang(2)));
    let mut stage = Stage::with(emitting_on_leave, |_, _| {});
    stage.world(|world| world.emit(Bang(1)));
    stage.net.server_mut().disconnect();
    assert_eq!(bangs(stage.server()), [1, 2]);
    assert_eq!(stage.server().disappeared().count(), 1);
    stage.run(3);
    assert_eq!(stage.seen_by_server.verified, [0; 0]);
    assert_eq!(stage.seen_by_server.disappeared, []);
}

#[test]
fn a_server_that_waits_for_delivery_gets_its_last_event_to_everyone() {
    for seed in 0..20 {
        let mut stage = Stage::new(|_, _| {});
        stage.join();
        for player in 0..2 {
            stage.set_link(player, Link::default().loss(0.5).seed(seed));
        }
        stage.world(|world| world.emit(Bang(7)));
        stage.run(1);
        let last = Some(stage.server().local_tick());
        let mut waited = 0;
        while stage.server().delivered_tick() < last {
            stage.run(1);
            waited += 1;
            assert!(waited < 120, "seed {seed}");
        }
        let everyone = stage.seen.iter().all(|it| it.verified == [7]);
        assert!(everyone, "seed {seed}");
        assert_eq!(stage.client(0).delivered_tick(), None);
    }
}
