//! A block of a recording: up to a second of ticks.
//!
//! ```text
//! flags:1  frames:1  first tick:8  its game tick:8  range coded( key?  frame* )
//! ```

use crate::error::FileError;
use crate::ids::Tick;

/// Far more than the largest key and frame take.
pub(super) const MAX_CHUNK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub(super) struct ChunkHeader {
    pub has_key: bool,
    /// For all of its ticks.
    pub is_paused: bool,
    pub frames: u8,
    pub tick: Tick,
    pub game_tick: u64,
}

impl ChunkHeader {
    pub const BYTES: usize = 18;

    pub fn end(self) -> Tick {
        self.tick + self.frames.into()
    }

    pub fn write(self) -> Vec<u8> {
        let flags = u8::from(self.has_key) | u8::from(self.is_paused) << 1;
        let ticks = [self.tick.0, self.game_tick].map(u64::to_le_bytes);
        [&[flags, self.frames], ticks.as_flattened()].concat()
    }

    pub fn read(chunk: &[u8]) -> Result<Self, FileError> {
        let Some(&[flags @ 0..4, frames @ 1..=u8::MAX, ref ticks @ ..]) =
            chunk.first_chunk::<{ Self::BYTES }>()
        else {
            return Err(FileError::damaged("a chunk makes no sense"));
        };
        let [tick, game_tick] = [0, 1].map(|it| u64::from_le_bytes(ticks.as_chunks().0[it]));
        Ok(Self {
            has_key: flags & 1 != 0,
            is_paused: flags & 2 != 0,
            frames,
            tick: Tick(tick),
            game_tick,
        })
    }
}
