//! Finds the end of a value by its layout alone. A file's layouts may be anything, so every walk over
//! them has a limit on its depth and on its steps.

use crate::codec::{Layout, LayoutId, Layouts, LoadError, Record, StoreReader};

/// Layouts inside one another: several for each box or collection that a value may nest.
const MAX_WALK_DEPTH: u32 = 512;

/// What is left of a walk's limits.
pub(crate) struct Fuel {
    steps: u64,
    depth: u32,
}

impl Fuel {
    /// Values that take no bytes take steps too.
    pub fn for_bytes(bytes: usize) -> Self {
        let steps = (1 << 22) + 256 * bytes as u64;
        Self { steps, depth: 0 }
    }

    #[inline]
    pub fn step(&mut self) -> Result<(), LoadError> {
        self.steps = self.steps.checked_sub(1).ok_or(LoadError::TooLarge)?;
        Ok(())
    }

    /// Takes a step into a value. An error ends the whole walk, so only success needs `leave`.
    #[inline]
    pub fn enter(&mut self) -> Result<(), LoadError> {
        self.depth += 1;
        match self.depth > MAX_WALK_DEPTH {
            true => Err(LoadError::TooLarge),
            false => self.step(),
        }
    }

    #[inline]
    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}

pub(crate) struct FileLayouts {
    layouts: Layouts,
    /// The bytes of each, if all of its values take as many.
    sizes: Vec<Option<usize>>,
}

impl FileLayouts {
    pub fn new(layouts: Layouts) -> Self {
        let mut known = vec![None; layouts.all.len()];
        let ids = (0..layouts.all.len() as u32).map(LayoutId);
        let sizes = ids.map(|id| fixed_size(&layouts, id, &mut known, 0));
        let sizes = sizes.collect();
        Self { layouts, sizes }
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    #[inline]
    pub fn get(&self, id: LayoutId) -> &Layout {
        self.layouts.get(id)
    }

    #[inline]
    pub fn size(&self, id: LayoutId) -> Option<usize> {
        self.sizes[id.0 as usize]
    }

    /// Reads the number that precedes a whole value.
    #[inline]
    pub fn read_id(&self, r: &mut StoreReader<'_>) -> Result<LayoutId, LoadError> {
        r.count(self.count()).map(|it| LayoutId(it as u32))
    }

    /// Passes over a value, and gives its bytes.
    #[inline]
    pub fn take<'a>(
        &self,
        id: LayoutId,
        r: &mut StoreReader<'a>,
        fuel: &mut Fuel,
    ) -> Result<&'a [u8], LoadError> {
        if let Some(size) = self.size(id) {
            fuel.step()?;
            return r.take(size);
        }
        let start = r.rest;
        fuel.enter()?;
        self.skip_parts(id, r, fuel)?;
        fuel.leave();
        Ok(&start[..start.len() - r.rest.len()])
    }

    fn skip_parts(
        &self,
        id: LayoutId,
        r: &mut StoreReader<'_>,
        fuel: &mut Fuel,
    ) -> Result<(), LoadError> {
        let (item, len) = match self.get(id) {
            Layout::Scalar(_) | Layout::Float(..) | Layout::Rotation(..) => return Ok(()),
            Layout::Text => return r.length().and_then(|len| r.take(len)).map(drop),
            Layout::Option(item) => (*item, r.count(2)?),
            Layout::List(item) => (*item, r.length()?),
            Layout::Array(item, len) => (*item, *len),
            Layout::Struct(record) => return self.skip_fields(record, r, fuel),
            Layout::Enum { variants, .. } => {
                return self.skip_fields(&variants[r.count(variants.len())?], r, fuel);
            }
        };
        match self.size(item) {
            Some(size) => r.take(size.saturating_mul(len)).map(drop),
            None => (0..len).try_for_each(|_| self.take(item, r, fuel).map(drop)),
        }
    }

    pub fn skip_fields(
        &self,
        record: &Record,
        r: &mut StoreReader<'_>,
        fuel: &mut Fuel,
    ) -> Result<(), LoadError> {
        (record.fields.iter()).try_for_each(|it| self.take(it.1, r, fuel).map(drop))
    }
}

fn fixed_size(
    layouts: &Layouts,
    id: LayoutId,
    known: &mut [Option<Option<usize>>],
    depth: u32,
) -> Option<usize> {
    if let Some(size) = known[id.0 as usize] {
        return size;
    }
    // This stands for one that holds itself, or lies too deep.
    known[id.0 as usize] = Some(None);
    let deeper = Some(depth + 1).filter(|it| *it < MAX_WALK_DEPTH)?;
    let mut size_of = |part| fixed_size(layouts, part, known, deeper);
    let size = match layouts.get(id) {
        Layout::Scalar(scalar) => scalar.bytes(),
        Layout::Float(bytes, _) => usize::from(*bytes),
        Layout::Rotation(bytes, _) => 4 * usize::from(*bytes),
        Layout::Array(item, len) => size_of(*item)?.checked_mul(*len)?,
        Layout::Struct(record) => {
            (record.fields.iter()).try_fold(0_usize, |sum, it| sum.checked_add(size_of(it.1)?))?
        }
        _ => return None,
    };
    known[id.0 as usize] = Some(Some(size));
    Some(size)
}
