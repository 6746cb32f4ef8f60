//! A server's `stats()`, for Prometheus.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use prediction::{PredictionManager, Stats};
use prometheus::{Gauge, IntCounterVec, Opts, Registry, TEXT_FORMAT, TextEncoder};

use super::http::{self, Response};

const INTERVAL: Duration = Duration::from_millis(250);

/// The loop only leaves a copy of the figures. Another thread formats and sends them.
pub(super) struct Metrics {
    pub address: SocketAddr,
    latest: Arc<Mutex<Stats>>,
    until_next: Duration,
}

impl Metrics {
    pub fn serve(address: &str) -> Result<Self> {
        let latest = Arc::<Mutex<Stats>>::default();
        let shared = Arc::clone(&latest);
        let answer = move || {
            let stats = (shared.lock().unwrap_or_else(PoisonError::into_inner)).clone();
            match format(&stats) {
                Ok(body) => Response {
                    status: "200 OK",
                    content_type: TEXT_FORMAT,
                    body,
                },
                Err(error) => Response::error("500 Internal Server Error", &error.to_string()),
            }
        };
        let address = http::serve(address, "GET /metrics", answer)
            .with_context(|| format!("cannot serve metrics on {address}"))?;
        Ok(Self {
            address,
            latest,
            until_next: Duration::ZERO,
        })
    }

    pub fn update(&mut self, server: &PredictionManager, elapsed: Duration) {
        self.until_next = self.until_next.saturating_sub(elapsed);
        if self.until_next.is_zero()
            && let Ok(mut latest) = self.latest.try_lock()
        {
            (*latest, self.until_next) = (server.stats(), INTERVAL);
        }
    }
}

#[rustfmt::skip]
fn format(stats: &Stats) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("prediction".into()), None)?;
    for (name, help, value) in [
        ("clients", "Clients in the match", stats.clients.len() as f64),
        ("tick_rate", "Ticks run in the last second", stats.tick_rate),
        ("round_trip_max_seconds", "The longest round trip of a client", stats.round_trip.as_secs_f64()),
    ] {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value);
        registry.register(Box::new(gauge))?;
    }
    for (name, help, value) in [
        ("ticks_total", "Ticks simulated", stats.ticks as f64),
        ("skipped_seconds_total", "Time that overload left unsimulated", stats.time_skipped.as_secs_f64()),
        ("sent_bytes_total", "Payload sent", stats.bytes_sent as f64),
        ("received_bytes_total", "Payload received", stats.bytes_received as f64),
        ("sent_packets_total", "Packets sent", stats.packets_sent as f64),
        ("received_packets_total", "Packets received", stats.packets_received as f64),
        ("bad_packets_total", "Packets that were malformed or beyond a limit", stats.bad_packets as f64),
        ("inputs_in_time_total", "Inputs that came in time for their tick", stats.inputs_in_time as f64),
        ("inputs_missed_total", "Inputs that did not", stats.inputs_missed as f64),
        ("dropped_events_total", "Events dropped from a full backlog", stats.events_dropped as f64),
        ("desyncs_total", "Repairs that clients asked for", stats.desyncs as f64),
    ] {
        let counter = prometheus::Counter::new(name, help)?;
        counter.inc_by(value);
        registry.register(Box::new(counter))?;
    }
    let by_type = IntCounterVec::new(Opts::new("state_bytes_total", "State sent, by identity type"), &["type"])?;
    for (name, bytes) in &stats.bytes_by_type {
        by_type.with_label_values(&[name]).inc_by(*bytes);
    }
    registry.register(Box::new(by_type))?;
    let refusals = IntCounterVec::new(Opts::new("refusals_total", "Clients turned away"), &["cause"])?;
    for (cause, count) in &stats.refusals {
        refusals.with_label_values(&[format!("{cause:?}")]).inc_by(*count);
    }
    registry.register(Box::new(refusals))?;
    TextEncoder::new().encode_to_string(&registry.gather())
}
