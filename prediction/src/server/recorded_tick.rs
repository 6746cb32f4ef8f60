//! A server's tick as a recording takes it: everything, and who saw what.

use super::Server;
use super::client_view::ClientView;
use super::sightings::Sighting;
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::local::LocalPeer;
use crate::recording::{
    Departure, FrameWriter, RecordedIdentity, RecordedMatch, SeenBy, TickSource,
};
use crate::world::{Context, Despawns, Event, RowRef, Table};

struct ServerTick<'a> {
    context: &'a Context,
    tick: Tick,
    tables: &'a [Table],
    despawns: &'a Despawns,
    events: &'a [Event],
    host: Option<PlayerId>,
    /// In order of player, each with whether they were sent each event. A view may be of an earlier tick.
    watchers: Vec<(PlayerId, ClientView<'a>, &'a [bool])>,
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
        RecordedMatch {
            connected: Some(self.watchers.iter().map(|it| it.0).collect()),
            ..RecordedMatch::of(self.context, self.tick, self.host)
        }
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

impl Server {
    /// Gives the tick that has just ended to the recording and the kill-cams.
    pub(super) fn record(&mut self, local: &mut LocalPeer, mut sightings: Vec<Sighting>) {
        let world = &mut local.world;
        sightings.sort_unstable_by_key(|it| it.player);
        let watchers = sightings.iter().map(|it| {
            (
                it.player,
                ClientView::new(&world.tables, &it.rows),
                &it.events[..],
            )
        });
        let source = ServerTick {
            context: &world.context,
            tick: world.head(),
            tables: &world.tables,
            despawns: &world.output.despawns,
            events: &world.output.events,
            host: self.host.as_ref().map(|it| it.player),
            watchers: watchers.collect(),
        };
        local.recording.record(&world.context, source.tick, &source);
        let Some(kill_cams) = &mut self.kill_cams else {
            return;
        };
        kill_cams.remember(world, sightings);
        for (player, clip) in kill_cams.build(world, &self.replicator.history, &self.peers) {
            if let Some(session) = self.peers.sessions_mut().find(|it| it.player == player) {
                session.kill_cam.replace(clip);
            } else if local.presenter.player() == Some(player) {
                local.kill_cam = Some(clip);
            }
        }
    }

    /// Begins a new recording with the newest tick.
    pub fn record_head(&self, local: &mut LocalPeer) {
        let (world, history) = (&local.world, self.history());
        let tables = history.get(world.head()).unwrap_or_default();
        let clients = self
            .peers
            .sessions()
            .filter_map(|it| Some((it.player, it.view(history)?)));
        let host = self
            .host
            .as_ref()
            .map(|it| (it.player, ClientView::new(tables, &it.rows)));
        let mut watchers: Vec<_> = clients
            .chain(host)
            .map(|it| (it.0, it.1, &[][..]))
            .collect();
        watchers.sort_unstable_by_key(|it| it.0);
        let source = ServerTick {
            context: &world.context,
            tick: world.head(),
            tables,
            despawns: &Despawns::default(),
            events: local.presenter.undelivered_events(),
            host: host.map(|it| it.0),
            watchers,
        };
        local.recording.record(&world.context, source.tick, &source);
    }
}
