//! Where each field and variant of a file's struct or enum goes in the game's.

use std::collections::BTreeSet;

use super::file_layouts::FileLayouts;
use super::game_types::{CheckedMigration, GameTypes, is_same_outline, is_same_shape, label};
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
}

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
            let by_rule = migration.and_then(|migration| {
                let (rules, takes) = (&migration.rules, &migration.old_layouts);
                let conversions = rules.conversions.iter().enumerate();
                let fitting = conversions.filter(|it| it.1.from == from);
                let fitting = fitting.filter_map(|(rule, conversion)| {
                    let resembles = self.resembles(*layout, takes[rule]);
                    let to = match conversion.to == from {
                        true => target(&from)
                            .filter(|to| resembles && !self.is_same(*layout, new.fields[*to].1)),
                        false => absent_target(&conversion.to),
                    };
                    Some((!resembles, FieldMove::Convert(to?, rule)))
                });
                let mut renames = rules.renames.iter().filter(|it| it.0 == from);
                let renamed = renames.find_map(|it| absent_target(&it.1));
                let renamed = renamed.map(|to| (true, FieldMove::To(to)));
                let best = renamed.into_iter().chain(fitting).min_by_key(|it| it.0);
                best.map(|it| it.1)
            });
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

    /// Whether a file's layout is the one that a conversion takes. The types within it that the game
    /// still has may have changed since, and count by their names.
    fn resembles(self, old: LayoutId, taken: LayoutId) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![(old, taken)]);
        while let Some(pair) = waiting.pop() {
            let (old, taken) = (self.file.get(pair.0), self.game.get(pair.1));
            let is_current = (pair.1.0 as usize) < self.types.layouts.all.len();
            let is_named = taken
                .records()
                .first()
                .is_some_and(|it| !it.name.is_empty());
            if is_current && is_named && old.name() == taken.name() {
                continue;
            }
            if !is_same_outline(old, taken) {
                return false;
            }
            waiting.extend(old.parts().zip(taken.parts()).filter(|it| seen.insert(*it)));
        }
        true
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
                            RecordPlan::Lost(_) => return false,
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
