//! The format of recordings: how ticks become bytes, and back. `docs/file-formats.md` describes it.
//!
//! A *frame* here is one recorded tick.

mod chunk;
mod frame;
mod frame_coder;
mod index;
mod range_coder;
mod reader;
mod recorder;
mod records;
mod rounding;
mod sink;
mod value_coder;

pub(crate) use frame::{Frame, Presence, RowBytes};
pub(crate) use index::ChunkIndex;
pub(crate) use reader::{RecordingReader, RecordingSource};
pub(crate) use recorder::{Departure, FrameWriter, Recorder, TickSource};
pub(crate) use records::{RecordedIdentity, RecordedMatch, SeenBy, is_seen_by};
pub(crate) use sink::RecordingSink;
