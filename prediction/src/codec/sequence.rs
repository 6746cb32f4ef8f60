//! The delta between two sequences, in which items may have moved.

use std::any::{Any, TypeId};
use std::ops::{IndexMut, Range};

use super::data::{decode_full_with, encode_full_with};
use super::edit_script::{ItemSource, ScriptWriter, read_script};
use super::{Baselines, BitReader, BitWriter, Data, DecodeError, Options, decode_or_forecast};

/// This many equal items in a row show that two sequences are aligned again.
const MIN_MATCH_RUN: usize = 3;
/// A failed search reads both sequences to the end, so only a few are allowed.
const MAX_FAILED_SEARCHES: usize = 4;

pub(super) trait Sequence: IndexMut<usize, Output = Self::Item> + Sized {
    type Item: Data;

    fn count(&self) -> usize;

    /// The item at `index`, which is added if it is just past the end.
    fn slot(&mut self, index: usize) -> &mut Self::Item;
}

/// The baselines of the item at `at`, which was at `from`. Once items have moved, the same index
/// in the older baselines is some other item, and says nothing about this one.
#[inline]
pub(super) fn item_baselines<S: Sequence>(
    base: Baselines<'_, S>,
    at: usize,
    from: usize,
) -> Baselines<'_, S::Item> {
    let len = base.newest.count();
    if at == from && base.middle.count() == len && base.oldest.count() == len {
        base.map(|items| &items[from])
    } else {
        Baselines::single(&base.newest[from])
    }
}

enum Edit {
    Update(usize),
    Remove(usize),
    Insert(usize),
}

/// The shortest single edit after which `new[at..]` and `old[from..]` are aligned.
fn search<S: Sequence>(new: &S, old: &S, at: usize, from: usize) -> Option<Edit> {
    let (new_left, old_left) = (new.count() - at, old.count() - from);
    let aligned = |new_skip: usize, old_skip: usize, wanted: usize| {
        let run = wanted.min(MIN_MATCH_RUN);
        new_skip + run <= new_left
            && old_skip + run <= old_left
            && (0..run).all(|i| new[at + new_skip + i].same(&old[from + old_skip + i]))
    };
    (1..=new_left.max(old_left)).find_map(|count| {
        if aligned(
            count,
            count,
            new_left
                .min(old_left)
                .saturating_sub(count)
                .max(usize::from(new_left != old_left)),
        ) {
            Some(Edit::Update(count))
        } else if aligned(0, count, new_left) {
            Some(Edit::Remove(count))
        } else if aligned(count, 0, old_left) {
            Some(Edit::Insert(count))
        } else {
            None
        }
    })
}

fn is_bytes<S: Sequence>() -> bool {
    TypeId::of::<S::Item>() == TypeId::of::<u8>()
}

pub(super) fn encode_sequence<S: Sequence>(
    new: &S,
    base: Baselines<'_, S>,
    o: &Options,
    w: &mut BitWriter,
) -> bool {
    /// About what a script spends on announcing one insertion.
    const INSERT_BITS: usize = 48;
    let (start, len) = (w.len(), new.count());
    let changed = encode_edits(new, base, o, w);
    // Random bytes cost more to edit than to replace.
    if is_bytes::<S>() && len > 0 && w.len() - start > 8 * len + INSERT_BITS {
        w.truncate(start);
        let mut script = ScriptWriter::begin(len, base.newest.count(), w);
        script.insert(len, w);
        encode_new(new, 0..len, &mut None, o, w);
        return script.finish(w);
    }
    changed
}

/// Writes inserted items. Before a script's first new bytes, a bit says whether its bytes are `raw`.
fn encode_new<S: Sequence>(
    items: &S,
    new: Range<usize>,
    raw: &mut Option<bool>,
    o: &Options,
    w: &mut BitWriter,
) {
    let packed = |w: &mut BitWriter| {
        new.clone()
            .for_each(|at| encode_full_with(&items[at], o, w))
    };
    if is_bytes::<S>() && raw.is_none() {
        let start = w.len();
        w.bit(false);
        packed(w);
        if !*raw.insert(w.len() - start > 1 + 8 * new.len()) {
            return;
        }
        w.truncate(start);
        w.bit(true);
    }
    if *raw != Some(true) {
        return packed(w);
    }
    let bytes = new.filter_map(|at| (&items[at] as &dyn Any).downcast_ref::<u8>());
    bytes.for_each(|byte| w.bits((*byte).into(), 8));
}

fn encode_edits<S: Sequence>(
    new: &S,
    base: Baselines<'_, S>,
    o: &Options,
    w: &mut BitWriter,
) -> bool {
    let old = base.newest;
    let mut script = ScriptWriter::begin(new.count(), old.count(), w);
    let (mut at, mut from, mut failed_searches, mut raw) = (0, 0, 0, None);
    while at < new.count() {
        let edit = if from == old.count() {
            Edit::Insert(new.count() - at)
        } else if new[at].same(&old[from]) || failed_searches == MAX_FAILED_SEARCHES {
            Edit::Update(1)
        } else {
            search(new, old, at, from).unwrap_or_else(|| {
                failed_searches += 1;
                Edit::Update(1)
            })
        };
        match edit {
            Edit::Update(count) => {
                for _ in 0..count {
                    let (item, base) = (&new[at], item_baselines(base, at, from));
                    if item.same(base.newest) && item.same(base.middle) {
                        script.keep();
                    } else {
                        script.update(w, |w| item.encode(base, o, w));
                    }
                    (at, from) = (at + 1, from + 1);
                }
            }
            Edit::Remove(count) => {
                script.remove(count, w);
                from += count;
            }
            Edit::Insert(count) => {
                script.insert(count, w);
                encode_new(new, at..at + count, &mut raw, o, w);
                at += count;
            }
        }
    }
    script.finish(w)
}

/// Fills the first `len` slots, after `read_length`.
pub(super) fn decode_sequence<S: Sequence>(
    items: &mut S,
    len: usize,
    base: Baselines<'_, S>,
    o: &Options,
    r: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    let mut raw = None;
    read_script(len, base.newest.count(), r, |at, source, r| match source {
        ItemSource::Old { from, changed } => decode_or_forecast(
            items.slot(at),
            changed,
            item_baselines(base, at, from),
            o,
            r,
        ),
        ItemSource::New => {
            r.count_new_bytes(size_of::<S::Item>())?;
            if is_bytes::<S>() && raw.is_none() {
                raw = Some(r.bit()?);
            }
            let item = items.slot(at);
            match (item as &mut dyn Any).downcast_mut::<u8>() {
                Some(byte) if raw == Some(true) => r.bits(8).map(|bits| *byte = bits as u8),
                _ => decode_full_with(item, o, r),
            }
        }
    })
}
