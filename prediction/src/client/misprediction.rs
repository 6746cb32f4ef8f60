//! Remembers what caused the last replay, cheaply: the text is made only when someone asks.

use crate::codec::{Data, Differ, Options};
use crate::game::Rules;
use crate::ids::Tick;
use crate::world::{AnyRow, Entry, Meta, Table};
use crate::{IdentityId, Mismatch};

/// An identity on one side of a comparison, if it exists there.
pub(crate) type Side<'a> = Option<(&'a Meta, &'a dyn AnyRow)>;

pub(crate) fn side(entry: Option<Entry<'_>>) -> Side<'_> {
    entry.map(|entry| (entry.meta(), entry.row()))
}

/// The first field in which two versions of an identity differ.
pub(crate) fn mismatch(
    rules: &Rules,
    (tick, identity): (Tick, IdentityId),
    [first, second]: [Side<'_>; 2],
    (mut differ, with_input): (Differ, bool),
) -> Option<Mismatch> {
    if let (Some(first), Some(second)) = (first, second) {
        first.0.diff(second.0, &Options::NONE, &mut differ);
        first.1.diff(second.1, with_input, &mut differ);
    } else {
        let exists =
            |out: &mut Differ| first.is_some().diff(&second.is_some(), &Options::NONE, out);
        differ.field("exists", exists);
    }
    let difference = differ.finish().into_iter().next()?;
    Some(Mismatch {
        tick: tick.0,
        identity,
        type_name: rules.identity(identity.kind()).name,
        field: difference.path,
        first: difference.left,
        second: difference.right,
    })
}

/// The first bit in which two worlds differ.
pub(crate) fn first_mismatch(
    rules: &Rules,
    tick: Tick,
    first: &[Table],
    second: &[Table],
) -> Option<Mismatch> {
    let mut ids = first.iter().chain(second).flat_map(|it| it.roster.ids());
    ids.find_map(|&id| {
        let sides = [first, second].map(|tables| side(Entry::find(tables, id)));
        mismatch(rules, (tick, id), sides, (Differ::exact(), true))
    })
}

#[derive(Default)]
pub(super) struct Misprediction {
    at: Option<(Tick, IdentityId)>,
    /// As predicted, and as verified.
    sides: [Option<(Meta, Box<dyn AnyRow>)>; 2],
}

impl Misprediction {
    pub fn record(&mut self, tick: Tick, id: IdentityId, entries: [Option<Entry<'_>>; 2]) {
        let same_type = self.at.is_some_and(|(_, old)| old.kind() == id.kind());
        self.at = Some((tick, id));
        for (side, entry) in self.sides.iter_mut().zip(entries) {
            match (&mut *side, entry) {
                (Some((meta, row)), Some(entry)) if same_type => {
                    *meta = *entry.meta();
                    row.assign(entry.row());
                }
                _ => *side = entry.map(|entry| (*entry.meta(), entry.row().boxed())),
            }
        }
    }

    pub fn describe(&self, rules: &Rules) -> Option<Mismatch> {
        let sides = self.sides.each_ref();
        let sides = sides.map(|side| side.as_ref().map(|(meta, row)| (meta, row.as_ref())));
        mismatch(rules, self.at?, sides, (Differ::tolerant(), true))
    }
}
