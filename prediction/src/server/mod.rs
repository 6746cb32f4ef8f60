//! The authoritative end: it admits players, takes their inputs, simulates, and sends server frames.

mod allowance;
mod baselines;
mod callbacks;
mod client_view;
mod congestion;
mod distance;
mod event_sender;
mod frame_builder;
mod frame_sender;
mod inbox;
mod input_timing;
mod large_states;
mod outside_causes;
mod peer;
mod peers;
mod players;
mod press_queue;
mod priority;
mod refresh;
mod replication;
mod segment_encoder;
mod sent_packets;
mod session;
mod tick_map;
mod tick_pacer;
mod visibility;
mod visibility_candidates;

use std::time::Duration;

pub(crate) use self::callbacks::Callbacks;
pub use self::callbacks::{Join, Leave};

use self::peers::Peers;
pub(crate) use self::players::Players;
use self::replication::Replicator;
use self::tick_pacer::TickPacer;
use crate::connection::DisconnectReason;
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::local::LocalPeer;
use crate::stats::ClientStats;
use crate::transport::Transport;
use crate::view::{Cause, Timelines};
use crate::world::rewind::clamp_view_delay;
use crate::world::{History, InputSample, Request, World};

pub(crate) struct Server {
    peers: Peers,
    players: Players,
    replicator: Replicator,
    pacer: TickPacer,
    host: Option<PlayerId>,
    closed: bool,
}

impl Server {
    /// Runs `on_start`, and a host's `on_join`, as tick 0.
    pub fn start(
        local: &mut LocalPeer,
        callbacks: Callbacks,
        transport: Box<dyn Transport>,
        hosting: bool,
    ) -> Result<Self, Error> {
        if local.world.rules().has_refresh_periods() {
            local.world.context.track_causes();
        }
        let mut server = Self {
            players: Players::start(callbacks, &mut local.world),
            peers: Peers::new(transport, local.world.rules()),
            replicator: Replicator::new(local.world.rules()),
            pacer: TickPacer::default(),
            host: None,
            closed: false,
        };
        if hosting {
            let joined = server.players.admit(&mut local.world, Default::default());
            let (host, _) = joined.map_err(Error::Disconnected)?;
            server.host = Some(host);
            local.stats.input_delay = local.world.rules().settings.input_delay.least();
            local.presenter.set_player(host);
        }
        local.world.finish_tick();
        server.publish(local);
        local.world.take_error().map(|()| server)
    }

    pub fn update(&mut self, local: &mut LocalPeer, elapsed: Duration) -> Result<(), Error> {
        local.world.compact();
        let settings = &local.world.rules().settings;
        let bounded = elapsed.min(settings.longest_update());
        if self.closed {
            return self.peers.refuse_all(bounded);
        }
        let skipped = self.pacer.advance(elapsed, settings);
        local.stats.time_skipped = local.stats.time_skipped.saturating_add(skipped);
        self.peers.receive(bounded, local, &mut self.players)?;
        while let Some(earlier) = self.pacer.take_tick() {
            if earlier > 0 {
                // Inputs have kept coming while the earlier ticks ran.
                self.peers
                    .receive(Duration::ZERO, local, &mut self.players)?;
            }
            self.tick(local);
        }
        Ok(())
    }

    fn tick(&mut self, local: &mut LocalPeer) {
        self.peers.begin_tick(local, &mut self.players);
        let world = &mut local.world;
        for session in self.peers.sessions_mut() {
            session.inbox.deliver(session.player, world);
        }
        world.server_simulate();
        if let Some(host) = self.host {
            let delay = world.rules().settings.input_delay.least();
            world.sample_inputs(InputSample::new(host, world.context.tick + delay.into()));
        }
        for session in self.peers.sessions_mut() {
            session
                .presses
                .apply(session.player, world, &mut local.stats);
            session.timing.count_tick(&mut local.stats);
            let (player, latency) = (session.player, session.latency());
            clamp_view_delay(
                &world.context,
                &world.tables,
                &mut world.inputs,
                player,
                latency,
            );
        }
        world.take_inputs();
        self.replicator.run_tick(world, &self.peers);
        world.forget_before(world.head());
        local.stats.ticks += 1;
        self.publish(local);
    }

    /// Saves the tick that just ended, and tells the view and the clients.
    fn publish(&mut self, local: &mut LocalPeer) {
        let (world, tick) = (&local.world, local.world.head());
        self.replicator
            .history
            .save(tick, &world.tables, world.rules());
        self.carry_out_requests(&mut local.world);
        self.replicator
            .send(local, &mut self.peers, self.host.is_some());
        if let Some(host) = self.host {
            self.replicator.hide_from_host(host, local);
        }
        self.replicator
            .visibility
            .prune(&local.world.tables, &mut self.players);
        let before = self.replicator.history.before(tick);
        local
            .presenter
            .observe(&mut local.world, before, Cause::Simulation);
        let timelines = self.timelines(tick);
        local.presenter.after_tick(&local.world.context, timelines);
        self.show_events(local);
        let needed = self
            .peers
            .sessions()
            .map(|it| it.frames.baselines.floor())
            .min();
        self.replicator
            .history
            .forget_before(needed.unwrap_or(tick).min(tick - 1));
    }

    fn carry_out_requests(&mut self, world: &mut World) {
        let deterministic = world.rules().is_deterministic();
        let visibility = &mut self.replicator.visibility;
        for request in world.output.requests.drain(..) {
            match request {
                Request::SetVisible(_, _, Some(false)) if deterministic => {
                    world.context.fail(Error::no_hiding("hide_from"));
                }
                Request::HideByDefault(_) if deterministic => {
                    world.context.fail(Error::no_hiding("hidden"));
                }
                Request::HideByDefault(id) => visibility.hide_by_default(id),
                Request::SetVisible(id, player, visible) => visibility.set(id, player, visible),
                Request::SetPriority(id, factor) => {
                    _ = self.replicator.priorities.insert(id, factor)
                }
                Request::SetBandwidth(player, bytes) => {
                    let theirs = self.peers.sessions_mut().filter(|it| it.player == player);
                    theirs.for_each(|it| it.frames.credit.own_budget = bytes);
                }
                Request::Kick(player, reason) => self.peers.kick(player, reason, &mut self.players),
            }
        }
    }

    fn show_events(&self, local: &mut LocalPeer) {
        for event in local.world.output.events.drain(..) {
            if self.host.is_none_or(|host| event.is_for(host)) {
                local.presenter.streams().add_verified(event);
            }
        }
    }

    /// Empties the view, tells every client, and runs `on_leave` for each player.
    pub fn shut_down(&mut self, local: &mut LocalPeer) {
        if self.closed {
            return;
        }
        let shown = self.history().get(local.world.head()).unwrap_or_default();
        local.presenter.close(shown, &local.world.context, None);
        self.close_connections(local);
        let host = self.host.map(|host| (host, DisconnectReason::ServerClosed));
        self.players.leaving.extend(host);
        self.players.run_on_leave(&mut local.world);
        self.show_events(local);
    }

    /// Runs none of the game's code.
    pub fn close_connections(&mut self, local: &mut LocalPeer) {
        self.closed = true;
        self.peers.close_all(&mut local.stats, &mut self.players);
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn history(&self) -> &History {
        &self.replicator.history
    }

    pub fn timelines(&self, head: Tick) -> Timelines<'_> {
        Timelines::new(self.history(), head, self.pacer.fraction(), None)
    }

    /// Whether the last server frame kept an identity from a player.
    pub fn hides(&self, id: IdentityId, player: PlayerId) -> bool {
        let theirs = self.peers.sessions().filter(|it| it.player == player);
        let mut views = theirs.filter_map(|it| it.view(self.history()));
        views.any(|it| it.includes(id) == Some(false))
    }

    pub fn client_stats(&self, world: &World) -> Vec<ClientStats> {
        let sessions = self.peers.sessions();
        sessions.map(|it| it.stats(world, self.history())).collect()
    }

    pub fn bits_by_kind(&self) -> &[u64] {
        self.replicator.bits_by_kind()
    }

    /// Each player's, in ticks, once it is known.
    pub fn round_trips(&self) -> impl Iterator<Item = (PlayerId, f64)> {
        let clients = self
            .peers
            .sessions()
            .filter_map(|it| Some((it.player, it.round_trip()?)));
        clients.chain(self.host.map(|host| (host, 0.0)))
    }

    /// The oldest tick with events that a playing client has not acknowledged.
    pub fn oldest_undelivered(&self) -> Option<Tick> {
        self.peers
            .sessions()
            .filter_map(|it| it.events.oldest_unacknowledged())
            .min()
    }
}
