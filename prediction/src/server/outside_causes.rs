//! Finds the causes that come from outside the simulation: server-only code, inputs, policies and
//! private fields.

use super::baselines::ClientBaselines;
use super::tick_map::NEVER;
use crate::codec::EVERYTHING;
use crate::ids::IdentityId;
use crate::world::{Causes, PredictionPolicy, RowRef, Table, World};

/// Comes between the taking of a tick's inputs and its hooks. `before` is the last tick.
pub(super) fn note_outside_causes<'a>(
    world: &World,
    before: &[Table],
    clients: impl Iterator<Item = &'a ClientBaselines>,
) {
    let Some(mut causes) = world.context.causes() else {
        return;
    };
    let mut over = world.context.tick;
    causes.lacking.clear();
    for client in clients {
        over = over.min(client.settled.unwrap_or(NEVER));
        if client.settled.is_none() {
            let lacking = client.newest.runs(EVERYTHING).filter(|run| run.1 == NEVER);
            lacking.for_each(|run| causes.lacking.insert(run.0));
        }
    }
    causes.begin_tick(world.context.tick, over);
    let rules = world.rules();
    for ((kind, table), before) in rules.kinds().zip(&world.tables).zip(before) {
        // A client can't tell what follows from a field that it lacks.
        if rules.has_private_fields && rules.privacies(kind, table).next().is_some() {
            let rows = (0..table.roster.len()).map(|index| RowRef { table, index });
            rows.filter(|it| rules.is_private(*it))
                .for_each(|it| causes.touch(it.id()));
        }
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
            RowRef::missing(before, table).for_each(|it| touch_roster(&mut causes, it.id()));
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
