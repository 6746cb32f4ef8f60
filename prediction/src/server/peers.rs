//! All of a server's connections, and the transport that carries them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::frame_builder::Recipient;
use super::peer::Peer;
use super::players::Players;
use super::session::ClientSession;
use crate::connection::DisconnectReason;
use crate::error::Error;
use crate::ids::{PlayerId, Tick};
use crate::local::LocalPeer;
use crate::protocol::{Channels, Endpoint, Fingerprint};
use crate::stats::Stats;
use crate::transport::{CloseReason, ConnectionId, Refusal, Transport, TransportEvent};
use crate::world::{History, Rules, World};

const MAX_EVENTS_PER_UPDATE: usize = 65_536;
/// How many connections may be in their handshake, beyond `max_players`.
const MAX_WAITING: usize = 256;

pub(super) struct Peers {
    endpoint: Endpoint,
    fingerprint: Fingerprint,
    peers: BTreeMap<ConnectionId, Peer>,
}

impl Peers {
    pub fn new(mut transport: Box<dyn Transport>, rules: &Rules) -> Self {
        let settings = &rules.settings;
        transport.reserve_packets(
            settings.max_players,
            settings.tick_rate.div_ceil(4) as usize,
        );
        Self {
            endpoint: Endpoint::new(transport),
            fingerprint: Fingerprint::of(rules),
            peers: BTreeMap::new(),
        }
    }

    pub fn sessions(&self) -> impl Iterator<Item = &ClientSession> {
        self.peers.values().filter_map(Peer::session)
    }

    pub fn sessions_mut(&mut self) -> impl Iterator<Item = &mut ClientSession> {
        self.playing().map(|it| it.0)
    }

    pub fn playing(&mut self) -> impl Iterator<Item = (&mut ClientSession, &mut Channels)> {
        self.peers.values_mut().filter_map(Peer::playing)
    }

    pub fn fill_stats(&self, world: &World, history: &History, stats: &mut Stats) {
        let transport = &self.endpoint.transport;
        transport.count_refusals(&mut stats.refusals);
        let clients = self.peers.iter().filter_map(|(connection, peer)| {
            Some((peer.session()?).stats(world, history, transport.transport_kind(*connection)))
        });
        stats.clients = clients.collect();
    }

    pub fn have_all_messages(&self) -> bool {
        self.peers.values().all(Peer::has_all_messages)
    }

    pub fn receive(
        &mut self,
        elapsed: Duration,
        local: &mut LocalPeer,
        players: &mut Players,
    ) -> Result<(), Error> {
        self.endpoint.transport.advance(elapsed)?;
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match self.endpoint.poll(&mut local.stats) {
                None => break,
                Some(TransportEvent::Connected(connection)) => self.accept(connection, local),
                Some(TransportEvent::Disconnected(connection, why)) => {
                    let reason = match why {
                        CloseReason::TimedOut => DisconnectReason::TimedOut,
                        _ => DisconnectReason::Left,
                    };
                    if let Some(mut peer) = self.peers.remove(&connection) {
                        peer.close(reason, players);
                    }
                }
                Some(TransportEvent::Packet(connection)) => {
                    if let Some(peer) = self.peers.get_mut(&connection)
                        && peer
                            .read_packet(&self.endpoint.received, local, players)
                            .is_err()
                    {
                        local.stats.bad_packets += 1;
                    }
                }
            }
        }
        Ok(())
    }

    fn accept(&mut self, connection: ConnectionId, local: &mut LocalPeer) {
        let world = &local.world;
        if self.peers.len() < world.rules().settings.max_players + MAX_WAITING {
            let peer = Peer::new(
                world.context.tick,
                self.endpoint.transport.account(connection),
            );
            self.peers.entry(connection).or_insert(peer);
        } else {
            local.stats.note_refusal(Refusal::Full);
            self.endpoint.transport.disconnect(connection);
        }
    }

    /// Keeps the transport going after a shutdown, so that goodbyes leave and nobody new waits.
    pub fn refuse_all(&mut self, elapsed: Duration) -> Result<(), Error> {
        let Endpoint {
            transport,
            received,
            ..
        } = &mut self.endpoint;
        transport.advance(elapsed)?;
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match transport.poll(received) {
                None => break,
                Some(TransportEvent::Connected(connection)) => transport.disconnect(connection),
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Reads messages, and lets players leave and join. Must come before any hook of a tick.
    pub fn begin_tick(&mut self, local: &mut LocalPeer, players: &mut Players) {
        for peer in self.peers.values_mut() {
            peer.begin_tick(local, &self.fingerprint, players);
        }
        self.close_silent_and_replaced(&local.world, players);
        players.time_out_awaited(local.world.context.tick);
        players.run_on_leave(&mut local.world);
        for peer in self.peers.values_mut() {
            peer.admit(local, players);
        }
    }

    fn close_silent_and_replaced(&mut self, world: &World, players: &mut Players) {
        let joining = self
            .peers
            .values()
            .filter_map(|peer| peer.join_attempt()?.credential());
        let credentials: Vec<_> = joining.collect();
        for peer in self.peers.values_mut() {
            if peer.has_timed_out(world) {
                peer.close(DisconnectReason::TimedOut, players);
            } else if let Some(credential) = peer.player().and_then(|it| players.credential(it))
                && credentials.contains(&credential)
            {
                peer.close(DisconnectReason::Replaced, players);
            }
        }
    }

    pub fn kick(&mut self, player: PlayerId, reason: String, players: &mut Players) {
        let mut peers = self.peers.values_mut();
        let reason = DisconnectReason::Kicked(reason);
        match peers.find(|peer| peer.player() == Some(player)) {
            Some(peer) => peer.close(reason, players),
            None => players.stop_awaiting(player, reason),
        }
    }

    /// Sends each connection what it is owed at the end of a tick. `send_frame` serves those in the game.
    pub fn send(
        &mut self,
        tick: Tick,
        stats: &mut Stats,
        mut send_frame: impl FnMut(&mut ClientSession, Recipient<'_>),
    ) {
        let endpoint = &mut self.endpoint;
        self.peers.retain(|&connection, peer| {
            peer.answer_greeting(connection, tick, endpoint, stats);
            if let Some((session, channels)) = peer.playing() {
                let player = session.player;
                send_frame(
                    session,
                    Recipient {
                        connection,
                        player,
                        channels,
                        endpoint,
                        stats,
                    },
                );
            }
            let done = peer.send_goodbye(connection, endpoint, stats);
            if done {
                endpoint.transport.disconnect(connection);
            }
            !done
        });
    }

    pub fn close_all(&mut self, stats: &mut Stats, players: &mut Players) {
        // There is no later tick in which to repeat the goodbye.
        const COPIES: usize = 5;
        for (connection, mut peer) in std::mem::take(&mut self.peers) {
            peer.close(DisconnectReason::ServerClosed, players);
            for _ in 0..COPIES {
                peer.send_goodbye(connection, &mut self.endpoint, stats);
            }
            self.endpoint.transport.disconnect(connection);
        }
    }
}
