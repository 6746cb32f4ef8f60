//! Plays a recording into a world and a view. It runs no simulation hook.

mod controls;
mod loader;

use std::sync::Arc;
use std::time::Duration;

pub use self::controls::Playback;
use self::loader::{FrameLoader, LoadedTick};
use crate::codec::MAX_LOADED_BYTES;
use crate::error::{Error, FileError};
use crate::ids::Tick;
use crate::local::LocalPeer;
use crate::recording::RecordingSource;
use crate::view::{Cause, Timelines};
use crate::world::{History, World, copy_tables};

/// An update that would pass more ticks seeks instead.
const MAX_TICKS_PER_UPDATE: u64 = 4096;

pub(crate) struct RecordingPlayer {
    pub controls: Playback,
    loader: FrameLoader,
    history: History,
    /// The newest tick that the view has been told of, and how far it has blended toward that.
    shown: Option<(Tick, f64)>,
    is_closed: bool,
}

impl RecordingPlayer {
    pub fn open(source: Box<dyn RecordingSource>, world: &mut World) -> Result<Self, Error> {
        let mut loader = FrameLoader::open(source, world)?;
        let (first, count) = loader.reader.index.ticks();
        // A game that could lose data finds out now, and not in the middle of playback.
        let checked = if loader.may_lose_data() { count } else { 0 };
        for tick in 0..checked {
            loader.load(first + tick, tick == 0, None, world)?;
        }
        let viewer = match count {
            0 => None,
            _ => loader.load(first, true, None, world)?.viewer,
        };
        if viewer.is_some() {
            loader.load(first, true, viewer, world)?;
        }
        Ok(Self {
            controls: Playback::new(Arc::clone(&loader.reader.index), viewer),
            loader,
            history: History::default(),
            shown: None,
            is_closed: false,
        })
    }

    pub fn timelines(&self) -> Option<Timelines<'_>> {
        let (head, fraction) = self.shown?;
        Some(Timelines::new(&self.history, head, fraction, None))
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn update(&mut self, local: &mut LocalPeer, elapsed: Duration) -> Result<(), Error> {
        if self.is_closed {
            return Ok(());
        }
        local.world.install_own_assets();
        local.presenter.play_for(self.controls.point_of_view());
        let Some(moved) = self.controls.advance(elapsed) else {
            return Ok(());
        };
        let played = self.play(local, moved.seek, moved.head);
        match (&played, &mut self.shown) {
            (Ok(()), Some(shown)) => shown.1 = moved.fraction,
            (Ok(()), None) => {}
            (Err(_), shown) => {
                // A tick may be half loaded, so it goes back to what the view has.
                let world = &mut local.world;
                world.tables = world.rules().empty_tables();
                world.output.clear();
                let tables = shown.and_then(|it| self.history.get(it.0));
                copy_tables(&mut world.tables, tables.unwrap_or_default());
                self.controls.stop_at(*shown);
            }
        }
        Ok(played?)
    }

    fn play(
        &mut self,
        local: &mut LocalPeer,
        seek: Option<Tick>,
        head: Tick,
    ) -> Result<(), FileError> {
        let first = self.loader.reader.index.ticks().0;
        let start = seek.or(self.shown.map(|it| it.0)).unwrap_or(first);
        if head < start || head.since(start) > MAX_TICKS_PER_UPDATE {
            return self.seek(local, head);
        }
        match (seek, self.shown) {
            (Some(tick), _) => self.seek(local, tick)?,
            (None, None) => _ = self.step(local, first)?,
            (None, Some(_)) => {}
        }
        let mut event_bytes = 0;
        for tick in (start.0 + 1..=head.0).map(Tick) {
            if event_bytes > MAX_LOADED_BYTES {
                return self.seek(local, head);
            }
            event_bytes += self.step(local, tick)?;
        }
        Ok(())
    }

    /// Plays the next tick, and gives the memory that its events take.
    fn step(&mut self, local: &mut LocalPeer, tick: Tick) -> Result<usize, FileError> {
        let (world, viewer) = (&mut local.world, self.controls.point_of_view());
        let LoadedTick {
            spawned,
            events,
            event_bytes,
            ..
        } = self
            .loader
            .load(tick, self.shown.is_none(), viewer, world)?;
        self.history.forget_before(tick - 1);
        self.history.save(tick, &world.tables, world.rules());
        self.shown = Some((tick, 0.0));
        let cause = Cause::Playback { spawned: &spawned };
        local
            .presenter
            .observe(world, self.history.before(tick), cause);
        let timelines = Timelines::new(&self.history, tick, 0.0, None);
        local.presenter.after_tick(&world.context, timelines);
        (events.into_iter()).for_each(|it| local.presenter.streams().add_verified(it));
        Ok(event_bytes)
    }

    fn seek(&mut self, local: &mut LocalPeer, tick: Tick) -> Result<(), FileError> {
        let (world, viewer) = (&mut local.world, self.controls.point_of_view());
        let (start, mut history) = (
            (tick - 1).max(self.loader.reader.index.ticks().0),
            History::default(),
        );
        for tick in (start.0..=tick.0).map(Tick) {
            self.loader.load(tick, tick == start, viewer, world)?;
            history.save(tick, &world.tables, world.rules());
        }
        let old = std::mem::replace(&mut self.history, history);
        let before = self.shown.replace((tick, 0.0)).and_then(|it| old.get(it.0));
        world.output.clear();
        local.presenter.forget_motion();
        local.presenter.observe(world, before, Cause::Seek);
        Ok(())
    }

    /// Empties the view.
    pub fn close(&mut self, local: &mut LocalPeer) {
        if !std::mem::replace(&mut self.is_closed, true) {
            let tables = self.shown.and_then(|it| self.history.get(it.0));
            (local.presenter).close(tables.unwrap_or_default(), &local.world.context, None);
        }
    }
}
