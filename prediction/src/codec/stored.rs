//! Values as saves and recordings hold them: whole bytes, unrounded, and apart from the wire.

use std::any::TypeId;

use super::layout::{Layout, LayoutId, Layouts, Precision, Record};

/// Boxes and collections inside one another: what the wire allows, and the library's own around it.
pub(crate) const MAX_STORED_DEPTH: usize = 72;
/// What the values of a save, or of one tick of a recording, may take once they are loaded.
pub(crate) const MAX_LOADED_BYTES: usize = 512 << 20;

/// A `Predicted` bound brings these methods into scope, so they leave the plain names to games.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be predicted",
    note = "write `#[predicted]` above a state, or `#[derive(Predicted)]` above plain data"
)]
pub trait Stored: Sized + 'static {
    fn __layout(precision: Precision, out: &mut Layouts) -> LayoutId;

    fn __store(&self, w: &mut StoreWriter);

    /// Leaves derived fields as they are. After an error the content is arbitrary.
    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError>;
}

impl Layouts {
    /// The layout of a whole value.
    #[inline]
    pub(crate) fn of<T: Stored>(&mut self) -> LayoutId {
        self.find(TypeId::of::<T>()).unwrap_or_else(|| {
            let id = T::__layout(Precision::Exact, self);
            self.remember(TypeId::of::<T>(), id);
            id
        })
    }
}

impl Layout {
    pub fn enumeration<T: Stored>(name: &str, blank: &T, variants: &[Record]) -> Self {
        let mut stored = StoreWriter::default();
        blank.__store(&mut stored);
        let blank = StoreReader::new(&stored.bytes).count(variants.len());
        Self::Enum {
            name: name.into(),
            variants: variants.to_vec(),
            blank: blank.unwrap_or_default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// The bytes are no value of the type.
    Invalid,
    /// A map or a set would lose an entry.
    EqualKeys,
    TooLarge,
}

#[derive(Default)]
pub struct StoreWriter {
    pub(crate) bytes: Vec<u8>,
    depth: usize,
    /// What a reader will count.
    memory: usize,
}

impl StoreWriter {
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.memory = 0;
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// A length or an index.
    #[inline]
    pub fn count(&mut self, count: usize) {
        write_count(count, &mut self.bytes);
    }

    #[inline]
    pub(crate) fn add_memory(&mut self, bytes: usize) {
        self.memory = self.memory.saturating_add(bytes);
    }

    /// Writes the contents of a box or a collection of `len` items.
    #[inline]
    pub(super) fn nested<Item>(&mut self, len: usize, store: impl FnOnce(&mut Self)) {
        self.add_memory(memory_of::<Item>(len));
        if self.depth == MAX_STORED_DEPTH {
            return self.add_memory(usize::MAX);
        }
        self.depth += 1;
        store(self);
        self.depth -= 1;
    }

    /// Whether a reader will take what has been written.
    pub(crate) fn is_within_limits(&self) -> bool {
        self.memory <= MAX_LOADED_BYTES
    }
}

#[inline]
fn memory_of<Item>(len: usize) -> usize {
    len.saturating_mul(size_of::<Item>().max(1))
}

/// Seven bits to a byte, lowest first. The eighth says that more follow.
#[inline]
pub(crate) fn write_count(mut count: usize, out: &mut Vec<u8>) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}

#[derive(Clone)]
pub struct StoreReader<'a> {
    pub(crate) rest: &'a [u8],
    depth: usize,
    pub(crate) memory_left: usize,
}

impl<'a> StoreReader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            depth: 0,
            memory_left: MAX_LOADED_BYTES,
        }
    }

    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> Result<&'a [u8], LoadError> {
        self.rest.split_off(..len).ok_or(LoadError::Invalid)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], LoadError> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(LoadError::Invalid)?;
        self.rest = rest;
        Ok(*first)
    }

    /// A length or an index, which must be below `end`.
    #[inline]
    pub fn count(&mut self, end: usize) -> Result<usize, LoadError> {
        let mut count = 0_u64;
        for shift in (0..35).step_by(7) {
            let [byte] = self.array()?;
            count |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                let count = usize::try_from(count).ok().filter(|it| *it < end);
                return count.ok_or(LoadError::Invalid);
            }
        }
        Err(LoadError::Invalid)
    }

    #[inline]
    pub(crate) fn length(&mut self) -> Result<usize, LoadError> {
        self.count(usize::MAX)
    }

    #[inline]
    pub(crate) fn add_memory(&mut self, bytes: usize) -> Result<(), LoadError> {
        self.memory_left = (self.memory_left.checked_sub(bytes)).ok_or(LoadError::TooLarge)?;
        Ok(())
    }

    /// Reads the contents of a box or a collection of `len` items.
    #[inline]
    pub(super) fn nested<Item>(
        &mut self,
        len: usize,
        load: impl FnOnce(&mut Self) -> Result<(), LoadError>,
    ) -> Result<(), LoadError> {
        self.add_memory(memory_of::<Item>(len))?;
        if self.depth == MAX_STORED_DEPTH {
            return Err(LoadError::TooLarge);
        }
        self.depth += 1;
        let result = load(self);
        self.depth -= 1;
        result
    }
}
