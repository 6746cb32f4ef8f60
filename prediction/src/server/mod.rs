//! The authoritative end: it admits players, takes their inputs, simulates, and sends server frames.

mod allowance;
mod baselines;
mod callbacks;
mod client_view;
mod clip_sender;
mod congestion;
mod credential;
mod distance;
mod event_sender;
mod frame_builder;
mod frame_sender;
mod host;
mod inbox;
mod input_timing;
mod kill_cam;
mod large_states;
mod outside_causes;
mod peer;
mod peers;
mod players;
mod press_queue;
mod priority;
mod recorded_tick;
mod redacted;
mod refresh;
mod replication;
mod requests;
mod restore;
mod save;
mod segment_encoder;
mod sent_packets;
mod session;
mod sightings;
mod status_sender;
mod tick_map;
mod tick_pacer;
mod visibility;
mod visibility_candidates;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::callbacks::Callbacks;
pub use self::callbacks::{Join, Leave};

use self::host::Host;
use self::kill_cam::KillCams;
use self::peers::Peers;
pub(crate) use self::players::Players;
use self::replication::Replicator;
use self::requests::carry_out_requests;
use self::sightings::Sighting;
use self::tick_pacer::TickPacer;
use crate::connection::DisconnectReason;
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::local::LocalPeer;
use crate::protocol::{MAX_EVENT_BYTES, ServerMessage};
use crate::stats::Stats;
use crate::transport::Transport;
use crate::view::{Cause, Timelines};
use crate::world::rewind::clamp_view_delay;
use crate::world::{AnyValue, Audience, History, InputSample, World};

pub(crate) struct Server {
    peers: Peers,
    players: Players,
    replicator: Replicator,
    pacer: TickPacer,
    kill_cams: Option<KillCams>,
    host: Option<Host>,
    /// The host of the save that a dedicated server goes on from.
    former_host: Option<PlayerId>,
    /// For how long a restored match has lacked its assets.
    awaited_assets: Duration,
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
        let players = Players::start(callbacks, &mut local.world);
        let mut server = Self::new(players, transport, &local.world);
        if hosting {
            server.seat_host(None, local)?;
        }
        local.world.finish_tick();
        server.publish(local, Cause::Simulation);
        local.world.take_error().map(|()| server)
    }

    fn new(players: Players, transport: Box<dyn Transport>, world: &World) -> Self {
        Self {
            players,
            peers: Peers::new(transport, world.rules()),
            replicator: Replicator::new(world.rules()),
            pacer: TickPacer::default(),
            kill_cams: KillCams::new(&world.rules().settings),
            host: None,
            former_host: None,
            awaited_assets: Duration::ZERO,
            closed: false,
        }
    }

    /// Makes the host of a save the local player. One who had left returns, and else a new one joins.
    fn seat_host(&mut self, saved: Option<PlayerId>, local: &mut LocalPeer) -> Result<(), Error> {
        let host = match saved.filter(|it| self.players.welcome_back(*it)) {
            Some(host) => host,
            None => {
                let joined = self.players.admit_host(&mut local.world, saved);
                joined.map_err(Error::Disconnected)?.0
            }
        };
        self.host = Some(Host::new(host));
        local.stats.input_delay = local.world.rules().settings.input_delay.least();
        local.presenter.set_player(host);
        Ok(())
    }

    /// A restored match stands still until it has its assets. That is an error once it takes too long.
    fn awaits_assets(&mut self, world: &World, elapsed: Duration) -> Result<bool, Error> {
        if world.context.level.wanted.is_empty() {
            return Ok(false);
        }
        self.awaited_assets = self.awaited_assets.saturating_add(elapsed);
        match self.awaited_assets > world.rules().settings.timeout {
            true => world.context.level.check_saved_assets().map(|()| true),
            false => Ok(true),
        }
    }

    pub fn update(&mut self, local: &mut LocalPeer, elapsed: Duration) -> Result<(), Error> {
        local.world.compact();
        let settings = &local.world.rules().settings;
        let bounded = elapsed.min(settings.longest_update());
        if self.closed {
            return self.peers.refuse_all(bounded);
        }
        if self.awaits_assets(&local.world, elapsed)? {
            return Ok(());
        }
        let skipped = self.pacer.advance(elapsed, settings);
        self.deliver_host_mail(local);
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
        local.world.install_own_assets();
        self.peers.begin_tick(local, &mut self.players);
        let world = &mut local.world;
        for session in self.peers.sessions_mut() {
            session.inbox.deliver(session.player, world);
        }
        world.server_simulate();
        if let Some(host) = self.host.as_ref().map(|it| it.player) {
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
        local.stats.ticks += u64::from(!world.context.is_paused());
        self.replicator.run_tick(world, &self.peers);
        world.forget_before(world.head());
        self.publish(local, Cause::Simulation);
    }

    /// Saves the tick that just ended, and tells the view and the clients.
    fn publish(&mut self, local: &mut LocalPeer, cause: Cause<'_>) {
        let (world, tick) = (&local.world, local.world.head());
        self.replicator
            .history
            .save(tick, &world.tables, world.rules());
        let replicator = &mut self.replicator;
        carry_out_requests(
            &mut local.world,
            replicator,
            &mut self.peers,
            &mut self.players,
            &mut self.kill_cams,
        );
        let is_watched = local.recording.is_open() || self.kill_cams.is_some();
        let mut sightings = is_watched.then(Vec::new);
        replicator.send(
            local,
            &mut self.peers,
            self.host.is_some(),
            sightings.as_mut(),
        );
        if let Some(host) = &mut self.host {
            let (world, visibility) = (&local.world, &mut replicator.visibility);
            host.look(world, &replicator.history, visibility);
            if let Some(sightings) = &mut sightings {
                sightings.push(Sighting::of(host.player, &host.rows, visibility, world));
            }
        }
        if let Some(sightings) = sightings {
            self.record(local, sightings);
        }
        let replicator = &mut self.replicator;
        if let Some(host) = &mut self.host {
            host.hide_and_redact(local, &replicator.history, &replicator.visibility);
        }
        for player in self.players.forgotten.drain(..) {
            replicator.visibility.forget(player);
            local.world.context.groups.forget(player);
        }
        replicator
            .visibility
            .prune(&local.world.tables, &self.players.present);
        let shown = self.shown();
        local
            .presenter
            .observe_shown(&mut local.world, shown.get(tick), shown.before(tick), cause);
        let timelines = self.timelines(tick);
        local.presenter.after_tick(&local.world.context, timelines);
        self.show_events(local);
        let needed = self
            .peers
            .sessions()
            .map(|it| it.frames.baselines.floor())
            .min();
        let needed = needed.unwrap_or(tick).min(tick - 1);
        let for_kill_cams = self.kill_cams.as_ref().map_or(needed, KillCams::oldest);
        self.replicator.forget_before(needed, for_kill_cams);
    }

    fn show_events(&self, local: &mut LocalPeer) {
        let groups = &local.world.context.groups;
        for event in local.world.output.events.drain(..) {
            if (self.host.as_ref()).is_none_or(|host| event.audience.includes(host.player, groups))
            {
                local.presenter.streams().add_verified(event);
            }
        }
    }

    fn deliver_host_mail(&mut self, local: &mut LocalPeer) {
        if let Some(host) = &mut self.host {
            host.deliver_mail(local.presenter.streams());
        }
    }

    /// Sends a game's message to each player of an audience who has room for it.
    pub fn send_message(
        &mut self,
        audience: Audience,
        (kind, value): (usize, Arc<dyn AnyValue>),
        world: &World,
    ) -> Result<(), Error> {
        if self.closed {
            return Err(Error::Disconnected(DisconnectReason::ServerClosed));
        }
        let bits = ServerMessage::Message(kind, Arc::clone(&value)).write();
        if bits.len() > MAX_EVENT_BYTES * 8 {
            let problem = format!("takes over {MAX_EVENT_BYTES} bytes: split it");
            return Err(Error::limit(value.name(), problem));
        }
        let includes = |player| audience.includes(player, &world.context.groups);
        let (mut reached, mut full) = (false, Vec::new());
        for (session, channels) in self.peers.playing().filter(|it| includes(it.0.player)) {
            reached = true;
            match channels.control.send(&bits) {
                Ok(()) => session.last_message_mark = channels.control.mark(),
                Err(_) => full.push(session.player.to_string()),
            }
        }
        if let Some(host) = self.host.as_mut().filter(|it| includes(it.player)) {
            reached = true;
            let sent = host.send_to_player(Arc::clone(&value), bits.len());
            full.extend(sent.is_err().then(|| host.player.to_string()));
        }
        match audience {
            Audience::Player(player) if !reached => Err(Error::NotInGame { player }),
            _ if full.is_empty() => Ok(()),
            _ => {
                let problem = format!(
                    "was not sent to {}, whose backlog is full: try again later",
                    full.join(" and ")
                );
                Err(Error::limit(value.name(), problem))
            }
        }
    }

    /// Takes a message of a host's own player.
    pub fn send_from_host(&mut self, message: Box<dyn AnyValue>, bits: usize) -> Result<(), Error> {
        match &mut self.host {
            _ if self.closed => Err(Error::Disconnected(DisconnectReason::ServerClosed)),
            Some(host) => host.send_to_server(message, bits),
            None => {
                let problem = "needs a local player, and a dedicated server has none";
                Err(Error::setting("send_to_server", problem))
            }
        }
    }

    /// Whether no message or event is still on its way.
    pub fn is_flushed(&self, world: &World) -> bool {
        let is_waiting =
            !world.output.events.is_empty() || self.host.as_ref().is_some_and(Host::has_mail);
        self.closed
            || (!is_waiting
                && self.oldest_undelivered().is_none()
                && self.peers.have_all_messages())
    }

    /// Whether a client has the level and its assets.
    pub fn has_loaded(&self, player: PlayerId, world: &World) -> bool {
        self.peers
            .sessions()
            .any(|it| it.player == player && it.has_loaded(world))
    }

    /// Empties the view, tells every client, and runs `on_leave` for each player.
    pub fn shut_down(&mut self, local: &mut LocalPeer) {
        if self.closed {
            return;
        }
        self.deliver_host_mail(local);
        let shown = self.shown().get(local.world.head()).unwrap_or_default();
        local.presenter.close(shown, &local.world.context, None);
        self.close_connections(local);
        let host = self
            .host
            .as_ref()
            .map(|it| (it.player, DisconnectReason::ServerClosed));
        self.players.leaving.extend(host);
        self.players
            .stop_awaiting_all(&DisconnectReason::ServerClosed);
        local.world.install_own_assets();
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

    /// What this peer's view draws from.
    fn shown(&self) -> &History {
        self.host
            .as_ref()
            .map_or(self.history(), |it| it.shown(self.history()))
    }

    pub fn timelines(&self, head: Tick) -> Timelines<'_> {
        Timelines::new(self.shown(), head, self.pacer.fraction(), None)
    }

    /// Whether the last server frame kept an identity from a player.
    pub fn hides(&self, id: IdentityId, player: PlayerId) -> bool {
        let theirs = self.peers.sessions().filter(|it| it.player == player);
        let mut views = theirs.filter_map(|it| it.view(self.history()));
        views.any(|it| it.includes(id) == Some(false))
    }

    pub fn fill_stats(&self, world: &World, stats: &mut Stats) {
        self.peers.fill_stats(world, self.history(), stats);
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
        clients.chain(self.host.as_ref().map(|it| (it.player, 0.0)))
    }

    /// The oldest tick with events that a playing client has not acknowledged.
    pub fn oldest_undelivered(&self) -> Option<Tick> {
        self.peers
            .sessions()
            .filter_map(|it| it.events.oldest_unacknowledged())
            .min()
    }
}
