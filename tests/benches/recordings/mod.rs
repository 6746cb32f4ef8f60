//! Recordings of the example arena. They are not among the other workloads, so that the tests don't link
//! the examples.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use prediction::testing::Link;
use prediction::{Random, Replication};
use prediction_examples::arena::Arena;
use prediction_examples::arena::game::{Ball, TICK_RATE, game as arena};
use prediction_examples::run::{EmbeddedMatch, Settings, Skill};
use prediction_tests::support::files::{play, record};
use prediction_tests::support::net::{TICK, ms};
use prediction_tests::workloads::{Figure, best_of, millis};

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "recording_bytes",
        what: "bytes per tick of the server's recording of the example arena",
        target: Some(200.0),
        measure: || Ok(record_arena(60)?.len() as f64 / f64::from(60 * TICK_RATE)),
    },
    Figure {
        key: "recording_seek_ticks",
        what: "the slowest seek in ten minutes of it, over playing one tick",
        target: Some(600.0),
        measure: seek_ticks,
    },
];

/// As `arena --headless --record` does.
fn record_arena(seconds: u32) -> Result<Vec<u8>> {
    let settings = Settings {
        bots: 4,
        late_join: None,
        link: Link::default().rtt(ms(100)),
        seed: 0,
        replication: Replication::State,
    };
    let mut embedded = EmbeddedMatch::<Arena>::start(settings, Skill::Best)?;
    let disk = record(embedded.net().server_mut());
    (0..seconds * TICK_RATE).try_for_each(|_| embedded.advance(TICK))?;
    embedded.net().server_mut().stop_recording()?;
    Ok(disk.bytes())
}

fn seek_ticks() -> Result<f64> {
    const SECONDS: u32 = 600;
    let mut player = play(arena(0, Replication::State), &record_arena(SECONDS)?)?;
    let ticks = SECONDS * TICK_RATE;
    let playing = millis(|| Ok((0..ticks).try_for_each(|_| player.update(TICK))?))?;
    let (mut random, mut slowest) = (Random::from_seed(0), 0.0_f64);
    for _ in 0..300 {
        let position = Duration::from_secs(SECONDS.into()).mul_f32(random.f32());
        let mut seek = |position| {
            player.playback_mut().context("it plays")?.seek(position);
            millis(|| Ok(player.update(Duration::ZERO)?))
        };
        let [time] = best_of(|| seek(Duration::ZERO).and_then(|_| Ok([seek(position)?])))?;
        ensure!(
            player.view::<Ball>().count() == 4,
            "the seek has lost a ball"
        );
        slowest = slowest.max(time);
    }
    Ok(slowest / (playing / f64::from(ticks)))
}
