//! Finds the causes that come from outside the simulation: server-only code, inputs and policies.

use crate::ids::{IdentityId, Tick};
use crate::world::{Causes, PredictionPolicy, RowRef, Table, World};

/// Comes between the taking of a tick's inputs and its hooks. `before` is the last tick, and causes up
/// to `over` no longer matter to any client.
pub(super) fn note_outside_causes(world: &World, before: &[Table], over: Option<Tick>) {
    let Some(mut causes) = world.context.causes() else {
        return;
    };
    causes.begin_tick(world.context.tick, over);
    for (table, before) in world.tables.iter().zip(before) {
        table.each_changed(before, |index| {
            let now = RowRef { table, index };
            match now
                .counterpart(before)
                .filter(|old| old.meta() == now.meta())
            {
                Some(old)
                    if now
                        .row()
                        .is_foreseen_from(old.row(), world.context.repeat_ticks) => {}
                Some(_) => causes.touch(now.id()),
                None => touch_roster(&mut causes, now.id()),
            }
        });
        if !table.shares_roster(before) {
            let old = (0..before.roster.len()).map(|index| RowRef {
                table: before,
                index,
            });
            let gone = old.filter(|it| it.counterpart(table).is_none());
            gone.for_each(|it| touch_roster(&mut causes, it.id()));
        }
        if !table.roster.all_predicted() {
            let rows = table.roster.entries();
            let unpredicted = rows.filter(|it| it.2.policy != PredictionPolicy::FullPrediction);
            unpredicted.for_each(|(_, id, _)| causes.touch(id));
        }
    }
}

fn touch_roster(causes: &mut Causes, id: IdentityId) {
    causes.touch(id);
    causes.note_roster_change(id);
}
