//! What the plumbing needs to know of a game.

use std::time::Duration;

use anyhow::Result;
use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;
use serde_json::Value;

/// Ticks a second, in every example.
pub const TICK_RATE: u32 = 60;

/// A game. Its value is what the server's loop keeps between updates.
pub trait Example: Default + 'static {
    /// The program's name.
    const NAME: &'static str;
    /// How many bots may play.
    const MAX_BOTS: u16;
    /// How many do by default. With `None` they fill every seat, of which there are `MAX_BOTS`.
    const DEFAULT_BOTS: Option<u16> = None;
    /// Why it can't run in deterministic mode, if it can't.
    const NEEDS_STATE: Option<&'static str> = None;
    /// How long everything takes to come to rest without inputs.
    const TIME_TO_REST: Duration;

    /// What each player steers.
    type Pawn: Pawn;
    /// Plays in place of a person.
    type Bot: BotPlayer;
    /// The game's own part of the report.
    type Figures: Figures;

    /// The game, as every peer builds it. Clients take the server's seed.
    fn game(seed: u64, replication: Replication) -> Game;

    /// Runs after each update of the server.
    fn direct(&mut self, _server: &mut PredictionManager) -> Result<()> {
        Ok(())
    }

    /// Runs after each update of a client.
    fn load(_client: &mut PredictionManager) -> Result<()> {
        Ok(())
    }

    /// How often each thing of note happened in the last update of a recording.
    fn count_events(recording: &PredictionManager) -> Vec<(&'static str, usize)>;
}

/// The identity that a player steers.
pub trait Pawn: PredictedIdentity {
    /// How it covers ground, as in "metres rolled".
    const MOVED: &'static str;

    /// Where it is, and how often it has been teleported.
    fn place(&self) -> (Vec3, u32);

    /// How many presses have reached it, if it counts them.
    fn presses(&self) -> Option<u32> {
        None
    }
}

/// How well a bot plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Skill {
    /// As well as it can.
    Best,
    /// So that a person can win.
    Beatable,
}

/// A stand-in for a person: it looks at a client's view, and sets that client's input.
pub trait BotPlayer {
    /// Bots with one seed act differently for different players.
    fn new(seed: u64, skill: Skill) -> Self;

    /// Sets the input for the coming update, and says how many presses it holds.
    fn play(&mut self, client: &mut PredictionManager) -> Result<u32>;
}

/// Figures that a game gathers from the peers in this process.
pub trait Figures: Default {
    /// Runs after each update of the server.
    fn observe_server(&mut self, _server: &PredictionManager) {}

    /// Runs after each update of each client.
    fn observe_client(&mut self, client: &PredictionManager, elapsed: Duration);

    /// Its keys of the report.
    fn entries(&self) -> Vec<(&'static str, Value)>;
}

/// The local player's identity of this type, as it is drawn.
pub fn own<T: PredictedIdentity>(peer: &PredictionManager) -> Option<Viewed<T>> {
    peer.view::<T>().find(|it| it.is_owner())
}

/// The one identity of this type, as it is simulated.
pub fn sole<T: PredictedIdentity>(peer: &PredictionManager) -> Option<&T> {
    peer.current(*peer.ids::<T>().first()?).ok()
}

/// Where a manager draws each player's pawn, by the player's number.
pub fn positions<P: Pawn>(peer: &PredictionManager) -> Value {
    let entry = |pawn: Viewed<P>| {
        Some((
            pawn.owner()?.number().to_string(),
            pawn.place().0.to_array(),
        ))
    };
    peer.view::<P>().filter_map(entry).collect()
}
