//! Finds the states that are beyond the limits of the wire.

use super::context::Context;
use super::table::Table;
use crate::codec::RangeSet;
use crate::error::Error;

/// Gives the identities whose states no client could decode, and fails on the first.
pub(crate) fn report_unsendable(context: &Context, tables: &[Table]) -> RangeSet {
    /// After this many of one type, the rest of it counts too, or server frames would be all gaps.
    const MAX_LISTED: usize = 16;
    let (mut found, with_modules) = (RangeSet::default(), !context.rules.modules.is_empty());
    for (table, identity) in tables.iter().zip(&context.rules.identities) {
        let (ids, mut start, mut count) = (table.roster.ids(), 0, 0);
        while let Err((index, problem)) = table.rows().check_limits(start, with_modules) {
            if found.is_empty() {
                let what = format!("{} {}", identity.name, ids[index]);
                context.fail(Error::limit(what, problem));
            }
            count += 1;
            start = if count > MAX_LISTED {
                ids.len()
            } else {
                index + 1
            };
            found.insert(ids[index]..ids[start - 1].next());
        }
    }
    found
}
