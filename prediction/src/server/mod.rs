//! The authoritative end: it admits players, takes their inputs, simulates, and sends frames.

mod baselines;
mod frames;
mod nearness;
mod pacing;
mod peer;
mod players;
mod receive;
mod segments;
mod send;
mod transfers;
mod visibility;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use self::frames::FrameWriter;
use self::peer::{Peer, Stage};
pub(crate) use self::players::Players;
use self::visibility::{Seen, Sight, Visibility};
use crate::deterministic::Leader;
use crate::game::Callbacks;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{Fingerprint, Wire, write_goodbye};
use crate::transport::{ConnectionId, Transport};
use crate::view::Cause;
use crate::world::{Entry, History, Request};
use crate::{DisconnectReason, Error, IdentityId, PlayerId};

pub(crate) struct Server {
    wire: Wire,
    packet: Vec<u8>,
    fingerprint: Fingerprint,
    peers: BTreeMap<ConnectionId, Peer>,
    players: Players,
    visibility: Visibility,
    frames: FrameWriter,
    /// In deterministic mode.
    leader: Option<Leader>,
    pub history: History,
    /// The fraction of a tick that has passed since the last one.
    pub fraction: f64,
    pub host: Option<PlayerId>,
    /// What its player saw at the last tick.
    host_sight: Option<Arc<Sight>>,
    pub closed: bool,
}

impl Server {
    /// Runs `on_start`, and a host's `on_join`, as tick 0.
    pub fn start(
        core: &mut Core,
        mut callbacks: Callbacks,
        transport: Box<dyn Transport>,
        hosting: bool,
    ) -> Result<Self, Error> {
        for callback in callbacks.start.drain(..) {
            core.world.as_server(callback);
        }
        let mut server = Self {
            wire: Wire::new(transport),
            packet: Vec::new(),
            fingerprint: Fingerprint::of(core.world.rules()),
            peers: BTreeMap::new(),
            players: Players::new(callbacks),
            visibility: Visibility::default(),
            frames: FrameWriter::new(core.world.rules()),
            leader: core.world.rules().is_deterministic().then(Leader::default),
            history: History::default(),
            fraction: 0.0,
            host: None,
            host_sight: None,
            closed: false,
        };
        if hosting {
            let joined = server.players.admit(&mut core.world, Default::default());
            server.host = Some(joined.map_err(Error::Disconnected)?.0);
            core.presenter.player = server.host;
        }
        core.world.finish_tick();
        server.publish(core);
        core.world.take_error().map(|()| server)
    }

    pub fn update(&mut self, core: &mut Core, elapsed: Duration) -> Result<(), Error> {
        let settings = &core.world.rules().settings;
        let elapsed = elapsed.min(settings.longest_frame());
        if self.closed {
            return self.turn_away(elapsed);
        }
        self.fraction += settings.fractional_ticks(elapsed);
        self.wire.transport.advance(elapsed)?;
        self.receive(core);
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            self.tick(core);
        }
        Ok(())
    }

    fn tick(&mut self, core: &mut Core) {
        self.read_messages(core);
        self.change_players(core);
        self.deliver_messages(core);
        core.world.server_simulate();
        if let Some(host) = self.host {
            core.world.sample_inputs(host);
        }
        for session in self.peers.values_mut().filter_map(Peer::session) {
            session.count_input(&mut core.stats);
            core.world.clamp_claim(session.player, session.latency());
        }
        core.world.take_inputs();
        if let Some(leader) = &mut self.leader {
            leader.begin_step(&core.world, self.history.get(core.world.head()));
        }
        core.world.run_tick();
        if let Some(leader) = &mut self.leader {
            leader.finish_step(&core.world);
        }
        core.world.forget_inputs_before(core.world.head());
        core.stats.ticks += 1;
        self.publish(core);
    }

    /// Saves the tick that just ended, and tells the view and the clients.
    fn publish(&mut self, core: &mut Core) {
        let world = &mut core.world;
        let tick = world.head();
        self.history.save(tick, &world.tables, &world.context.rules);
        for request in std::mem::take(&mut world.requests) {
            match request {
                Request::SetVisible(_, _, Some(false)) if self.leader.is_some() => {
                    world.context.fail(Error::no_hiding("hide_from"));
                }
                Request::HideByDefault(_) if self.leader.is_some() => {
                    world.context.fail(Error::no_hiding("hidden"));
                }
                Request::HideByDefault(id) => self.visibility.hide_by_default(id),
                Request::SetVisible(id, player, visible) => {
                    self.visibility.set(id, player, visible)
                }
                Request::Kick(player, reason) => self.kick(player, reason),
            }
        }
        self.send(core);

        let before = self.history.before(tick);
        core.presenter
            .observe(&mut core.world, before, Cause::Simulation);
        self.hand_over_events(core);
        let sessions = self.peers.values_mut().filter_map(Peer::session);
        let needed = sessions.map(|session| session.baselines.floor()).min();
        self.history
            .forget_before(needed.unwrap_or(tick).min(tick - 1));
    }

    pub fn hand_over_events(&self, core: &mut Core) {
        for event in core.world.events.drain(..) {
            if self.host.is_none_or(|host| event.is_for(host)) {
                core.presenter.streams.add_verified(event);
            }
        }
    }

    fn kick(&mut self, player: PlayerId, reason: String) {
        let mut peers = self.peers.values_mut();
        if let Some(peer) = peers.find(|peer| peer.player() == Some(player)) {
            peer.close(DisconnectReason::Kicked(reason), &mut self.players);
        }
    }

    fn deliver_messages(&mut self, core: &mut Core) {
        for session in self.peers.values_mut().filter_map(Peer::session) {
            while let Some(message) = session.messages.pop_front() {
                let entry = Entry::find(&core.world.tables, message.to);
                if entry.is_some_and(|it| it.meta().owner == Some(session.player)) {
                    core.world.deliver_message(message.to, &*message.value);
                } else if core.world.context.tick < message.deadline {
                    session.messages.push_front(message);
                    break;
                }
            }
        }
    }

    /// Tells every client, and runs `on_leave` for each.
    pub fn shut_down(&mut self, core: &mut Core, with_callbacks: bool) {
        // There is no later tick in which to repeat it.
        const COPIES: usize = 5;
        self.closed = true;
        for (connection, mut peer) in std::mem::take(&mut self.peers) {
            peer.close(DisconnectReason::ServerClosed, &mut self.players);
            if let Stage::Closing { reason, .. } = &peer.stage {
                write_goodbye(reason, &mut self.wire.out);
                (0..COPIES).for_each(|_| self.wire.send(connection, &mut core.stats));
            }
            self.wire.transport.disconnect(connection);
        }
        if with_callbacks {
            let host = self.host.map(|host| (host, DisconnectReason::ServerClosed));
            self.players.leaving.extend(host);
            self.players.see_off(&mut core.world);
        }
    }

    /// Whether the last frame kept an identity from a player.
    pub fn hides(&self, core: &Core, id: IdentityId, player: PlayerId) -> bool {
        self.peers.values().any(|peer| match &peer.stage {
            Stage::Playing(session) if session.player == player => {
                let tables = self.history.get(core.world.head()).unwrap_or_default();
                let sight = session.sight.as_deref();
                Seen { tables, sight }.includes(id) == Some(false)
            }
            _ => false,
        })
    }

    pub fn bits_by_kind(&self) -> &[u64] {
        self.frames.bits_by_kind()
    }

    /// Each playing client's, in ticks, once it is known.
    pub fn round_trips(&self) -> impl Iterator<Item = (PlayerId, f64)> {
        self.peers.values().filter_map(|peer| match &peer.stage {
            Stage::Playing(session) => Some((session.player, session.baselines.round_trip()?)),
            _ => None,
        })
    }

    /// The oldest tick with events that a playing client has not acknowledged.
    pub fn oldest_undelivered(&self) -> Option<Tick> {
        let ticks = self.peers.values().filter_map(|peer| match &peer.stage {
            Stage::Playing(session) => session.events_on_their_way.front().map(|it| it.0),
            _ => None,
        });
        ticks.min()
    }
}
