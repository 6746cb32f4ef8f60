//! Figures for debugging and overlays.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::connection::DisconnectReason;
use crate::error::Mismatch;
use crate::ids::{IdentityId, PlayerId};
use crate::transport::{Refusal, TransportKind};

/// What a manager has done since it was made. On a server, the sums over all clients.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Ticks simulated for the first time.
    pub ticks: u64,
    /// The ticks a second that the server really runs, over about the last second of the time passed
    /// to `update`. A client counts them in the server frames that arrive.
    pub tick_rate: f64,
    /// The time passed to `update` that was not simulated, because an update was too long or the
    /// server is overloaded.
    pub time_skipped: Duration,
    /// By how many ticks the local player's inputs are now [delayed](crate::Game::input_delay).
    pub input_delay: u32,
    /// Times that a client restored an earlier tick and replayed.
    pub rollbacks: u64,
    /// Ticks simulated again in those replays.
    pub replayed_ticks: u64,
    /// Times that a replay or soft correction changed the pose of an identity on a client.
    pub corrections: u64,
    /// The sum of the distances by which they moved it, whether smoothing hid them or not.
    pub correction_metres: f64,
    /// The sum of the angles by which they turned it.
    pub correction_degrees: f64,
    /// Ticks for which a client has had a server frame.
    pub verified_ticks: u64,
    /// A client's smoothed round trip. On a server, the longest of its clients'.
    pub round_trip: Duration,
    /// Payload bytes sent, without the transport's overhead.
    pub bytes_sent: u64,
    /// Payload bytes received.
    pub bytes_received: u64,
    /// Packets sent.
    pub packets_sent: u64,
    /// Packets received, bad ones included.
    pub packets_received: u64,
    /// Packets and messages dropped because they were malformed or beyond a limit.
    pub bad_packets: u64,
    /// On a server, the ticks for which a playing client's input came in time.
    pub inputs_in_time: u64,
    /// On a server, the ticks for which it did not.
    pub inputs_missed: u64,
    /// Events that the server dropped because a client's backlog was full.
    pub events_dropped: u64,
    /// On a server, the bytes of state sent for each identity type, in order of registration.
    pub bytes_by_type: Vec<(&'static str, u64)>,
    /// On a server, how each client in the game is being served.
    pub clients: Vec<ClientStats>,
    /// On a server, how many clients it has turned away for each cause.
    pub refusals: BTreeMap<Refusal, u64>,
    /// On a client, what its connection runs on, while that is open.
    pub transport: Option<TransportKind>,
    /// On a server, how the latest client that was refused for its fingerprint differs.
    pub last_refusal: Option<DisconnectReason>,
    /// In deterministic mode, how often a client has fallen out of step with the server. On a server,
    /// how often a client has asked to be repaired.
    pub desyncs: u64,
    /// On a client, the latest of them.
    pub last_desync: Option<Desync>,
    /// On a client, what caused the latest replay.
    pub last_misprediction: Option<Mismatch>,
}

impl Stats {
    pub(crate) fn note_refusal(&mut self, cause: Refusal) {
        *self.refusals.entry(cause).or_default() += 1;
    }
}

/// What a server sends one client.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Whose client it is.
    pub player: PlayerId,
    /// What its connection runs on.
    pub transport: TransportKind,
    /// The payload, over about the last second.
    pub bytes_per_second: f64,
    /// Its [bandwidth](crate::Game::bandwidth), if it has one.
    pub budget: Option<u32>,
    /// The rate that the server keeps to for the link's sake, with 47 bytes of headers for each packet.
    /// There is none unless the link has lately been full.
    pub link_bytes_per_second: Option<f64>,
    /// The visible identity whose newest acknowledged state is the oldest, and that state's age. It
    /// includes a round trip. There is none in deterministic mode.
    pub stalest: Option<(IdentityId, Duration)>,
}

/// A tick that came out differently on this client than on the server, in deterministic mode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick whose checksum differed.
    pub tick: u64,
    /// Once the server's snapshot has come: the client's value, then the server's, at its tick.
    /// There is none if the difference has healed by then, or kept the client from following.
    pub difference: Option<Mismatch>,
}
