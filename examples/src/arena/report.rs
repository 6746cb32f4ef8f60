//! What a run prints when it ends.

use std::collections::BTreeMap;
use std::fmt;

use prediction::math::Vec3;
use prediction::{PlayerId, PredictionManager, Replication};
use serde_json::{Value, json};

use super::game::Ball;
use super::hit_counts::HitCounts;

/// Bounds the memory of a server that runs without end. Later players go unreported.
const MAX_PLAYERS: usize = 4096;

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
    /// The hits of the clients in this process. A server predicts none.
    pub hits: Option<HitCounts>,
    /// In deterministic mode, how often a client's checksum differed from the server's.
    pub desyncs: Option<u64>,
    /// How far each player's ball rolled.
    pub odometer: Odometer,
}

impl Report {
    /// The report as one JSON object.
    pub fn to_json(&self) -> Value {
        let rolled = self.odometer.metres();
        let rolled = rolled.map(|(player, metres)| (player.number().to_string(), json!(metres)));
        let mut json = json!({
            "ticks": self.ticks,
            "rollbacks": self.rollbacks,
            "down_bytes_per_tick": self.down_bytes_per_tick,
            "up_bytes_per_tick": self.up_bytes_per_tick,
            "metres_rolled": Value::Object(rolled.collect()),
        });
        match self.convergence {
            Convergence::Converged => json["converged"] = json!(true),
            Convergence::Diverged(_) => json["converged"] = json!(false),
            Convergence::Unchecked { verified_ticks } => {
                json["verified_ticks"] = json!(verified_ticks);
            }
        }
        if let Some(hits) = &self.hits {
            json["hits_predicted"] = json!(hits.predicted);
            json["hits_confirmed"] = json!(hits.confirmed);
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
        if let Some(hits) = &self.hits {
            let (predicted, confirmed) = (hits.predicted, hits.confirmed);
            writeln!(
                f,
                "hits        {predicted} predicted, {confirmed} of them confirmed"
            )?;
        }
        if let Some(desyncs) = self.desyncs {
            writeln!(f, "desyncs     {desyncs}")?;
        }
        for (player, metres) in self.odometer.metres() {
            writeln!(f, "player {:<4} rolled {metres:.1} m", player.number())?;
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

/// Adds up how far each player's ball has rolled in the server's states, so never by prediction.
/// Respawns don't count.
#[derive(Default)]
pub struct Odometer(BTreeMap<PlayerId, Mileage>);

struct Mileage {
    end: Vec3,
    respawns: u32,
    metres: f64,
}

impl Odometer {
    /// Call this after each update.
    pub fn observe(&mut self, manager: &PredictionManager) {
        for id in manager.ids::<Ball>() {
            if let (Some(owner), Ok(ball)) = (manager.owner_of(id), manager.verified::<Ball>(id)) {
                if self.0.len() >= MAX_PLAYERS && !self.0.contains_key(&owner) {
                    continue;
                }
                let (end, respawns) = (ball.position(), ball.respawns());
                let mileage = self.0.entry(owner).or_insert(Mileage {
                    end,
                    respawns,
                    metres: 0.0,
                });
                if mileage.respawns == respawns {
                    mileage.metres += f64::from(mileage.end.distance(end));
                }
                (mileage.end, mileage.respawns) = (end, respawns);
            }
        }
    }

    fn metres(&self) -> impl Iterator<Item = (PlayerId, f64)> {
        self.0
            .iter()
            .map(|(player, mileage)| (*player, mileage.metres))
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

/// Where a manager draws each player's ball, by the player's number.
pub fn positions(manager: &PredictionManager) -> serde_json::Value {
    let balls = manager.view::<Ball>();
    balls
        .filter_map(|ball| {
            Some((
                ball.owner()?.number().to_string(),
                ball.position().to_array(),
            ))
        })
        .collect()
}
