//! Names the first field in which two versions of an identity, or of a world, differ.

use super::roster::Meta;
use super::row::AnyRow;
use super::row_ref::RowRef;
use super::rules::Rules;
use super::table::Table;
use crate::codec::{Data, Differ, Options};
use crate::error::Mismatch;
use crate::ids::{IdentityId, Tick};

/// An identity on one side of a comparison, if it exists there.
type Side<'a> = Option<(&'a Meta, &'a dyn AnyRow)>;

pub(crate) fn side(row_ref: Option<RowRef<'_>>) -> Side<'_> {
    row_ref.map(|row_ref| (row_ref.meta(), row_ref.row()))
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
        let sides = [first, second].map(|tables| side(RowRef::find(tables, id)));
        mismatch(rules, (tick, id), sides, (Differ::exact(), true))
    })
}
