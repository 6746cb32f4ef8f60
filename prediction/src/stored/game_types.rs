//! A game's types as files name them, with its checked migrations.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};

use super::catalog::Catalog;
use super::migration::TypeMigration;
use crate::codec::{Layout, LayoutId, Layouts, Record, Stored};
use crate::error::Error;

/// The types that a game registers, and that a file refers to by their numbers.
#[derive(Clone, Copy)]
pub(crate) enum Registry {
    Identities,
    Modules,
    Events,
}

#[derive(Clone, Copy)]
pub(crate) struct StoredType {
    path: &'static str,
    layout: fn(&mut Layouts) -> LayoutId,
}

impl StoredType {
    pub fn of<T: Stored>() -> Self {
        Self {
            path: type_name::<T>(),
            layout: Layouts::of::<T>,
        }
    }
}

pub(super) struct CheckedMigration {
    pub rules: TypeMigration,
    /// The layout that each conversion takes.
    pub old_layouts: Vec<LayoutId>,
}

#[derive(Default)]
pub(crate) struct GameTypes {
    pub(super) game: String,
    tick_rate: u32,
    /// The names and layouts of each registry's types.
    pub(super) types: [Vec<(String, LayoutId)>; 3],
    pub(super) layouts: Layouts,
    /// The same, followed by those that only conversions take.
    pub(super) with_old_layouts: Layouts,
    pub(super) migrations: BTreeMap<LayoutId, CheckedMigration>,
    pub(super) dropped: Vec<String>,
}

impl GameTypes {
    pub fn new(
        (game, tick_rate): (&str, u32),
        registries: [Vec<StoredType>; 3],
        inputs: impl Iterator<Item = StoredType>,
    ) -> Self {
        let mut layouts = Layouts::default();
        let types = registries.map(|types| {
            let names = distinct_names(&types).into_iter();
            let ids = types.iter().map(|it| (it.layout)(&mut layouts));
            names.zip(ids).collect()
        });
        inputs.for_each(|it| _ = (it.layout)(&mut layouts));
        Self {
            game: game.into(),
            tick_rate,
            types,
            with_old_layouts: layouts.clone(),
            layouts,
            ..Self::default()
        }
    }

    /// For a file whose values have these layouts, which begin with the game's own.
    pub fn catalog(&self, layouts: Layouts) -> Catalog {
        Catalog {
            game: self.game.clone(),
            tick_rate: self.tick_rate,
            types: self.types.clone(),
            layouts,
        }
    }

    pub fn add_migrations(
        &mut self,
        migrations: Vec<TypeMigration>,
        dropped: Vec<String>,
    ) -> Result<(), Error> {
        let mut merged: BTreeMap<TypeId, TypeMigration> = BTreeMap::new();
        for migration in migrations {
            match merged.get_mut(&migration.type_id) {
                Some(earlier) => earlier.merge(migration),
                None => _ = merged.insert(migration.type_id, migration),
            }
        }
        for rules in merged.into_values() {
            let name = shortened(rules.type_name, 1);
            let refuse = |problem| Error::setting("migrate", format!("of `{name}` {problem}"));
            let (id, old_layouts) = self.check(&rules).map_err(refuse)?;
            self.migrations
                .insert(id, CheckedMigration { rules, old_layouts });
        }
        let mut registered = self.types.iter().flatten().map(|it| &it.0);
        if let Some(name) = registered.find(|it| dropped.contains(it)) {
            let problem = format!("names `{name}`, which the game still registers");
            return Err(Error::setting("drop_type", problem));
        }
        self.dropped = dropped;
        Ok(())
    }

    fn check(&mut self, rules: &TypeMigration) -> Result<(LayoutId, Vec<LayoutId>), String> {
        let id = (self.layouts.find(rules.type_id))
            .ok_or("is for no struct or enum of a registered identity, module, input or event")?;
        let (own, all) = (self.layouts.get(id), &mut self.with_old_layouts);
        let field = |label: &String| {
            field_layout(own, label).ok_or(format!("names `{label}`, which is none of its fields"))
        };
        let has = |label: &String| {
            let is_enum = matches!(own, Layout::Enum { .. });
            field(label).is_ok() || is_enum && own.records().iter().any(|it| it.name == *label)
        };
        let check_type = |label: &String, given: LayoutId, all: &Layouts| {
            let wanted = field(label)?;
            let [given_name, name] = [given, wanted].map(|it| all.get(it).name());
            match is_same_shape((|it| all.get(it), given), (all, wanted)) {
                true => Ok(()),
                false => Err(format!(
                    "gives `{label}` a `{given_name}`, which is not its `{name}`"
                )),
            }
        };
        if let Some((_, new)) = rules.renames.iter().find(|it| !has(&it.1)) {
            return Err(format!("renames to `{new}`, which it does not have"));
        }
        if let Some(name) = rules.drops.iter().find(|it| has(it)) {
            return Err(format!("drops `{name}`, which it still has"));
        }
        for addition in &rules.additions {
            check_type(&addition.field, (addition.layout)(all), all)?;
        }
        let mut old_layouts = Vec::new();
        for conversion in &rules.conversions {
            let ([old, new], to) = (conversion.layouts.map(|it| it(all)), &conversion.to);
            check_type(to, new, all)?;
            if conversion.from == *to && is_same_shape((|it| all.get(it), old), (all, new)) {
                return Err(format!(
                    "can't tell an old `{to}` from a new one of the same type: rename the field"
                ));
            }
            old_layouts.push(old);
        }
        Ok((id, old_layouts))
    }
}

/// What a migration calls a field.
pub(super) fn label(owner: &Layout, record: &Record, field: &str) -> String {
    match owner {
        Layout::Enum { .. } => format!("{}.{field}", record.name),
        _ => field.into(),
    }
}

fn field_layout(owner: &Layout, wanted: &str) -> Option<LayoutId> {
    owner.records().iter().find_map(|record| {
        let mut fields = record.fields.iter();
        Some(fields.find(|it| label(owner, record, &it.0) == wanted)?.1)
    })
}

/// Whether the bytes of one layout are a value of the other, with every field in its place.
pub(super) fn is_same_shape<'a>(
    (get_old, old): (impl Fn(LayoutId) -> &'a Layout, LayoutId),
    (layouts, new): (&Layouts, LayoutId),
) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![(old, new)]);
    while let Some(pair) = waiting.pop() {
        let (old, new) = (get_old(pair.0), layouts.get(pair.1));
        if !is_same_outline(old, new) {
            return false;
        }
        waiting.extend(old.parts().zip(new.parts()).filter(|it| seen.insert(*it)));
    }
    true
}

/// The same, without a look at the parts.
pub(super) fn is_same_outline(old: &Layout, new: &Layout) -> bool {
    let same_fields = |a: &Record, b: &Record| {
        (a.fields.iter().map(|it| &it.0)).eq(b.fields.iter().map(|it| &it.0))
    };
    match (old, new) {
        (Layout::Scalar(a), Layout::Scalar(b)) => a == b,
        (Layout::Float(a, _), Layout::Float(b, _))
        | (Layout::Rotation(a, _), Layout::Rotation(b, _)) => a == b,
        (Layout::Array(_, a), Layout::Array(_, b)) => a == b,
        (Layout::Struct(a), Layout::Struct(b)) => same_fields(a, b),
        (Layout::Enum { variants: a, .. }, Layout::Enum { variants: b, .. }) => {
            a.len() == b.len()
                && (a.iter().zip(b)).all(|(a, b)| a.name == b.name && same_fields(a, b))
        }
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}

/// Each type's name, with only as much of its path as tells it from the others.
fn distinct_names(types: &[StoredType]) -> Vec<String> {
    let mut names: Vec<_> = types.iter().map(|it| shortened(it.path, 1)).collect();
    for segments in 2..=8 {
        let mut counts = BTreeMap::new();
        for name in &names {
            *counts.entry(name.clone()).or_insert(0) += 1;
        }
        for (name, it) in names.iter_mut().zip(types).filter(|it| counts[it.0] > 1) {
            *name = shortened(it.path, segments);
        }
    }
    names
}

/// Keeps the last segments of every path in a type's name, those of its parameters too.
fn shortened(name: &str, segments: usize) -> String {
    let paths = name.split_inclusive(|it: char| "<>,;()[]& ".contains(it));
    let short = paths.map(|path| match path.rmatch_indices("::").nth(segments - 1) {
        Some((at, _)) => &path[at + 2..],
        None => path,
    });
    short.collect()
}
