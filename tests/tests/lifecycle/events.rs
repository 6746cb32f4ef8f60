//! The three streams of events.

use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::Link;
use prediction::{Error, Replay};

use crate::game::*;

fn bang(actor: &mut Actor, sim: &mut Sim) {
    sim.emit(Bang(actor.value));
}

#[test]
fn an_event_shows_when_predicted_or_else_when_verified() {
    let mut stage = Stage::new(bang);
    stage.join();
    stage.cue(0);
    assert_eq!(stage.seen[0].events(), [&[0][..], &[], &[]]);
    stage.finish();
    for seen in [&stage.seen[0], &stage.seen[1], &stage.seen_by_server] {
        assert_eq!(seen.events(), [&[0][..], &[0], &[]]);
    }
}

#[test]
fn the_payload_plays_no_part_in_matching() {
    let mut stage = Stage::new(bang);
    let actor = stage.actor(0);
    stage.world(|world| world.signal(actor, Poke(5)));
    stage.play();
    assert_eq!(stage.seen[0].events(), [&[0][..], &[5], &[]]);
}

/// The client predicts an event at once, and the server emits it `delay` ticks later.
fn delayed_by(delay: i32) -> Stage {
    let mut stage = Stage::new(|actor, sim| {
        if actor.cues == 1 {
            actor.encores = 30;
        }
        if actor.cues == 1 + actor.value {
            bang(actor, sim);
        }
    });
    let actor = stage.actor(0);
    stage.world(|world| world.signal(actor, Poke(delay)));
    stage.play();
    stage
}

#[test]
fn an_event_that_moves_by_a_tenth_of_a_second_is_the_same_one_and_beyond_that_another() {
    assert_eq!(delayed_by(6).seen[0].events(), [&[0][..], &[6], &[]]);
    assert_eq!(delayed_by(7).seen[0].events(), [&[0, 7][..], &[7], &[0]]);
}

#[test]
fn an_event_of_another_emitter_or_type_confirms_nothing() {
    #[derive(Predicted)]
    struct Whimper;

    let mut stage = Stage::with(Game::event::<Whimper>, |actor, sim| match actor.value {
        0 => sim.emit(Bang(1)),
        _ => {
            sim.emit(Whimper);
            sim.signal(actor.friend.unwrap(), Run(|_, sim| sim.emit(Bang(2))));
        }
    });
    stage.befriend(PredictionPolicy::FullPrediction);
    let actor = stage.actor(0);
    stage.world(|world| world.signal(actor, Poke(1)));
    stage.play();
    assert_eq!(stage.seen[0].events(), [&[1, 2][..], &[2], &[1]]);
}

#[test]
fn events_of_one_tick_are_matched_one_to_one() {
    let mut stage = Stage::new(|actor, sim| (actor.value..3).for_each(|it| sim.emit(Bang(it))));
    let actor = stage.actor(0);
    stage.world(|world| world.signal(actor, Poke(1)));
    stage.play();
    assert_eq!(stage.seen[0].events().map(<[_]>::len), [3, 2, 1]);
}

#[predicted]
struct Ballast(u64);

#[identity]
impl PredictedIdentity for Ballast {
    fn simulate(&mut self, sim: &mut Sim) {
        self.0 = sim.random().u64();
    }
}

#[test]
fn rapid_fire_shows_each_event_once_though_replays_start_before_confirmed_ones() {
    for seed in 0..4 {
        let amend = |game: Game| game.identity::<Ballast>().replay(Replay::Always);
        let mut stage = Stage::with(amend, |actor, sim| {
            if actor.cues == 1 {
                actor.encores = 299;
            }
            sim.emit(Bang(actor.cues));
        });
        // Server frames of several packets, some of which are late.
        stage.world(|world| (0..400).for_each(|_| _ = world.spawn(Ballast(0))));
        let link = Link::default().rtt(Duration::from_millis(20)).seed(seed);
        stage.set_link(0, link.reordering(0.2).loss_down(0.2));
        stage.run(240);
        stage.cue(0);
        stage.run(400);
        let all = Vec::from_iter(1..=300);
        assert_eq!(stage.seen[0].events(), [&all[..], &all, &[]], "seed {seed}");
    }
}

#[test]
fn emit_to_reaches_one_player() {
    let mut stage = Stage::new(|_, sim| {
        for player in sim.players() {
            sim.emit_to(player, Bang(player.number() as i32));
        }
    });
    stage.join();
    stage.play();
    assert_eq!(stage.seen[0].events(), [&[1][..], &[1], &[]]);
    assert_eq!(stage.seen[1].events(), [&[2][..], &[2], &[]]);
    assert_eq!(stage.seen_by_server.verified, [1, 2]);
}

#[test]
fn a_late_joiner_gets_no_old_events() {
    let mut stage = Stage::new(bang);
    stage.play();
    let late = stage.join();
    stage.world(|world| world.emit(Bang(8)));
    stage.finish();
    assert_eq!(stage.seen[late].events(), [&[8][..], &[8], &[]]);
}

#[test]
fn events_of_relayed_identities_wait_for_the_relayed_view_and_verified_ones_keep_their_order() {
    let mut stage = Stage::new(|_, _| {});
    let relayed = stage.befriend(PredictionPolicy::ServerRelay);
    stage.world(|world| {
        world.signal(relayed, Run(|_, sim| sim.emit(Bang(1))));
        world.emit(Bang(2));
    });
    stage.run(1);
    let age = stage.server().current::<Prop>(relayed).unwrap().age;
    for _ in 0..30 {
        stage.run(1);
        let drawn = stage.client(0).view_of::<Prop>(relayed).unwrap().age;
        let shown = stage.seen[0].shown.contains(&1);
        // The drawn age is rounded, so it may reach the tick just before the view does.
        assert!(
            drawn == age || shown == (drawn > age),
            "{drawn} of {age}: {shown}"
        );
    }
    assert_eq!(stage.seen[0].events(), [&[2, 1][..], &[1, 2], &[]]);
}

#[test]
fn leaving_cancels_what_was_not_confirmed() {
    let mut stage = Stage::new(bang);
    stage.cue(0);
    stage.client_mut(0).disconnect();
    assert_eq!(stage.client(0).cancelled_events::<Bang>().count(), 1);
}

#[test]
fn an_overflow_of_the_backlog_is_reported_on_both_sides_and_events_then_flow_again() {
    #[derive(Predicted)]
    struct Bulk(Vec<u64>);

    let mut stage = Stage::with(Game::event::<Bulk>, |_, _| {});
    stage.set_link(0, Link::default().loss_down(1.0));
    for _ in 0..200 {
        stage.world(|world| {
            world.emit(Bang(0));
            world.emit(Bulk((0..1000).map(|_| world.random().u64()).collect()));
        });
        stage.run(1);
    }
    stage.set_link(0, Link::default());
    stage.run(900);
    let dropped = stage.server().stats().events_dropped;
    assert!(dropped > 0);
    assert_eq!(stage.client(0).stats().events_dropped, dropped);
    assert_eq!(2 * stage.seen[0].verified.len() as u64 + dropped, 400);
    stage.world(|world| world.emit(Bang(1)));
    stage.finish();
    assert_eq!(stage.seen[0].verified.last(), Some(&1));
}

#[test]
fn an_unregistered_event_is_an_error() {
    let mut stage = Stage::new(|_, _| {});
    let emitted = stage
        .net
        .server_mut()
        .with_world(|world| world.emit(Poke(0)));
    assert!(matches!(
        emitted,
        Err(Error::Unregistered {
            method: "event",
            ..
        })
    ));
}
