//! Where each field and variant of a file's struct or enum goes in the game's.

use std::collections::BTreeSet;

use super::file_layouts::FileLayouts;
use super::game_types::{CheckedMigration, GameTypes, is_same_outline, is_same_shape, label};
use super::likeness::{Likeness, likeness};
use crate::codec::{Layout, LayoutId, Layouts, Record};

#[derive(Clone, Copy)]
pub(super) enum FieldMove {
    To(usize),
    /// The same through one of the migration's conversions.
    Convert(usize, usize),
    Skip,
}

pub(super) enum RecordPlan {
    Kept {
        /// Which of the game's variants it is.
        index: usize,
        /// One for each of the file's fields.
        moves: Vec<FieldMove>,
        /// The game's fields that the file lacks, each with the migration's addition for it.
        added: Vec<(usize, Option<usize>)>,
    },
    Dropped,
    /// The name of the field or variant that has no place.
    Lost(String),
    /// The name of a field with an [`UnclearAge`].
    Unclear(String),
}

/// A field could be from before its conversion, or from after it.
struct UnclearAge;

/// A file's layouts beside a game's.
#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub file: &'a FileLayouts,
    pub game: &'a Layouts,
    pub types: &'a GameTypes,
}

impl Planner<'_> {
    /// For one variant of an enum, or for variant 0 of a struct.
    pub fn plan(self, (old, variant): (LayoutId, usize), new: LayoutId) -> RecordPlan {
        let (old, migration) = (self.file.get(old), self.types.migrations.get(&new));
        let (record, new) = (&old.records()[variant], self.game.get(new));
        if matches!(new, Layout::Struct(_)) {
            return self.plan_fields(record, (new, 0), migration);
        }
        let rules = migration.map(|it| &it.rules);
        let position = |all: &Layout, name| all.records().iter().position(|it| it.name == name);
        let mut renames = rules.into_iter().flat_map(|it| &it.renames);
        let renamed = renames.find(|it| it.0 == record.name && position(old, &*it.1).is_none());
        match position(new, renamed.map_or(&record.name, |it| &it.1)) {
            Some(index) => self.plan_fields(record, (new, index), migration),
            None if rules.is_some_and(|it| it.drops.contains(&record.name)) => RecordPlan::Dropped,
            None => RecordPlan::Lost(record.name.clone()),
        }
    }

    fn plan_fields(
        self,
        old: &Record,
        (owner, index): (&Layout, usize),
        migration: Option<&CheckedMigration>,
    ) -> RecordPlan {
        let new = &owner.records()[index];
        let labels: Vec<_> = (new.fields.iter().map(|it| label(owner, new, &it.0))).collect();
        let in_file: Vec<_> = (new.fields.iter().map(|it| old.position(&it.0).is_some())).collect();
        let target = |label: &String| labels.iter().position(|it| it == label);
        // A rule for another name is only for files from before that name.
        let absent_target = |label: &String| target(label).filter(|it| !in_file[*it]);
        let (mut moves, mut filled) = (Vec::new(), vec![false; labels.len()]);
        for (name, layout) in &old.fields {
            let from = label(owner, new, name);
            let own = target(&from).map(|it| (it, new.fields[it].1));
            let by_rule = migration.map_or(Ok(None), |it| {
                self.choose_rule(it, (&from, *layout), own, absent_target)
            });
            let Ok(by_rule) = by_rule else {
                return RecordPlan::Unclear(from);
            };
            let is_spare = migration.is_some_and(|it| it.rules.drops.contains(&from))
                || new.derived.contains(&name.as_str())
                || self.file.size(*layout) == Some(0);
            moves.push(match by_rule.or(target(&from).map(FieldMove::To)) {
                Some(it @ (FieldMove::To(to) | FieldMove::Convert(to, _))) if !filled[to] => {
                    filled[to] = true;
                    it
                }
                _ if is_spare => FieldMove::Skip,
                _ => return RecordPlan::Lost(from),
            });
        }
        let addition = |label: &String| {
            let mut additions = migration?.rules.additions.iter();
            additions.rposition(|it| it.field == *label)
        };
        let added = labels.iter().enumerate().filter(|it| !filled[it.0]);
        RecordPlan::Kept {
            index,
            moves,
            added: added.map(|(to, label)| (to, addition(label))).collect(),
        }
    }

    pub fn is_same(self, old: LayoutId, new: LayoutId) -> bool {
        is_same_shape((|it| self.file.get(it), old), (self.game, new))
    }

    /// The rule for a file's field, if any. `own` is the game's field of that name, and its layout.
    fn choose_rule(
        self,
        migration: &CheckedMigration,
        (from, layout): (&String, LayoutId),
        own: Option<(usize, LayoutId)>,
        absent_target: impl Fn(&String) -> Option<usize>,
    ) -> Result<Option<FieldMove>, UnclearAge> {
        let is_current = |it: LayoutId| (it.0 as usize) < self.types.layouts.all.len();
        let own = own.filter(|it| !self.is_same(layout, it.1));
        let conversions = migration
            .rules
            .conversions
            .iter()
            .zip(&migration.old_layouts);
        let conversions = conversions.enumerate().filter(|it| it.1.0.from == *from);
        let conversions = conversions.filter_map(|(rule, (conversion, taken))| {
            let likeness = likeness((self.file, layout), (self.game, *taken), is_current);
            let to = match conversion.to == *from {
                true => own.filter(|_| likeness != Likeness::Other)?.0,
                false => absent_target(&conversion.to)?,
            };
            Some((likeness, FieldMove::Convert(to, rule)))
        });
        let mut renames = migration.rules.renames.iter().filter(|it| it.0 == *from);
        let renamed = renames.find_map(|it| absent_target(&it.1));
        let renamed = renamed.map(|to| (Likeness::Close, FieldMove::To(to)));
        let best = renamed.into_iter().chain(conversions).min_by_key(|it| it.0);
        if let (Some((Likeness::Close, FieldMove::Convert(to, _))), Some((index, new))) =
            (best, own)
            && to == index
            && likeness((self.file, layout), (self.game, new), |it| {
                it != new && is_current(it)
            }) != Likeness::Other
        {
            return Err(UnclearAge);
        }
        Ok(best.map(|it| it.1))
    }

    /// Whether every value of a file's layout has a place in the game's.
    pub fn takes_all(self, mut waiting: Vec<(LayoutId, LayoutId)>) -> bool {
        const MAX_PAIRS: usize = 1 << 16;
        let mut seen = BTreeSet::new();
        while let Some(pair @ (old_id, new_id)) = waiting.pop() {
            if !seen.insert(pair) {
                continue;
            }
            match (self.file.get(old_id), self.game.get(new_id)) {
                _ if seen.len() > MAX_PAIRS => return false,
                (old @ Layout::Struct(_), new @ Layout::Struct(_))
                | (old @ Layout::Enum { .. }, new @ Layout::Enum { .. }) => {
                    for (variant, record) in old.records().iter().enumerate() {
                        let (index, moves) = match self.plan((old_id, variant), new_id) {
                            RecordPlan::Kept { index, moves, .. } => (index, moves),
                            RecordPlan::Dropped => continue,
                            RecordPlan::Lost(_) | RecordPlan::Unclear(_) => return false,
                        };
                        let fields = record.fields.iter().zip(moves);
                        waiting.extend(fields.filter_map(|(field, it)| match it {
                            FieldMove::To(to) => Some((field.1, new.records()[index].fields[to].1)),
                            FieldMove::Convert(_, rule) => {
                                Some((field.1, self.types.migrations[&new_id].old_layouts[rule]))
                            }
                            FieldMove::Skip => None,
                        }));
                    }
                }
                (old, new) if is_same_outline(old, new) => {
                    waiting.extend(old.parts().zip(new.parts()));
                }
                _ => return false,
            }
        }
        true
    }
}
