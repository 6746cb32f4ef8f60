//! A server's tick as a recording takes it: everything, and who saw what.

use super::client_view::ClientView;
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::recording::{
    Departure, FrameWriter, RecordedIdentity, RecordedMatch, SeenBy, TickSource,
};
use crate::world::{Context, Despawns, Event, RowRef, Table};

pub(super) struct ServerTick<'a> {
    pub context: &'a Context,
    pub tick: Tick,
    pub tables: &'a [Table],
    pub despawns: &'a Despawns,
    pub events: &'a [Event],
    pub host: Option<PlayerId>,
    /// In order of player, each with whether they were sent each event. A view may be of an earlier tick.
    pub watchers: Vec<(PlayerId, ClientView<'a>, &'a [bool])>,
}

impl ServerTick<'_> {
    /// For each row of a kind, the players who saw it. Nothing if all saw all.
    fn watchers_by_row(&self, kind: Kind) -> Vec<Vec<PlayerId>> {
        let views = self.watchers.iter().map(|it| (it.0, it.1.table(kind)));
        if views.clone().all(|it| it.1.visible.is_none()) {
            return Vec::new();
        }
        let table = &self.tables[kind.index()];
        let mut lists = vec![Vec::new(); table.roster.len()];
        for (player, view) in views {
            for place in 0..view.len() {
                let index = view.visible.map_or(place, |rows| rows[place] as usize);
                let seen = RowRef {
                    table: view.table,
                    index,
                };
                if let Some(row) = seen.counterpart(table) {
                    lists[row.index].push(player);
                }
            }
        }
        lists
    }

    fn unless_all(&self, players: Vec<PlayerId>) -> SeenBy {
        (players.len() < self.watchers.len()).then_some(players)
    }
}

impl TickSource for ServerTick<'_> {
    fn status(&self) -> RecordedMatch {
        RecordedMatch::of(self.context, self.tick, self.host)
    }

    fn write(&self, frame: &mut FrameWriter<'_>) {
        for (kind, table) in self.context.rules.kinds().zip(self.tables) {
            let mut watchers = self.watchers_by_row(kind).into_iter();
            for (index, id, &meta) in table.roster.entries() {
                let seen_by = watchers.next().and_then(|it| self.unless_all(it));
                let row = (table.rows().row(index), Some(table.stamp(index)));
                frame.identity(
                    (id, id.age(self.tick) == 0),
                    &RecordedIdentity { meta, seen_by },
                    row,
                );
            }
        }
        for (index, event) in self.events.iter().enumerate() {
            let watchers = self
                .watchers
                .iter()
                .filter(|it| it.2.get(index) != Some(&false));
            frame.event(event, &self.unless_all(watchers.map(|it| it.0).collect()));
        }
        (self.despawns.modules()).for_each(|(ids, module)| frame.disposed_module(ids, module));
    }

    fn departure(&self, id: IdentityId) -> Departure<'_> {
        Departure::Despawned(self.despawns.identity_with_meta(id))
    }
}
