//! Decodes any tick of a recording. It keeps an index and one chunk.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use super::chunk::{ChunkHeader, MAX_CHUNK_BYTES};
use super::frame::Frame;
use super::frame_coder::{FrameCoder, RowStep};
use super::index::ChunkIndex;
use super::range_coder::RangeReader;
use crate::error::FileError;
use crate::ids::Tick;
use crate::stored::{Catalog, FileKind, GameTypes, Transcoder, read_block};

pub(crate) trait RecordingSource: Read + Seek + Send {}

impl<S: Read + Seek + Send> RecordingSource for S {}

pub(crate) struct RecordingReader {
    /// The lock only makes it `Sync`.
    source: Mutex<Box<dyn RecordingSource>>,
    pub index: Arc<ChunkIndex>,
    coder: FrameCoder<RangeReader>,
    /// The chunk that is being read, and the next tick of it. None if no frame is decoded.
    place: Option<(usize, Tick)>,
}

impl RecordingReader {
    /// Checks every block, so that damage shows now and not in the middle of playback.
    pub fn open(
        mut source: Box<dyn RecordingSource>,
        types: &Arc<GameTypes>,
    ) -> Result<(Self, Transcoder), FileError> {
        let start = source.stream_position()?;
        FileKind::RECORDING.read_start(&mut source)?;
        let end = end_of_data(&mut source, start)?;
        let after_start = source.seek(SeekFrom::Start(start + FileKind::START_BYTES as u64))?;
        let catalog = Catalog::read(&mut (&mut source).take(end.saturating_sub(after_start)))?;
        let tick_rate = catalog.tick_rate;
        let transcoder = Transcoder::new(catalog, types)?;
        let reader = Self {
            index: Arc::new(ChunkIndex::read(&mut source, end, tick_rate)?),
            source: Mutex::new(source),
            coder: FrameCoder::new(RangeReader::new(), Arc::clone(&transcoder.file)),
            place: None,
        };
        Ok((reader, transcoder))
    }

    /// Decodes the frame of a tick that the recording has. That is quickest for the next one.
    pub fn decode(&mut self, tick: Tick) -> Result<&mut Frame, FileError> {
        let after = self
            .index
            .chunks
            .partition_point(|it| it.header.tick <= tick);
        let key = self.index.chunks[..after]
            .iter()
            .rposition(|it| it.header.has_key);
        let key = key.ok_or(FileError::Cut)?;
        let is_on_the_way =
            |it: &(usize, Tick)| self.index.chunks[key].header.tick <= it.1 && it.1 <= tick + 1;
        let (mut chunk, mut next) = match self.place.take().filter(is_on_the_way) {
            Some(place) => place,
            None => {
                self.begin_chunk(key)?;
                (key, self.index.chunks[key].header.tick)
            }
        };
        while next <= tick {
            if next == self.index.chunks[chunk].header.end() {
                chunk += 1;
                if !self.begin_chunk(chunk)? {
                    return Err(FileError::damaged("a key is not the tick before it"));
                }
            }
            self.decode_next()?;
            next = next + 1;
        }
        self.place = Some((chunk, next));
        Ok(&mut self.coder.frame)
    }

    /// Says whether it follows from the frame that was decoded last.
    fn begin_chunk(&mut self, chunk: usize) -> Result<bool, FileError> {
        let entry = self.index.chunks.get(chunk).ok_or(FileError::Cut)?;
        let source = self
            .source
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        source.seek(SeekFrom::Start(entry.offset))?;
        let reader = &mut self.coder.values.coder;
        read_block(source, ("a chunk", MAX_CHUNK_BYTES), &mut reader.bytes)?;
        reader.start_at(ChunkHeader::BYTES);
        Ok(!entry.header.has_key || self.coder.key()?)
    }

    fn decode_next(&mut self) -> Result<(), FileError> {
        self.coder.begin_frame();
        while self.coder.step(RowStep::Keep, Default::default(), &[])? {}
        Ok(self.coder.end_frame([&[]; 3])?)
    }
}

/// After a crash, a file system may have zeros in place of what was written last.
fn end_of_data(source: &mut impl RecordingSource, start: u64) -> io::Result<u64> {
    let (mut end, mut buffer) = (source.seek(SeekFrom::End(0))?, [0; 4096]);
    while end > start {
        let piece = &mut buffer[..(end - start).min(4096) as usize];
        end = source.seek(SeekFrom::Start(end - piece.len() as u64))?;
        source.read_exact(piece)?;
        if let Some(last) = piece.iter().rposition(|it| *it != 0) {
            return Ok(end + last as u64 + 1);
        }
    }
    Ok(start)
}
