//! Recordings of the arena: in a file, or as a kill-cam.

use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use prediction::{Playback, PredictionManager, Replication};
use serde_json::json;

use crate::arena::game::{Ball, Knockout, Shot, WantsKillCam, game};

/// Starts to record a peer, if there is a file to record to.
pub fn record(peer: &mut PredictionManager, path: Option<&Path>) -> Result<()> {
    let Some(path) = path else {
        return Ok(());
    };
    let started = File::create(path).map_err(anyhow::Error::from);
    let started = started.and_then(|file| Ok(peer.record(file)?));
    started.with_context(|| format!("cannot record to {}", path.display()))
}

/// Playback simulates nothing, so the seed and the mode of the match don't matter.
fn playback_of(source: impl Read + Seek + Send + 'static) -> Result<PredictionManager> {
    Ok(PredictionManager::play_recording(
        game(0, Replication::State),
        source,
    )?)
}

/// A manager that plays a file.
pub fn open_recording(path: &Path) -> Result<PredictionManager> {
    let opened = File::open(path).map_err(anyhow::Error::from);
    (opened.and_then(playback_of)).with_context(|| format!("cannot play {}", path.display()))
}

/// The kill-cam that is playing beside a client's live match, if any.
#[derive(Default)]
pub struct KillCam {
    /// Whether the player wants none.
    pub is_off: bool,
    /// What the server was last told of that.
    told: Option<bool>,
    playback: Option<PredictionManager>,
}

impl KillCam {
    /// Call this after each of the client's updates. Gives the playback while there is one.
    pub fn update(
        &mut self,
        client: &mut PredictionManager,
        elapsed: Duration,
    ) -> Result<Option<&PredictionManager>> {
        let own = client
            .view::<Ball>()
            .find(|it| it.is_owner())
            .map(|it| it.id());
        if let Some(ball) = own.filter(|_| self.told != Some(self.is_off)) {
            client.send(ball, WantsKillCam(!self.is_off))?;
            self.told = Some(self.is_off);
        }
        self.playback
            .take_if(|it| it.playback().is_some_and(|it| it.is_finished()));
        if let Some(bytes) = client.take_kill_cam() {
            self.playback = Some(playback_of(Cursor::new(bytes))?);
        }
        if let Some(playback) = &mut self.playback {
            playback.update(elapsed)?;
        }
        Ok(self.playback())
    }

    /// It is drawn like any client.
    pub fn playback(&self) -> Option<&PredictionManager> {
        self.playback.as_ref()
    }
}

/// What happens in a recording.
#[derive(Default)]
pub struct Summary {
    seconds: f64,
    players: usize,
    shots: usize,
    knockouts: usize,
}

impl Summary {
    /// Plays all of it, or its start, as fast as it can.
    pub fn of(mut recording: PredictionManager, length: Option<Duration>) -> Result<Self> {
        let mut summary = Self::default();
        let goes_on =
            |it: &Playback| !it.is_finished() && length.is_none_or(|end| it.position() < end);
        while recording.playback().is_some_and(goes_on) {
            recording.update(recording.tick_duration())?;
            summary.seconds = recording
                .playback()
                .map_or(0.0, |it| it.position().as_secs_f64());
            summary.players = summary.players.max(recording.players().len());
            summary.shots += recording.events::<Shot>().count();
            summary.knockouts += recording.events::<Knockout>().count();
        }
        Ok(summary)
    }

    /// As one line.
    pub fn to_json(&self) -> serde_json::Value {
        let Self {
            seconds,
            players,
            shots,
            knockouts,
        } = self;
        json!({ "seconds": seconds, "players": players, "shots": shots, "knockouts": knockouts })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seconds,
            players,
            shots,
            knockouts,
        } = self;
        write!(
            f,
            "played {seconds:.1} s: {players} players, {shots} shots, {knockouts} knockouts"
        )
    }
}
