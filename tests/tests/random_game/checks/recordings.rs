//! Every recording and kill-cam plays to its end and seeks, and its view keeps the promises of a live one.

use std::time::Duration;

use prediction::{Error, Random};
use prediction_tests::support::files::play;

use super::derived;
use super::presence::PresenceCheck;
use crate::failures::Failures;
use crate::game::game;
use crate::setup::Setup;

pub fn check(recording: &[u8], setup: Setup, failures: &mut Failures) {
    let played = watch(recording, setup, failures);
    failures.add_error("a recording plays", played);
}

fn watch(recording: &[u8], setup: Setup, failures: &mut Failures) -> Result<(), Error> {
    let (mut player, mut presence) = (play(game(setup), recording)?, PresenceCheck::default());
    let (mut random, mut seeks) = (Random::from_seed(setup.seed), 0..5);
    loop {
        let players = player.players();
        let controls = player.playback_mut().expect("it plays a recording");
        if controls.is_finished() {
            if seeks.next().is_none() {
                return Ok(());
            }
            controls.seek(controls.length().mul_f32(random.f32()));
            controls.set_point_of_view(players.get(random.range(0..4_u32) as usize).copied());
            controls.set_speed(30.0);
        }
        player.update(Duration::from_secs_f32(random.range(0.0..0.2)))?;
        presence.after_update(&mut player, failures);
        derived::after_update(&player, failures);
    }
}
