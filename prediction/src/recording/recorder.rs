//! Turns consecutive ticks into the bytes of a recording.

use std::sync::Arc;

use super::chunk::{ChunkHeader, MAX_CHUNK_BYTES};
use super::frame::{MAX_FRAME_BYTES, Presence};
use super::frame_coder::{FrameCoder, RowStep};
use super::range_coder::RangeWriter;
use super::records::{RecordedIdentity, RecordedMatch, SeenBy};
use super::rounding::Rounder;
use crate::codec::LoadError;
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, ModuleId, Tick};
use crate::stored::{FileKind, FileLayouts, ValueWriter, write_block};
use crate::world::{
    AnyModule, AnyRow, Context, Event, Meta, Rules, Stamp, StoredEvent, store_event, store_row,
};

/// A seek decodes up to about this many ticks.
const KEY_INTERVAL: u64 = 240;
/// A chunk ends early once it is this large.
const FULL_CHUNK_BYTES: usize = 4 << 20;

/// Why an identity of the last tick is not in this one.
pub(crate) enum Departure<'a> {
    Hidden,
    /// With its last state, if that is known.
    Despawned(Option<(&'a Meta, &'a dyn AnyRow)>),
}

/// One tick, as a server, a client or a kill-cam has it.
pub(crate) trait TickSource {
    fn status(&self) -> RecordedMatch;

    /// Writes the identities in order of id, and the events.
    fn write(&self, frame: &mut FrameWriter<'_>);

    fn departure(&self, id: IdentityId) -> Departure<'_>;
}

pub(crate) struct Recorder {
    coder: FrameCoder<RangeWriter>,
    layouts: Arc<FileLayouts>,
    rounder: Rounder,
    values: ValueWriter,
    /// The events and the disposed modules of the tick that is being written.
    extras: [Vec<u8>; 2],
    chunk: Option<ChunkHeader>,
    since_key: u64,
    /// Whole blocks, for the caller to take.
    pub output: Vec<u8>,
}

impl Recorder {
    pub fn new(rules: &Rules) -> Result<Self, FileError> {
        let mut values = ValueWriter::new(&rules.stored);
        // The catalog comes first, so it needs every layout now.
        let all = &mut values.layouts;
        all.of::<(RecordedMatch, RecordedIdentity, StoredEvent)>();
        all.of::<(SeenBy, Vec<u64>, [u64; 2])>();
        let mut output = Vec::new();
        FileKind::RECORDING.write_start(&mut output);
        rules.stored.catalog(all.clone()).write(&mut output)?;
        let layouts = Arc::new(FileLayouts::new(all.clone()));
        Ok(Self {
            coder: FrameCoder::new(RangeWriter::new(), Arc::clone(&layouts)),
            rounder: Rounder::new(&layouts),
            layouts,
            values,
            extras: Default::default(),
            chunk: None,
            since_key: KEY_INTERVAL,
            output,
        })
    }

    /// After an error, only the output so far is of use.
    pub fn record(
        &mut self,
        context: &Context,
        tick: Tick,
        source: &dyn TickSource,
    ) -> Result<(), FileError> {
        let is_paused = context.pauses.includes(tick);
        if self.chunk.is_some_and(|it| it.is_paused != is_paused) {
            self.end_chunk();
        }
        let mut chunk = self.chunk.take().unwrap_or(ChunkHeader {
            has_key: self.since_key >= KEY_INTERVAL,
            is_paused,
            frames: 0,
            tick,
            game_tick: context.pauses.game_tick_after(tick),
        });
        let coded = self.code_frame(chunk.has_key && chunk.frames == 0, source);
        let bytes = self.coder.values.coder.bytes.len();
        if coded.is_err() || bytes > MAX_CHUNK_BYTES - FULL_CHUNK_BYTES {
            let problem = format!(
                "a tick takes over {} MB, or nests too deep",
                MAX_FRAME_BYTES >> 20
            );
            return Err(FileError::too_large(problem));
        }
        chunk.frames += 1;
        self.chunk = Some(chunk);
        if u32::from(chunk.frames) == context.rules.settings.tick_rate || bytes > FULL_CHUNK_BYTES {
            self.end_chunk();
        }
        Ok(())
    }

    fn code_frame(&mut self, has_key: bool, source: &dyn TickSource) -> Result<(), LoadError> {
        if has_key {
            self.coder.key()?;
            self.since_key = 0;
        }
        self.since_key += 1;
        self.coder.begin_frame();
        self.values.out.clear();
        self.extras.iter_mut().for_each(Vec::clear);
        let mut frame = FrameWriter {
            recorder: self,
            source,
            result: Ok(()),
        };
        source.write(&mut frame);
        frame.result?;
        self.depart_before(IdentityId::END, source)?;
        self.coder.step(RowStep::Keep, Default::default(), &[])?;
        self.values.out.bytes.clear();
        self.values.write(&source.status());
        if !self.values.out.is_within_limits() {
            return Err(LoadError::TooLarge);
        }
        let [events, disposed] = &self.extras;
        self.coder
            .end_frame([&self.values.out.bytes, events, disposed])
    }

    pub fn end_chunk(&mut self) {
        if let Some(header) = self.chunk.take() {
            let coder = &mut self.coder.values.coder;
            coder.finish();
            coder.bytes.splice(..0, header.write());
            write_block(&coder.bytes, &mut self.output);
            coder.bytes.clear();
        }
    }

    /// Rounds the values that have been written, unless a limit has cut them short.
    fn round(&mut self) -> Result<(), LoadError> {
        match self.values.out.is_within_limits() {
            true => self
                .rounder
                .round(&self.layouts, &mut self.values.out.bytes),
            false => Err(LoadError::TooLarge),
        }
    }

    fn write_row(&mut self, id: IdentityId, row: &dyn AnyRow) -> Result<(), LoadError> {
        // Playback needs only who the players are.
        if id.kind() != Kind::PLAYERS {
            store_row(row, &mut self.values);
        }
        self.round()
    }

    fn depart_before(&mut self, id: IdentityId, source: &dyn TickSource) -> Result<(), LoadError> {
        while let Some(old) = self.coder.next_row().filter(|it| it.id < id.0) {
            let (gone, mut step) = (IdentityId(old.id), RowStep::Despawn);
            self.values.out.bytes.clear();
            match source.departure(gone) {
                Departure::Hidden => step = RowStep::Hide,
                Departure::Despawned(None) => self.values.out.put(&old.values.newest),
                Departure::Despawned(Some((&meta, row))) => {
                    let seen_by = None;
                    self.values.write(&RecordedIdentity { meta, seen_by });
                    self.write_row(gone, row)?;
                }
            }
            self.coder
                .step(step, Default::default(), &self.values.out.bytes)?;
        }
        Ok(())
    }
}

pub(crate) struct FrameWriter<'a> {
    recorder: &'a mut Recorder,
    source: &'a dyn TickSource,
    result: Result<(), LoadError>,
}

impl FrameWriter<'_> {
    /// `is_spawned` matters only if the last tick lacked it. A stamp saves the work for a row that has
    /// not been written to.
    pub fn identity(
        &mut self,
        (id, is_spawned): (IdentityId, bool),
        identity: &RecordedIdentity,
        (row, stamp): (&dyn AnyRow, Option<Stamp>),
    ) {
        let recorder = &mut *self.recorder;
        self.result = self.result.and_then(|()| {
            recorder.depart_before(id, self.source)?;
            recorder.values.out.bytes.clear();
            recorder.values.write(identity);
            let is_untouched = recorder.coder.next_row().is_some_and(|old| {
                (old.id, old.stamp) == (id.0, stamp)
                    && stamp.is_some()
                    && old.values.newest.starts_with(&recorder.values.out.bytes)
            });
            if !is_untouched {
                recorder.write_row(id, row)?;
            }
            let new = &recorder.values.out.bytes;
            let step = match recorder.coder.next_row().filter(|it| it.id == id.0) {
                Some(old) if is_untouched || old.values.newest == *new => RowStep::Keep,
                Some(_) => RowStep::Change,
                None => RowStep::Insert,
            };
            let presence = if is_spawned {
                Presence::Spawned
            } else {
                Presence::Present
            };
            recorder.coder.step(step, (id.0, presence), new)?;
            if let Some(written) = recorder.coder.frame.rows.last_mut() {
                written.stamp = stamp;
            }
            Ok(())
        });
    }

    pub fn event(&mut self, event: &Event, seen_by: &SeenBy) {
        self.extra(0, |out| {
            out.write(seen_by);
            store_event(event, out);
        });
    }

    pub fn disposed_module(
        &mut self,
        (holder, id): (IdentityId, ModuleId),
        module: &dyn AnyModule,
    ) {
        self.extra(1, |out| {
            out.write(&[holder.0, id.0]);
            module.store_state(out);
        });
    }

    fn extra(&mut self, list: usize, write: impl FnOnce(&mut ValueWriter)) {
        let recorder = &mut *self.recorder;
        recorder.values.out.bytes.clear();
        write(&mut recorder.values);
        self.result = self.result.and_then(|()| recorder.round());
        recorder.extras[list].extend(&recorder.values.out.bytes);
    }
}
