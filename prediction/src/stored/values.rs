//! Whole values, each after the number of its layout.

use super::file_layouts::Fuel;
use super::game_types::GameTypes;
use super::transcode::Transcoder;
use super::type_map::TypeMap;
use crate::codec::{Data, Layouts, LoadError, MAX_LOADED_BYTES, StoreReader, StoreWriter, Stored};
use crate::error::FileError;

/// What a value counts for beside its own size: the row, box or list that it is loaded into.
const VALUE_OVERHEAD_BYTES: usize = 64;

pub(crate) struct ValueWriter {
    pub layouts: Layouts,
    pub out: StoreWriter,
}

impl ValueWriter {
    pub fn new(game: &GameTypes) -> Self {
        Self {
            layouts: game.layouts.clone(),
            out: StoreWriter::default(),
        }
    }

    #[inline]
    pub fn write<T: Stored>(&mut self, value: &T) {
        self.out.count(self.layouts.of::<T>().0 as usize);
        self.out.add_memory(size_of::<T>() + VALUE_OVERHEAD_BYTES);
        value.__store(&mut self.out);
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.out.count(count);
    }
}

/// Fails if a reader would refuse what has been written.
pub(crate) fn check_limits(written: &ValueWriter) -> Result<(), FileError> {
    match written.out.is_within_limits() {
        true => Ok(()),
        false => Err(LoadError::TooLarge.into()),
    }
}

pub(crate) struct ValueReader<'a> {
    transcoder: &'a mut Transcoder,
    bytes: StoreReader<'a>,
    fuel: Fuel,
}

impl<'a> ValueReader<'a> {
    pub fn new(transcoder: &'a mut Transcoder, bytes: &'a [u8]) -> Self {
        Self {
            transcoder,
            bytes: StoreReader::new(bytes),
            fuel: Fuel::for_bytes(bytes.len()),
        }
    }

    /// Goes on with other bytes, under the same limit on memory.
    pub fn continue_with(&mut self, bytes: &'a [u8]) {
        (self.bytes.rest, self.fuel) = (bytes, Fuel::for_bytes(bytes.len()));
    }

    pub fn memory_used(&self) -> usize {
        MAX_LOADED_BYTES - self.bytes.memory_left
    }

    pub fn types(&self) -> &TypeMap {
        &self.transcoder.types
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.rest.is_empty()
    }

    /// Of things that each take at least a byte.
    pub fn count(&mut self) -> Result<usize, FileError> {
        Ok(self.bytes.count(self.bytes.rest.len())?)
    }

    pub fn read<T: Data>(&mut self) -> Result<T, FileError> {
        let mut value = T::blank();
        self.read_into(&mut value).map(|()| value)
    }

    pub fn read_into<T: Stored>(&mut self, value: &mut T) -> Result<(), FileError> {
        self.bytes
            .add_memory(size_of::<T>() + VALUE_OVERHEAD_BYTES)?;
        let (layout, from) = (
            self.transcoder.layout_of::<T>(),
            (&mut self.bytes, &mut self.fuel),
        );
        self.transcoder.read(layout, from, &mut |r| value.__load(r))
    }

    pub fn skip(&mut self) -> Result<(), FileError> {
        let layouts = &self.transcoder.file;
        let id = layouts.read_id(&mut self.bytes)?;
        layouts.take(id, &mut self.bytes, &mut self.fuel)?;
        Ok(())
    }
}
