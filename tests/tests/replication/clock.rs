//! A client keeps its lead through drift, jumps, freezes and the wrap of counters.

use crate::game::*;

fn usual_lead() -> u64 {
    let (net, client) = joined(game, Link::default());
    net.client(client).lead()
}

#[test]
fn the_lead_is_the_round_trip_and_a_small_margin() {
    for rtt in [0, 50, 100, 300, 1000] {
        let (net, client) = joined(game, Link::default().rtt(ms(rtt)));
        let (client, ticks) = (net.client(client), rtt * 60 / 1000);
        assert!(
            (ticks + 1..=ticks + 4).contains(&client.lead()),
            "{rtt}: {}",
            client.lead()
        );
        let measured = client.stats().round_trip;
        assert!(
            measured.abs_diff(ms(rtt)) <= 3 * TICK,
            "{rtt}: {measured:?}"
        );
    }
}

#[test]
fn a_client_that_is_slow_from_its_first_render_frame_gains_the_lead_that_it_needs() {
    for (frame_ticks, rtt) in [(2, 0), (3, 0), (6, 0), (6, 40), (9, 100), (14, 50)] {
        let mut net = TestNet::new(game, Link::default().rtt(ms(rtt))).unwrap();
        let client = net.start_connecting(game(), Default::default()).unwrap();
        let mut before = 0;
        for tick in 1..=720_u32 {
            let speed = if tick % frame_ticks == 0 {
                frame_ticks
            } else {
                0
            };
            net.set_clock_speed(client, speed.into());
            net.run_ticks(1).unwrap();
            if tick == 420 {
                before = net.server().stats().inputs_in_time;
            }
        }
        let in_time = net.server().stats().inputs_in_time - before;
        assert_eq!(in_time, 300, "frames of {frame_ticks} ticks at {rtt} ms");
    }
}

#[test]
fn drifting_clocks_keep_their_lead_for_half_an_hour_and_recover_from_a_jump() {
    let target = usual_lead();
    for speed in [0.99, 1.01] {
        let (mut net, client) = joined(game, Link::default());
        net.set_clock_speed(client, speed);
        for half in 0..2 {
            let before = net.server().stats().inputs_missed;
            for tick in 0..54_000 {
                net.run_ticks(1).unwrap();
                let lead = net.client(client).lead();
                assert!(
                    lead.abs_diff(target) <= 2,
                    "{speed}, half {half}, tick {tick}: {lead}"
                );
            }
            let late = net.server().stats().inputs_missed - before;
            assert!(late < 54, "{speed}: {late} late inputs");
            if half == 0 {
                // The fast clock jumps ahead and the slow one back. An update takes 250 ms at most.
                net.set_clock_speed(client, if speed > 1.0 { 15.0 } else { 0.0 });
                net.run_ticks(if speed > 1.0 { 9 } else { 120 }).unwrap();
                net.set_clock_speed(client, speed);
                net.run_ticks(120).unwrap();
            }
        }
        converges(&mut net);
    }
}

#[test]
fn a_frozen_client_plays_again_within_a_second() {
    // The history reaches back 1.5 s, and baselines 4 s.
    for (frozen, tells_the_time) in [15, 120, 360]
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let (mut net, client) = joined(|| noisy_game(5), Link::default());
        net.set_clock_speed(client, 0.0);
        net.run_ticks(frozen).unwrap();
        net.set_clock_speed(client, if tells_the_time { frozen as f64 } else { 1.0 });
        for _ in 0..60 {
            let before = net.client(client).stats();
            net.run_ticks(1).unwrap();
            net.set_clock_speed(client, 1.0);
            let after = net.client(client).stats();
            let work = after.ticks + after.replayed_ticks - before.ticks - before.replayed_ticks;
            assert!(work <= 90, "{frozen}: {work} ticks in one update");
        }
        let missed = net.server().stats().inputs_missed;
        net.client_mut(client).set_input(Controls::JUMP);
        net.run_ticks(60).unwrap();
        assert_eq!(
            net.server().stats().inputs_missed,
            missed,
            "{frozen} {tells_the_time}"
        );
        assert_eq!(server_pawn(&net, client).jumps, 1);
        converges(&mut net);
    }
}

#[test]
fn the_lead_follows_a_link_that_changes() {
    let (mut net, client) = joined(game, Link::default());
    for rtt in [500, 40, 200] {
        net.set_link(client, Link::default().rtt(ms(rtt))).unwrap();
        net.run_ticks(240).unwrap();
        let missed = net.server().stats().inputs_missed;
        net.run_ticks(60).unwrap();
        assert_eq!(net.server().stats().inputs_missed, missed, "{rtt}");
        let lead = net.client(client).lead();
        assert!(lead <= rtt * 60 / 1000 + 5, "{rtt}: {lead}");
    }
}

#[derive(Predicted)]
struct Beat(u64);
impl Signal for Beat {}

/// Echoes each message as an event.
#[predicted]
struct Echo;

#[identity]
impl PredictedIdentity for Echo {
    #[on]
    fn beat(&mut self, beat: &Beat, sim: &mut Sim) {
        sim.emit(Beat(beat.0));
    }
}

/// Packet and message numbers start just below their wrap and pass it again here, as do ticks.
#[test]
fn nothing_stalls_when_counters_wrap_and_a_long_still_identity_changes() {
    let echoing = || {
        let game = game().identity::<Echo>().message::<Beat>().event::<Beat>();
        game.on_join(|world, join| {
            world.spawn(Echo).owner(join.player());
        })
    };
    let (mut net, client) = joined(echoing, Link::default());
    let rock = spawn(&mut net, Rock(1));
    net.run_ticks(30).unwrap();
    let (echo, rollbacks) = (
        own::<Echo>(net.client(client)),
        net.client(client).stats().rollbacks,
    );
    let mut echoed = 0;
    for tick in 0..70_000 {
        let verified = net.client(client).verified_server_tick();
        net.client_mut(client)
            .set_input(Controls::push((tick % 3) as f32 - 1.0));
        net.client_mut(client).send(echo, Beat(tick)).unwrap();
        net.run_ticks(1).unwrap();
        assert_eq!(net.client(client).verified_server_tick(), verified + 1);
        for beat in net.client(client).verified_events::<Beat>() {
            assert_eq!(beat.0, echoed);
            echoed += 1;
        }
        assert!(tick < echoed + 2 * ROUND_TRIP);
    }
    assert_eq!(net.client(client).stats().rollbacks, rollbacks);
    assert_eq!(net.server().stats().inputs_missed, 0);
    edit(&mut net, rock, |rock: &mut Rock| rock.0 = 2);
    within(&mut net, ROUND_TRIP, |net| {
        net.client(client).current(rock) == Ok(&Rock(2))
    });
}
