//! What a run prints when it ends.

use std::fmt;

use prediction::{PlayerId, Replication};
use serde_json::{Value, json};

use super::odometer::Odometer;

/// What a peer can say about the agreement of server and clients.
pub enum Convergence {
    /// Every client predicted what the server then simulated.
    Converged,
    /// A client did not. The text is the first difference.
    Diverged(String),
    /// A process with only one side of the game can't compare the two.
    Unchecked {
        /// The ticks for which it had the server's state.
        verified_ticks: u64,
    },
}

/// The figures of one run.
pub struct Report {
    /// Whether the clients agree with the server.
    pub convergence: Convergence,
    /// The player of a joined process.
    pub player: Option<PlayerId>,
    /// Ticks played.
    pub ticks: u64,
    /// Replays, summed over the clients in this process.
    pub rollbacks: u64,
    /// Payload from the server, per client.
    pub down_bytes_per_tick: f64,
    /// Payload to the server, per client.
    pub up_bytes_per_tick: f64,
    /// The presses of the bots in this process, and how many of them the server counted.
    pub presses: Option<[u64; 2]>,
    /// The game's own keys.
    pub figures: Vec<(&'static str, Value)>,
    /// In deterministic mode, how often a client's checksum differed from the server's.
    pub desyncs: Option<u64>,
    pub(super) odometer: Odometer,
}

impl Report {
    /// The report as one JSON object.
    pub fn to_json(&self) -> Value {
        let moved = self.odometer.metres();
        let moved = moved.map(|(player, metres)| (player.number().to_string(), json!(metres)));
        let mut json = json!({
            "ticks": self.ticks,
            "rollbacks": self.rollbacks,
            "down_bytes_per_tick": self.down_bytes_per_tick,
            "up_bytes_per_tick": self.up_bytes_per_tick,
        });
        json[format!("metres_{}", self.odometer.verb)] = Value::Object(moved.collect());
        match self.convergence {
            Convergence::Converged => json["converged"] = json!(true),
            Convergence::Diverged(_) => json["converged"] = json!(false),
            Convergence::Unchecked { verified_ticks } => {
                json["verified_ticks"] = json!(verified_ticks);
            }
        }
        if let Some([sent, counted]) = self.presses {
            json["presses_sent"] = json!(sent);
            json["presses_counted"] = json!(counted);
        }
        for (key, value) in &self.figures {
            json[key] = value.clone();
        }
        if let Some(desyncs) = self.desyncs {
            json["desyncs"] = json!(desyncs);
        }
        if let Some(player) = self.player {
            json["player"] = json!(player.number());
        }
        json
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ticks       {}", self.ticks)?;
        writeln!(f, "rollbacks   {}", self.rollbacks)?;
        writeln!(
            f,
            "bytes       {:.1} down and {:.1} up, per client and tick",
            self.down_bytes_per_tick, self.up_bytes_per_tick
        )?;
        if let Some([sent, counted]) = self.presses {
            writeln!(f, "presses     {sent} sent, {counted} of them counted")?;
        }
        for (key, value) in &self.figures {
            writeln!(f, "{:<11} {value}", key.replace('_', " "))?;
        }
        if let Some(desyncs) = self.desyncs {
            writeln!(f, "desyncs     {desyncs}")?;
        }
        for (player, metres) in self.odometer.metres() {
            writeln!(
                f,
                "player {:<4} {} {metres:.1} m",
                player.number(),
                self.odometer.verb
            )?;
        }
        match self.convergence {
            Convergence::Converged => write!(f, "converged   yes"),
            Convergence::Diverged(_) => write!(f, "converged   no"),
            Convergence::Unchecked { verified_ticks } => {
                write!(f, "verified    {verified_ticks} ticks")
            }
        }
    }
}

/// The count of desyncs, which only deterministic mode has.
pub(super) fn desyncs(replication: Replication, count: u64) -> Option<u64> {
    (replication == Replication::Deterministic).then_some(count)
}

/// Bytes for each tick that one client played.
pub(super) fn per_tick(bytes: u64, client_ticks: u64) -> f64 {
    bytes as f64 / client_ticks.max(1) as f64
}
