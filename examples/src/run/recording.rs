//! Recordings: in a file, or as a kill-cam.

use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use prediction::{Playback, PredictionManager, Replication};
use serde_json::json;

use super::example::Example;

/// Starts to record a peer, if there is a file to record to.
pub fn record(peer: &mut PredictionManager, path: Option<&Path>) -> Result<()> {
    let Some(path) = path else {
        return Ok(());
    };
    let started = File::create(path).map_err(anyhow::Error::from);
    let started = started.and_then(|file| Ok(peer.record(file)?));
    started.with_context(|| format!("cannot record to {}", path.display()))
}

/// A manager that plays these bytes. It simulates nothing, so the seed and the mode don't matter.
pub fn playback_of<E: Example>(
    source: impl Read + Seek + Send + 'static,
) -> Result<PredictionManager> {
    Ok(PredictionManager::play_recording(
        E::game(0, Replication::State),
        source,
    )?)
}

/// A manager that plays a file.
pub fn open_recording<E: Example>(path: &Path) -> Result<PredictionManager> {
    let opened = File::open(path).map_err(anyhow::Error::from);
    (opened.and_then(playback_of::<E>)).with_context(|| format!("cannot play {}", path.display()))
}

/// The kill-cam that is playing beside a client's live match, if any.
#[derive(Default)]
pub struct KillCam {
    playback: Option<PredictionManager>,
}

impl KillCam {
    /// Call this after each of the client's updates. Gives the playback while there is one.
    pub fn update<E: Example>(
        &mut self,
        client: &mut PredictionManager,
        elapsed: Duration,
    ) -> Result<Option<&PredictionManager>> {
        self.playback
            .take_if(|it| it.playback().is_some_and(|it| it.is_finished()));
        if let Some(bytes) = client.take_kill_cam() {
            self.playback = Some(playback_of::<E>(Cursor::new(bytes))?);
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
    events: Vec<(&'static str, usize)>,
}

impl Summary {
    /// Plays all of it, or its start, as fast as it can.
    pub fn of<E: Example>(
        mut recording: PredictionManager,
        length: Option<Duration>,
    ) -> Result<Self> {
        let mut summary = Self {
            events: E::count_events(&recording),
            ..Self::default()
        };
        let goes_on =
            |it: &Playback| !it.is_finished() && length.is_none_or(|end| it.position() < end);
        while recording.playback().is_some_and(goes_on) {
            recording.update(recording.tick_duration())?;
            summary.seconds = recording
                .playback()
                .map_or(0.0, |it| it.position().as_secs_f64());
            summary.players = summary.players.max(recording.players().len());
            for (total, (_, count)) in summary.events.iter_mut().zip(E::count_events(&recording)) {
                total.1 += count;
            }
        }
        Ok(summary)
    }

    /// As one line.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = json!({ "seconds": self.seconds, "players": self.players });
        for (name, count) in &self.events {
            json[name] = json!(count);
        }
        json
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "played {:.1} s: {} players", self.seconds, self.players)?;
        self.events
            .iter()
            .try_for_each(|(name, count)| write!(f, ", {count} {name}"))
    }
}
