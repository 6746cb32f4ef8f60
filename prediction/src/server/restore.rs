//! Takes a server into a save, and makes one from it.

use super::Server;
use super::callbacks::Callbacks;
use super::players::Players;
use super::save::{self, SavedServer};
use super::tick_pacer::TickPacer;
use crate::error::Error;
use crate::local::LocalPeer;
use crate::settings::check_priority;
use crate::transport::Transport;
use crate::view::Cause;
use crate::world::{Table, World, copy_tables};

impl Server {
    pub fn save(&self, world: &World) -> Result<Vec<u8>, Error> {
        let server = SavedServer {
            players: self.players.to_saved(),
            host: self.host.as_ref().map(|it| it.player).or(self.former_host),
            visibility: self.replicator.visibility.to_saved(&world.tables),
            priorities: self.replicator.priorities.clone().into_iter().collect(),
            fraction: self.pacer.fraction(),
        };
        save::write(&server, world)
    }

    pub fn restore(
        local: &mut LocalPeer,
        (callbacks, file): (Callbacks, &[u8]),
        transport: Box<dyn Transport>,
        hosting: bool,
    ) -> Result<Self, Error> {
        let world = &mut local.world;
        let saved = save::read(file, world)?;
        if world.rules().is_deterministic() && saved.visibility.hides_any() {
            return Err(Error::no_hiding("a save with hidden identities"));
        }
        if world.rules().has_refresh_periods() {
            world.context.track_causes();
        }
        let settings = &world.rules().settings;
        let deadline = world.head() + settings.ticks(settings.timeout);
        let players = Players::restore(callbacks, saved.players, deadline)?;
        let mut server = Self::new(players, transport, world);
        (server.pacer, server.former_host) = (TickPacer::at(saved.fraction), saved.host);
        server.replicator.visibility.restore(saved.visibility);
        let priorities = saved.priorities.into_iter();
        server.replicator.priorities = priorities
            .filter(|it| check_priority("", it.1).is_ok())
            .collect();
        if hosting {
            server.seat_host(saved.host, local)?;
            local.world.take_error()?;
        }
        server.publish_restored(local);
        Ok(server)
    }

    /// Shows the saved tick. What has been spawned or asked for since then waits for the next.
    fn publish_restored(&mut self, local: &mut LocalPeer) {
        let world = &mut local.world;
        world.compact();
        let mut saved_tick = world.rules().empty_tables();
        copy_tables(&mut saved_tick, &world.tables);
        for id in &world.context.spawned {
            if let Some(table) = saved_tick.get_mut(id.kind().index())
                && let Some(index) = table.roster.find(*id)
            {
                table.remove(index);
            }
        }
        saved_tick.iter_mut().for_each(Table::compact);
        let tables = std::mem::replace(&mut world.tables, saved_tick);
        let output = std::mem::take(&mut world.output);
        self.publish(local, Cause::Seek);
        (local.world.tables, local.world.output) = (tables, output);
    }
}
