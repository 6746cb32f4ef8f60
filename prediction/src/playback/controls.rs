//! The clock of a playback, and how a game steers it.

use std::sync::Arc;
use std::time::Duration;

use crate::ids::{PlayerId, Tick};
use crate::recording::ChunkIndex;

/// The controls of a [recording that is being played](crate::PredictionManager::play_recording). What
/// they change shows in the next update.
///
/// Playing or stepping forward gives every event. A seek, and any move backward, gives none, and what
/// comes and goes by it is [`Shown`](crate::Reason::Shown) and [`Hidden`](crate::Reason::Hidden).
///
/// ```
/// # use prediction::prelude::*;
/// /// Shows the last five seconds at a quarter of their speed.
/// fn slow_finish(recording: &mut PredictionManager) {
///     if let Some(playback) = recording.playback_mut() {
///         playback.seek(playback.length().saturating_sub(std::time::Duration::from_secs(5)));
///         playback.set_speed(0.25);
///     }
/// }
/// ```
pub struct Playback {
    index: Arc<ChunkIndex>,
    /// The view is this far from the tick before `head` to `head`, as on a live server.
    head: Tick,
    fraction: f64,
    /// Where the last seek went, until an update has followed it.
    seek: Option<Tick>,
    speed: f64,
    is_paused: bool,
    viewer: Option<PlayerId>,
    has_begun: bool,
}

/// What one update is to do: a seek, if any, and then playing up to a tick.
pub(super) struct PlaybackMove {
    pub seek: Option<Tick>,
    pub head: Tick,
    pub fraction: f64,
}

impl Playback {
    pub(super) fn new(index: Arc<ChunkIndex>, viewer: Option<PlayerId>) -> Self {
        Self {
            head: index.ticks().0,
            index,
            fraction: 0.0,
            seek: None,
            speed: 1.0,
            is_paused: false,
            viewer,
            has_begun: false,
        }
    }

    fn to_time(&self, ticks: f64) -> Duration {
        Duration::from_secs_f64(ticks / f64::from(self.index.tick_rate))
    }

    /// How long it plays at a speed of 1. That includes the pauses of the match.
    #[must_use]
    pub fn length(&self) -> Duration {
        self.to_time(self.index.ticks().1 as f64)
    }

    /// How far it has come, from zero to the [`length`](Self::length).
    #[must_use]
    pub fn position(&self) -> Duration {
        self.to_time(self.head.since(self.index.ticks().0) as f64 + self.fraction)
    }

    /// Whether it is at its end. The view then stays as it is.
    #[must_use]
    pub fn is_finished(&self) -> bool {
        let (first, count) = self.index.ticks();
        self.head.since(first) + self.fraction as u64 >= count
    }

    /// Goes to a [`position`](Self::position), or to the end if that is sooner.
    pub fn seek(&mut self, position: Duration) {
        (self.head, self.fraction) = (self.index.ticks().0, 0.0);
        self.shift(position.as_secs_f64() * f64::from(self.index.tick_rate));
        self.seek = Some(self.head);
    }

    /// Goes to the state after a tick of the match, or to the nearest that the recording has.
    pub fn seek_to_tick(&mut self, tick: u64) {
        (self.head, self.fraction) = (self.index.tick_of(tick), 1.0);
        self.seek = Some(self.head);
    }

    /// Pauses, and moves by whole ticks from the [`local_tick`](crate::PredictionManager::local_tick),
    /// backward if they are negative. The view shows exactly the state after the new one.
    pub fn step(&mut self, ticks: i64) {
        let (first, count) = self.index.ticks();
        let head = Tick(self.head.0.saturating_add_signed(ticks));
        self.head = head.clamp(first, first + count.saturating_sub(1));
        (self.fraction, self.is_paused) = (count.min(1) as f64, true);
    }

    /// 1 is the speed of the match.
    #[must_use]
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed. A negative one plays backward, and one that is not finite is refused with a
    /// logged error.
    pub fn set_speed(&mut self, speed: f64) {
        match speed.is_finite() {
            true => self.speed = speed,
            false => tracing::error!("refused the speed {speed}, which is not finite"),
        }
    }

    /// Whether the playback is paused, whatever the match was.
    #[must_use]
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Pauses or resumes the playback.
    pub fn set_paused(&mut self, paused: bool) {
        self.is_paused = paused;
    }

    /// Whose view is shown. At first it is that of the player who made the recording, if any.
    #[must_use]
    pub fn point_of_view(&self) -> Option<PlayerId> {
        self.viewer
    }

    /// Shows only the identities, fields and events that a player was sent, with that player as the
    /// local one. That is nothing while they were not connected. `None` shows all that the recording has.
    pub fn set_point_of_view(&mut self, player: impl Into<Option<PlayerId>>) {
        let viewer = player.into();
        if std::mem::replace(&mut self.viewer, viewer) != viewer && self.has_begun {
            self.seek = Some(self.head);
        }
    }

    pub(crate) fn tick_rate(&self) -> u32 {
        self.index.tick_rate
    }

    /// How fast the time of the view passes.
    pub(crate) fn pace(&self) -> f64 {
        if self.is_paused {
            0.0
        } else {
            self.speed.abs()
        }
    }

    /// None for a recording of no tick.
    pub(super) fn advance(&mut self, elapsed: Duration) -> Option<PlaybackMove> {
        let ticks = elapsed.as_secs_f64() * f64::from(self.index.tick_rate) * self.speed;
        if !self.is_paused && ticks != 0.0 {
            self.shift(ticks);
        }
        self.has_begun = true;
        (self.index.ticks().1 > 0).then_some(PlaybackMove {
            seek: self.seek.take(),
            head: self.head,
            fraction: self.fraction,
        })
    }

    fn shift(&mut self, ticks: f64) {
        let ((first, count), moved) = (self.index.ticks(), self.fraction + ticks);
        let head = self.head.since(first) as f64 + moved.floor();
        (self.head, self.fraction) = match head {
            ..0.0 => (first, 0.0),
            _ if head < count as f64 => (first + head as u64, moved - moved.floor()),
            _ => (first + count.saturating_sub(1), count.min(1) as f64),
        };
    }

    /// Pauses at what the view has, after a tick could not be read.
    pub(super) fn stop_at(&mut self, shown: Option<(Tick, f64)>) {
        (self.head, self.fraction) = shown.unwrap_or((self.index.ticks().0, 0.0));
        (self.seek, self.is_paused) = (shown.map(|it| it.0), true);
    }
}

impl std::fmt::Debug for Playback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Playback")
            .field("position", &self.position())
            .field("length", &self.length())
            .finish_non_exhaustive()
    }
}
