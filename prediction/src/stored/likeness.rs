//! Whether a file's field is of the type that a conversion takes.

use std::collections::BTreeSet;

use super::file_layouts::FileLayouts;
use super::game_types::is_same_outline;
use crate::codec::{Layout, LayoutId, Layouts};

/// The closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    /// It differs only in ways that need no migration.
    Close,
    Other,
}

/// The types for which `is_current` holds are still the game's, may have changed since, and count by
/// their names.
pub(super) fn likeness(
    (file, old): (&FileLayouts, LayoutId),
    (game, new): (&Layouts, LayoutId),
    is_current: impl Fn(LayoutId) -> bool,
) -> Likeness {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![(old, new)]);
    let mut likeness = Likeness::Same;
    while let Some(pair) = waiting.pop() {
        let (old, new) = (file.get(pair.0), game.get(pair.1));
        let is_named = new.records().first().is_some_and(|it| !it.name.is_empty());
        if is_current(pair.1) && is_named && old.name() == new.name() {
            continue;
        }
        let parts = if is_same_outline(old, new) {
            old.parts().zip(new.parts()).collect()
        } else if let Some(parts) = close_parts(pair, old, new) {
            likeness = Likeness::Close;
            parts
        } else {
            return Likeness::Other;
        };
        waiting.extend(parts.into_iter().filter(|it| seen.insert(*it)));
    }
    likeness
}

/// The parts that go into each other, unless one has no place.
fn close_parts(
    ids: (LayoutId, LayoutId),
    old: &Layout,
    new: &Layout,
) -> Option<Vec<(LayoutId, LayoutId)>> {
    use Layout::{Array, Enum, Float, List, Rotation, Scalar, Struct};
    match (old, new) {
        (Scalar(a), Scalar(b)) => a.is_signed().and(b.is_signed()).map(|_| Vec::new()),
        (Float(..), Float(..)) | (Rotation(..), Rotation(..)) => Some(Vec::new()),
        (List(a) | Array(a, _), List(b) | Array(b, _)) => Some(vec![(*a, *b)]),
        (_, Layout::Option(item)) => Some(vec![(ids.0, *item)]),
        (Layout::Option(item), _) => Some(vec![(*item, ids.1)]),
        (Struct(_), Struct(_)) | (Enum { .. }, Enum { .. }) => {
            let mut parts = Vec::new();
            for record in old.records() {
                let mut own = new.records().iter();
                let own = own.find(|it| matches!(new, Struct(_)) || it.name == record.name)?;
                for (name, layout) in &record.fields {
                    parts.push((*layout, own.fields[own.position(name)?].1));
                }
            }
            Some(parts)
        }
        _ => None,
    }
}
