//! The settings of `Game` and `ClientLimits`: their ranges, and the effects that no other file shows.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::{ClientLimits, Error, Replay, Replication, Smoothing, SoftCorrection};

use super::support::{Outcome, Runner, Stride, join, ms, play_race, race, serve, spawn};

#[test]
fn a_game_plays_with_every_setting_changed() -> Outcome {
    for replication in [Replication::State, Replication::Deterministic] {
        let limits = ClientLimits::default()
            .packets_per_tick(64)
            .messages_per_tick(8)
            .message_bytes(1024)
            .input_bytes(2048)
            .controlled_identities(4);
        let game = move || {
            race()
                .tick_rate(50)
                .seed(9)
                .replication(replication)
                .replay(Replay::OnMismatch)
                .max_prediction(ms(1000))
                .input_repeat(ms(100))
                .timeout(ms(5000))
                .max_players(4)
                .max_identities(100)
                .max_packets_per_tick(8)
                .client_limits(limits)
                .max_lag_compensation(ms(200))
                .max_relayed_lag_compensation(ms(500))
                .forward_view_offsets(false)
        };
        let mut net = TestNet::new(game, Link::default().loss(0.05).jitter(ms(10)))?;
        play_race(&mut net)?;
        let late = play_race(&mut net)?;
        assert_eq!(net.client(late).stats().desyncs, 0);
        assert_eq!(net.server().tick_duration(), ms(20));
        assert!((net.server().max_lag_compensation_ticks() - 10.0).abs() < 1e-6);
    }
    Ok(())
}

#[test]
fn both_ends_of_each_documented_range_are_taken() -> Outcome {
    serve(|| {
        let limits = ClientLimits::default().packets_per_tick(4).messages_per_tick(1).message_bytes(64);
        race()
            .max_prediction(ms(100))
            .input_repeat(ms(0))
            .timeout(ms(500))
            .max_players(1)
            .max_identities(1)
            .max_packets_per_tick(2)
            .max_lag_compensation(ms(0))
            .max_relayed_lag_compensation(ms(0))
            .client_limits(limits.input_bytes(1024).controlled_identities(1))
    })?;
    serve(|| race().tick_rate(1))?;
    serve(|| {
        let limits = ClientLimits::default().packets_per_tick(1024).messages_per_tick(1024).message_bytes(256 << 10);
        race()
            .tick_rate(240)
            .max_prediction(ms(4000))
            .input_repeat(ms(1000))
            .timeout(ms(120_000))
            .max_players(4096)
            .max_identities(1_000_000)
            .max_packets_per_tick(64)
            .max_lag_compensation(ms(1000))
            .max_relayed_lag_compensation(ms(2000))
            .client_limits(limits.input_bytes(1 << 20).controlled_identities(4096))
    })?;
    Ok(())
}

#[test]
fn an_impossible_setting_is_an_error_that_names_it() {
    let games: [(&str, fn() -> Game); 4] = [
        ("tick_rate", || race().tick_rate(0)),
        ("packets_per_tick", || race().client_limits(ClientLimits::default().packets_per_tick(0))),
        ("position_rate", || race().smoothing(Smoothing::default().position_rate(f32::NAN..=1.0))),
        ("velocity_rate", || race().soft_correction(SoftCorrection::default().velocity_rate(-1.0))),
    ];
    for (name, game) in games {
        let error = TestNet::new(game, Link::default()).err().unwrap();
        assert!(matches!(error, Error::Setting { setting, .. } if setting.contains(name)), "{error}");
    }
}

#[test]
fn the_default_tick_rate_is_60() -> Outcome {
    let mut net = serve(race)?;
    let start = net.server().local_tick();
    for _ in 0..101 {
        net.run_frame(ms(10))?;
    }
    assert_eq!(net.server().local_tick() - start, 60);
    Ok(())
}

#[test]
fn replay_always_replays_what_was_right() -> Outcome {
    for (replay, replays) in [(Replay::OnMismatch, false), (Replay::Always, true)] {
        let mut net = serve(move || race().replay(replay))?;
        let (client, _) = join(&mut net)?;
        let before = net.client(client).stats().rollbacks;
        net.run_ticks(60)?;
        assert_eq!(net.client(client).stats().rollbacks > before, replays);
    }
    Ok(())
}

#[test]
fn a_client_without_frames_stops_at_max_prediction() -> Outcome {
    let mut net = serve(|| race().max_prediction(ms(500)))?;
    let (client, _) = join(&mut net)?;
    net.set_link(client, Link::default().loss_down(1.0))?;
    net.run_ticks(180)?;
    assert!(net.client(client).lead() <= 31);
    Ok(())
}

#[test]
fn max_identities_and_controlled_identities_are_enforced() -> Outcome {
    let mut net = serve(|| race().max_identities(5))?;
    assert!((0..6).any(|_| spawn(&mut net, Runner::default()).is_err()));
    assert!(net.server().ids::<Runner>().len() <= 5);

    let mut net = serve(|| race().client_limits(ClientLimits::default().controlled_identities(1)))?;
    let (client, player) = join(&mut net)?;
    net.server_mut().with_world(|world| drop(world.spawn(Runner::default()).owner(player)))?;
    net.client_mut(client).set_input(Stride(1));
    assert!(matches!(net.run_ticks(60), Err(Error::Limit { .. })));
    Ok(())
}
