//! Where each chunk of a recording lies, and which ticks it has.

use std::io::{BufReader, Read, Seek};

use super::chunk::{ChunkHeader, MAX_CHUNK_BYTES};
use crate::error::FileError;
use crate::ids::Tick;
use crate::protocol::MAX_TICK;
use crate::stored::{BLOCK_OVERHEAD, read_block};

/// Over 48 days of whole seconds.
const MAX_CHUNKS: usize = 1 << 22;

pub(super) struct IndexEntry {
    pub offset: u64,
    pub header: ChunkHeader,
}

pub(crate) struct ChunkIndex {
    pub tick_rate: u32,
    pub(super) chunks: Vec<IndexEntry>,
}

impl ChunkIndex {
    /// Checks every chunk up to `end`. A last one that is not whole is left out.
    pub(super) fn read(
        source: &mut (impl Read + Seek),
        end: u64,
        tick_rate: u32,
    ) -> Result<Self, FileError> {
        let mut offset = source.stream_position()?;
        let mut blocks = BufReader::new(source.take(end.saturating_sub(offset)));
        let (mut chunks, mut bytes, mut frames) = (Vec::<IndexEntry>::new(), Vec::new(), 0);
        loop {
            let what = format!(
                "second {}, from byte {offset},",
                frames / u64::from(tick_rate)
            );
            match read_block(&mut blocks, (&what, MAX_CHUNK_BYTES), &mut bytes) {
                Err(FileError::Cut) => return Ok(Self { tick_rate, chunks }),
                result => result?,
            }
            let header = ChunkHeader::read(&bytes)?;
            let follows = chunks
                .last()
                .map_or(header.has_key, |it| it.header.end() == header.tick);
            if !follows || header.tick.0 > MAX_TICK {
                return Err(FileError::damaged(format!("{what} is out of order")));
            }
            if chunks.len() == MAX_CHUNKS {
                return Err(FileError::too_large(format!(
                    "it has over {MAX_CHUNKS} chunks"
                )));
            }
            chunks.push(IndexEntry { offset, header });
            offset += (bytes.len() + BLOCK_OVERHEAD) as u64;
            frames += u64::from(header.frames);
        }
    }

    /// The first tick, and how many there are.
    pub fn ticks(&self) -> (Tick, u64) {
        let (Some(first), Some(last)) = (self.chunks.first(), self.chunks.last()) else {
            return (Tick(0), 0);
        };
        (
            first.header.tick,
            last.header.end().since(first.header.tick),
        )
    }

    /// The first tick after which the game's tick is at least this, or else the last.
    pub fn tick_of(&self, game_tick: u64) -> Tick {
        let last_of = |it: ChunkHeader| match it.is_paused {
            true => it.game_tick,
            false => it.game_tick.saturating_add(u64::from(it.frames) - 1),
        };
        match self.chunks.get(
            self.chunks
                .partition_point(|it| last_of(it.header) < game_tick),
        ) {
            Some(IndexEntry { header, .. }) => {
                (header.tick + game_tick.saturating_sub(header.game_tick)).min(header.end() - 1)
            }
            None => self.chunks.last().map_or(Tick(0), |it| it.header.end() - 1),
        }
    }
}
