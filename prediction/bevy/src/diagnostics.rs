//! `stats()` as Bevy's diagnostics.

use std::time::Duration;

use bevy_app::App;
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use prediction::Stats;

use crate::peer::PredictionPeer;

/// A render frame is too short for a rate: most have no packet or one.
const INTERVAL: Duration = Duration::from_millis(250);

/// The paths of the plugin's diagnostics, which it measures four times a second from the peer's `stats()`.
#[derive(Debug)]
#[non_exhaustive]
pub struct PredictionDiagnostics;

impl PredictionDiagnostics {
    /// A client's round trip, or the longest of a server's, in milliseconds.
    pub const ROUND_TRIP: DiagnosticPath = DiagnosticPath::const_new("prediction/round_trip");
    /// The ticks a second that the server really runs.
    pub const TICK_RATE: DiagnosticPath = DiagnosticPath::const_new("prediction/tick_rate");
    /// Bytes of payload sent in a second.
    pub const BYTES_SENT: DiagnosticPath = DiagnosticPath::const_new("prediction/bytes_sent");
    /// Bytes of payload received in a second.
    pub const BYTES_RECEIVED: DiagnosticPath =
        DiagnosticPath::const_new("prediction/bytes_received");
    /// Rollbacks in a second.
    pub const ROLLBACKS: DiagnosticPath = DiagnosticPath::const_new("prediction/rollbacks");
    /// Ticks simulated again in a second.
    pub const REPLAYED_TICKS: DiagnosticPath =
        DiagnosticPath::const_new("prediction/replayed_ticks");
    /// Poses that a replay or soft correction changed in a second.
    pub const CORRECTIONS: DiagnosticPath = DiagnosticPath::const_new("prediction/corrections");
}

type Total = fn(&Stats) -> u64;

const RATES: [(DiagnosticPath, Total); 5] = [
    (PredictionDiagnostics::BYTES_SENT, |it| it.bytes_sent),
    (PredictionDiagnostics::BYTES_RECEIVED, |it| {
        it.bytes_received
    }),
    (PredictionDiagnostics::ROLLBACKS, |it| it.rollbacks),
    (PredictionDiagnostics::REPLAYED_TICKS, |it| {
        it.replayed_ticks
    }),
    (PredictionDiagnostics::CORRECTIONS, |it| it.corrections),
];

pub(crate) fn register(app: &mut App) {
    app.register_diagnostic(Diagnostic::new(PredictionDiagnostics::ROUND_TRIP).with_suffix("ms"));
    for path in RATES
        .map(|it| it.0)
        .into_iter()
        .chain([PredictionDiagnostics::TICK_RATE])
    {
        app.register_diagnostic(Diagnostic::new(path).with_suffix("/s"));
    }
}

pub(crate) struct Sample {
    serial: u64,
    time: Duration,
    stats: Stats,
}

pub(crate) fn measure(
    peer: Res<PredictionPeer>,
    time: Res<Time<Real>>,
    mut last: Local<Option<Sample>>,
    mut diagnostics: Diagnostics,
) {
    let (serial, time) = (peer.serial, time.elapsed());
    let before = last.as_ref().filter(|it| it.serial == serial);
    if before.is_some_and(|it| time - it.time < INTERVAL) {
        return;
    }
    let stats = peer.stats();
    if let Some(before) = before {
        let (round_trip, seconds) = (stats.round_trip, (time - before.time).as_secs_f64());
        diagnostics.add_measurement(&PredictionDiagnostics::ROUND_TRIP, || {
            round_trip.as_secs_f64() * 1e3
        });
        diagnostics.add_measurement(&PredictionDiagnostics::TICK_RATE, || stats.tick_rate);
        for (path, total) in &RATES {
            let count = total(&stats).saturating_sub(total(&before.stats));
            diagnostics.add_measurement(path, || count as f64 / seconds);
        }
    }
    *last = Some(Sample {
        serial,
        time,
        stats,
    });
}
