//! Rewrites the bytes of a file's value into those of the game's type.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::catalog::Catalog;
use super::field_plan::{FieldMove, Planner, RecordPlan};
use super::file_layouts::{FileLayouts, Fuel};
use super::game_types::{GameTypes, label};
use super::type_map::TypeMap;
use crate::codec::{
    Layout, LayoutId, Layouts, LoadError, MAX_LOADED_BYTES, MAX_STORED_DEPTH, Scalar, StoreReader,
    StoreWriter, Stored, write_count,
};
use crate::error::FileError;
use crate::ids::{IdentityId, ModuleId};

/// What one value may take once it is rewritten.
const MAX_REWRITTEN_BYTES: usize = 256 << 20;
/// The pairs of layouts that are remembered. A game has a few hundred.
const MAX_PLANS: usize = 1 << 12;

impl From<LoadError> for FileError {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Invalid => Self::damaged("its values do not fit their layouts"),
            LoadError::EqualKeys => Self::lost(
                "",
                "two entries of a map or a set have the same key: `convert` the field",
            ),
            LoadError::TooLarge => Self::too_large(format!(
                "its values take over {} MB, or nest over {MAX_STORED_DEPTH} boxes and collections",
                MAX_LOADED_BYTES >> 20
            )),
        }
    }
}

/// The same error, seen from what holds the field or type `name`.
fn within(mut error: FileError, name: &str) -> FileError {
    if let FileError::DataLost { what, .. } = &mut error {
        let dot = if what.is_empty() { "" } else { "." };
        *what = format!("{name}{dot}{what}");
    }
    error
}

type Plans = BTreeMap<(LayoutId, usize, LayoutId), Arc<RecordPlan>>;

/// One file, as one game reads it.
pub(crate) struct Transcoder {
    pub file: Arc<FileLayouts>,
    pub types: TypeMap,
    game: Layouts,
    game_types: Arc<GameTypes>,
    /// Whether the bytes of a file's layout can be loaded as they are.
    is_direct: BTreeMap<(LayoutId, LayoutId), bool>,
    plans: Plans,
    rewritten: Vec<u8>,
}

impl Transcoder {
    pub fn new(catalog: Catalog, game_types: &Arc<GameTypes>) -> Result<Self, FileError> {
        if catalog.game != game_types.game {
            let (file, game) = (catalog.game, game_types.game.clone());
            return Err(FileError::OtherGame { file, game });
        }
        Ok(Self {
            file: Arc::new(FileLayouts::new(catalog.layouts)),
            types: TypeMap::new(catalog.types, game_types),
            game: game_types.with_old_layouts.clone(),
            game_types: Arc::clone(game_types),
            is_direct: BTreeMap::new(),
            plans: Plans::new(),
            rewritten: Vec::new(),
        })
    }

    fn planner(&self) -> Planner<'_> {
        Planner {
            file: &self.file,
            game: &self.game,
            types: &self.game_types,
        }
    }

    /// Whether no value of the file's registered types can be lost.
    pub fn takes_all(&self) -> bool {
        let layouts = self.types.layouts(&self.game_types);
        layouts.is_some_and(|it| self.planner().takes_all(it))
    }

    pub(super) fn layout_of<T: Stored>(&mut self) -> LayoutId {
        self.game.of::<T>()
    }

    /// Reads a value after the number of its layout, and hands it to `load` in the layout `new`.
    pub(super) fn read(
        &mut self,
        new: LayoutId,
        (r, fuel): (&mut StoreReader<'_>, &mut Fuel),
        load: &mut dyn FnMut(&mut StoreReader<'_>) -> Result<(), LoadError>,
    ) -> Result<(), FileError> {
        let old = self.file.read_id(r)?;
        let result = match self.is_direct(old, new) {
            true => load(r).map_err(FileError::from),
            false => self.rewrite(old, new, r, fuel).and_then(|()| {
                let mut rewritten = StoreReader::new(&self.rewritten);
                rewritten.memory_left = r.memory_left;
                load(&mut rewritten)?;
                r.memory_left = rewritten.memory_left;
                Ok(())
            }),
        };
        result.map_err(|error| within(error, self.game.get(new).name()))
    }

    fn is_direct(&mut self, old: LayoutId, new: LayoutId) -> bool {
        if let Some(known) = self.is_direct.get(&(old, new)) {
            return *known;
        }
        let is_direct = self.types.keeps_ids() && self.planner().is_same(old, new);
        if self.is_direct.len() < MAX_PLANS {
            self.is_direct.insert((old, new), is_direct);
        }
        is_direct
    }

    fn rewrite(
        &mut self,
        old: LayoutId,
        new: LayoutId,
        r: &mut StoreReader<'_>,
        fuel: &mut Fuel,
    ) -> Result<(), FileError> {
        self.rewritten.clear();
        let mut rewriter = Rewriter {
            layouts: Planner {
                file: &self.file,
                game: &self.game,
                types: &self.game_types,
            },
            types: &self.types,
            plans: &mut self.plans,
            r,
            fuel,
            out: &mut self.rewritten,
        };
        rewriter.value_or_blank(old, new)
    }
}

struct Rewriter<'a, 'r> {
    layouts: Planner<'a>,
    types: &'a TypeMap,
    plans: &'a mut Plans,
    r: &'a mut StoreReader<'r>,
    fuel: &'a mut Fuel,
    out: &'a mut Vec<u8>,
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
    fn value_or_blank(&mut self, old: LayoutId, new: LayoutId) -> Result<(), FileError> {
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
            (Layout::Struct(_), Layout::Struct(_)) => is_kept = self.record((old_id, 0), new_id)?,
            (Layout::Enum { variants, .. }, Layout::Enum { .. }) => {
                let variant = self.r.count(variants.len())?;
                is_kept = self.record((old_id, variant), new_id)?;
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
                    kept += usize::from(self.value(item, new)?);
                }
                write_count(kept, &mut count);
                self.out.splice(start..start, count);
            }
            _ => return Err(misfit(old, new)),
        }
        Ok(())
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

    fn record(&mut self, old: (LayoutId, usize), new_id: LayoutId) -> Result<bool, FileError> {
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
                // A tuple, such as a map's entry, goes with any of its parts.
                FieldMove::To(to) if new.name.is_empty() => {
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
