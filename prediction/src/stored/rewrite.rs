//! Rewrites the bytes of a file's value into those of the game's type.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::field_plan::{FieldMove, Planner, RecordPlan};
use super::file_layouts::Fuel;
use super::game_types::label;
use super::type_map::TypeMap;
use crate::codec::{Layout, LayoutId, LoadError, Scalar, StoreReader, StoreWriter, write_count};
use crate::error::FileError;
use crate::ids::{IdentityId, ModuleId};

/// What one value may take once it is rewritten.
const MAX_REWRITTEN_BYTES: usize = 256 << 20;
/// The pairs of layouts that are remembered. A game has a few hundred.
pub(super) const MAX_PLANS: usize = 1 << 12;

/// The same error, seen from what holds the field or type `name`.
pub(super) fn within(mut error: FileError, name: &str) -> FileError {
    if let FileError::DataLost { what, .. } = &mut error {
        let dot = if what.is_empty() { "" } else { "." };
        *what = format!("{name}{dot}{what}");
    }
    error
}

pub(super) type Plans = BTreeMap<(LayoutId, usize, LayoutId), Arc<RecordPlan>>;

pub(super) struct Rewriter<'a, 'r> {
    pub layouts: Planner<'a>,
    pub types: &'a TypeMap,
    pub plans: &'a mut Plans,
    pub r: &'a mut StoreReader<'r>,
    pub fuel: &'a mut Fuel,
    pub out: &'a mut Vec<u8>,
}

#[cold]
fn misfit(old: &Layout, new: &Layout) -> FileError {
    let (old, new) = (old.name().escape_debug(), new.name());
    let problem = format!(
        "the file's `{old}` does not fit the game's `{new}`: `convert` it in a `Migration`"
    );
    FileError::lost("", problem)
}

#[cold]
fn unplaced(name: &str, owner: &Layout) -> FileError {
    let problem = format!(
        "the game's `{}` has no place for it: `rename`, `convert` or `drop` it in a `Migration`",
        owner.name()
    );
    FileError::lost(name, problem)
}

impl Rewriter<'_, '_> {
    pub fn value_or_blank(&mut self, old: LayoutId, new: LayoutId) -> Result<(), FileError> {
        if !self.value(old, new)? {
            self.blank(new);
        }
        Ok(())
    }

    /// False, with nothing written, if the value is of a dropped variant.
    fn value(&mut self, old_id: LayoutId, new_id: LayoutId) -> Result<bool, FileError> {
        self.fuel.enter()?;
        if self.out.len() > MAX_REWRITTEN_BYTES {
            return Err(LoadError::TooLarge.into());
        }
        let (old, new) = (self.layouts.file.get(old_id), self.layouts.game.get(new_id));
        let mut is_kept = true;
        match (old, new) {
            (Layout::Struct(_), Layout::Struct(_)) => {
                is_kept = self.record((old_id, 0), new_id, false)?
            }
            (Layout::Enum { variants, .. }, Layout::Enum { .. }) => {
                let variant = self.r.count(variants.len())?;
                is_kept = self.record((old_id, variant), new_id, false)?;
            }
            (Layout::Option(old), Layout::Option(new)) => match self.r.count(2)? {
                0 => self.out.push(0),
                _ => self.some(*old, *new)?,
            },
            (_, Layout::Option(new)) => self.some(old_id, *new)?,
            (Layout::Option(old), _) if self.r.count(2)? == 1 => {
                is_kept = self.value(*old, new_id)?
            }
            (Layout::List(_) | Layout::Array(..), _) => self.items(old, new)?,
            _ => self.leaf(old, new)?,
        }
        self.fuel.leave();
        Ok(is_kept)
    }

    fn some(&mut self, old: LayoutId, new: LayoutId) -> Result<(), FileError> {
        let flag = self.out.len();
        self.out.push(0);
        self.out[flag] = self.value(old, new)?.into();
        Ok(())
    }

    fn items(&mut self, old: &Layout, new: &Layout) -> Result<(), FileError> {
        let (item, len) = match *old {
            Layout::Array(item, len) => (item, len),
            Layout::List(item) => (item, self.r.length()?),
            _ => return Err(misfit(old, new)),
        };
        match *new {
            Layout::Array(new, room) if len <= room => {
                (0..len).try_for_each(|_| self.value_or_blank(item, new))?;
                (len..room).for_each(|_| self.blank(new));
            }
            Layout::List(new) => {
                let (start, mut kept, mut count) = (self.out.len(), 0, Vec::new());
                for _ in 0..len {
                    kept += usize::from(self.list_item(item, new)?);
                }
                write_count(kept, &mut count);
                self.out.splice(start..start, count);
            }
            _ => return Err(misfit(old, new)),
        }
        Ok(())
    }

    /// A tuple in a list, as a map has them, is an entry.
    fn list_item(&mut self, old: LayoutId, new: LayoutId) -> Result<bool, FileError> {
        match (self.layouts.file.get(old), self.layouts.game.get(new)) {
            (Layout::Struct(_), Layout::Struct(tuple)) if tuple.name.is_empty() => {
                self.fuel.step()?;
                self.record((old, 0), new, true)
            }
            _ => self.value(old, new),
        }
    }

    fn leaf(&mut self, old: &Layout, new: &Layout) -> Result<(), FileError> {
        let fits = match (old, new) {
            (Layout::Scalar(old), Layout::Scalar(new)) => self.scalar(*old, *new)?,
            (Layout::Float(old, _), Layout::Float(new, _)) => self.floats(1, *old, *new)?,
            (Layout::Rotation(old, _), Layout::Rotation(new, _)) => self.floats(4, *old, *new)?,
            (Layout::Text, Layout::Text) => {
                let len = self.r.length()?;
                write_count(len, self.out);
                self.out.extend(self.r.take(len)?);
                true
            }
            _ => false,
        };
        fits.then_some(()).ok_or_else(|| misfit(old, new))
    }

    /// Says whether the value fits.
    fn scalar(&mut self, old: Scalar, new: Scalar) -> Result<bool, LoadError> {
        match (old, new) {
            (Scalar::IdentityId, Scalar::IdentityId) => {
                let id = IdentityId(u64::from_le_bytes(self.r.array()?));
                self.out.extend(self.types.identity(id).0.to_le_bytes());
            }
            (Scalar::ModuleId, Scalar::ModuleId) => {
                let id = ModuleId(u64::from_le_bytes(self.r.array()?));
                self.out.extend(self.types.module(id).0.to_le_bytes());
            }
            _ if old == new => self.out.extend(self.r.take(old.bytes())?),
            _ => {
                let (Some(was_signed), Some(is_signed)) = (old.is_signed(), new.is_signed()) else {
                    return Ok(false);
                };
                let value = widened(self.r.take(old.bytes())?, was_signed);
                self.out.extend(&value[..new.bytes()]);
                return Ok(widened(&value[..new.bytes()], is_signed) == value);
            }
        }
        Ok(true)
    }

    /// Says whether the values fit.
    fn floats(&mut self, count: usize, old: u8, new: u8) -> Result<bool, LoadError> {
        if old == new {
            self.out.extend(self.r.take(count * usize::from(old))?);
            return Ok(true);
        }
        for _ in 0..count {
            if old < new {
                let value = f32::from_le_bytes(self.r.array()?);
                self.out.extend(f64::from(value).to_le_bytes());
            } else {
                let value = f64::from_le_bytes(self.r.array()?);
                if f64::from(value as f32) != value && !value.is_nan() {
                    return Ok(false);
                }
                self.out.extend((value as f32).to_le_bytes());
            }
        }
        Ok(true)
    }

    fn plan(&mut self, old: (LayoutId, usize), new: LayoutId) -> Arc<RecordPlan> {
        if self.plans.len() == MAX_PLANS {
            self.plans.clear();
        }
        let entry = self.plans.entry((old.0, old.1, new));
        Arc::clone(entry.or_insert_with(|| Arc::new(self.layouts.plan(old, new))))
    }

    /// An entry goes with any of its parts.
    fn record(
        &mut self,
        old: (LayoutId, usize),
        new_id: LayoutId,
        is_entry: bool,
    ) -> Result<bool, FileError> {
        let Planner { file, game, types } = self.layouts;
        let (plan, owner) = (self.plan(old, new_id), game.get(new_id));
        let (old, start) = (&file.get(old.0).records()[old.1], self.out.len());
        let (index, moves, added) = match &*plan {
            RecordPlan::Kept {
                index,
                moves,
                added,
            } => (*index, moves, added),
            RecordPlan::Dropped => {
                file.skip_fields(old, self.r, self.fuel)?;
                return Ok(false);
            }
            RecordPlan::Lost(name) => return Err(unplaced(name, owner)),
            RecordPlan::Unclear(name) => {
                let problem = "its type in the file is neither the game's nor one that `convert` takes, and could \
                    be older or newer than that: `convert` that type too";
                return Err(FileError::lost(name, problem));
            }
        };
        if matches!(owner, Layout::Enum { .. }) {
            write_count(index, self.out);
        }
        let (new, first) = (&owner.records()[index], self.out.len());
        let mut spans: SmallVec<[Range<usize>; 4]> = smallvec![0..0; new.fields.len()];
        let mut is_kept = true;
        for ((name, layout), field_move) in old.fields.iter().zip(moves) {
            let from = self.out.len();
            let (to, result) = match *field_move {
                FieldMove::Skip => {
                    file.take(*layout, self.r, self.fuel)?;
                    continue;
                }
                FieldMove::To(to) if is_entry => {
                    let part = self.value(*layout, new.fields[to].1);
                    (to, part.map(|it| is_kept &= it))
                }
                FieldMove::To(to) => (to, self.value_or_blank(*layout, new.fields[to].1)),
                FieldMove::Convert(to, rule) => (to, self.convert(*layout, new_id, rule)),
            };
            result.map_err(|error| within(error, &label(owner, new, name)))?;
            spans[to] = from..self.out.len();
        }
        for &(to, addition) in added {
            let from = self.out.len();
            match addition {
                Some(it) => (self.out).extend(&types.migrations[&new_id].rules.additions[it].value),
                None => self.blank(new.fields[to].1),
            }
            spans[to] = from..self.out.len();
        }
        if !is_kept {
            self.out.truncate(start);
        } else if !spans.is_sorted_by_key(|it| it.start) {
            let end = self.out.len();
            (spans.into_iter()).for_each(|it| self.out.extend_from_within(it));
            self.out.drain(first..end);
        }
        Ok(is_kept)
    }

    fn convert(&mut self, old: LayoutId, owner: LayoutId, rule: usize) -> Result<(), FileError> {
        let (migration, start) = (&self.layouts.types.migrations[&owner], self.out.len());
        self.value_or_blank(old, migration.old_layouts[rule])?;
        let (convert, mut new) = (
            &migration.rules.conversions[rule].convert,
            StoreWriter::default(),
        );
        convert(&mut StoreReader::new(&self.out[start..]), &mut new)?;
        self.out.truncate(start);
        self.out.extend(new.bytes);
        Ok(())
    }

    /// Writes the blank value of one of the game's layouts.
    fn blank(&mut self, id: LayoutId) {
        let mut zeros = |count: usize| self.out.resize(self.out.len() + count, 0);
        match self.layouts.game.get(id) {
            Layout::Scalar(scalar) => zeros(scalar.bytes()),
            Layout::Float(bytes, _) => zeros(usize::from(*bytes)),
            Layout::Rotation(4, _) => self
                .out
                .extend([0_f32, 0., 0., 1.].map(f32::to_le_bytes).concat()),
            Layout::Rotation(..) => self
                .out
                .extend([0_f64, 0., 0., 1.].map(f64::to_le_bytes).concat()),
            Layout::Text | Layout::Option(_) | Layout::List(_) => zeros(1),
            Layout::Array(item, len) => (0..*len).for_each(|_| self.blank(*item)),
            Layout::Struct(record) => record.fields.iter().for_each(|it| self.blank(it.1)),
            Layout::Enum {
                variants, blank, ..
            } => {
                write_count(*blank, self.out);
                (variants[*blank].fields.iter()).for_each(|it| self.blank(it.1));
            }
        }
    }
}

/// An integer with one byte more than the widest, so that no two values of any types look alike.
fn widened(bytes: &[u8], is_signed: bool) -> [u8; 17] {
    let is_negative = is_signed && bytes.last().is_some_and(|it| *it >= 0x80);
    let mut wide = [if is_negative { 0xff } else { 0 }; 17];
    wide[..bytes.len()].copy_from_slice(bytes);
    wide
}
