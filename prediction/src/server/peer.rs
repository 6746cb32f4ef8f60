//! One connection, from its greeting to its goodbye. Nothing that it sends is trusted.

use std::time::Duration;

use super::credential::JoinAttempt;
use super::players::Players;
use super::session::ClientSession;
use super::status_sender::send_whole_status;
use crate::codec::{BitReader, DecodeError};
use crate::connection::DisconnectReason;
use crate::ids::{PlayerId, Tick};
use crate::local::LocalPeer;
use crate::protocol::{
    Channels, ClientMessage, Endpoint, Fingerprint, Greeting, PacketKind, Reassembly, Sending,
    ServerMessage, Welcome, write_goodbye,
};
use crate::stats::Stats;
use crate::transport::{ConnectionId, MAX_PACKET_BYTES, Refusal};
use crate::world::World;

/// For how many ticks a goodbye is repeated before the connection is closed.
const GOODBYES: u32 = 15;
/// Loading may block a client's loop. UDP allows no longer silence.
const LOADING_TIMEOUT: Duration = Duration::from_secs(30);

enum PeerState {
    AwaitingHello,
    /// Its fingerprint differs. Waiting for the text, to name the difference.
    AwaitingDescription,
    /// Waiting for the next tick's `on_join`.
    Joining(JoinAttempt),
    Playing(Box<ClientSession>),
    /// Being told why it must go.
    Closing {
        reason: DisconnectReason,
        goodbyes: u32,
    },
}

impl PeerState {
    fn closing(reason: DisconnectReason) -> Self {
        let goodbyes = 0;
        Self::Closing { reason, goodbyes }
    }
}

pub(super) struct Peer {
    state: PeerState,
    account: Option<u64>,
    channels: Channels,
    parts: Reassembly,
    /// The tick before which the last valid packet came, or the connection.
    last_received: Tick,
    connected: Tick,
    /// The answer to the newest greeting, until it is sent.
    answer: Option<Greeting>,
    /// How many packets have been read since the last tick.
    packets: usize,
}

impl Peer {
    pub fn new(now: Tick, account: Option<u64>) -> Self {
        Self {
            account,
            state: PeerState::AwaitingHello,
            channels: Channels::default(),
            parts: Reassembly::default(),
            last_received: now,
            connected: now,
            answer: None,
            packets: 0,
        }
    }

    pub fn session(&self) -> Option<&ClientSession> {
        match &self.state {
            PeerState::Playing(session) => Some(session),
            _ => None,
        }
    }

    pub fn playing(&mut self) -> Option<(&mut ClientSession, &mut Channels)> {
        match &mut self.state {
            PeerState::Playing(session) => Some((session, &mut self.channels)),
            _ => None,
        }
    }

    pub fn player(&self) -> Option<PlayerId> {
        self.session().map(|it| it.player)
    }

    pub fn join_attempt(&self) -> Option<&JoinAttempt> {
        match &self.state {
            PeerState::Joining(attempt) => Some(attempt),
            _ => None,
        }
    }

    /// A handshake gets one timeout in all, so that chatter can't hold a place for ever.
    pub fn has_timed_out(&self, world: &World) -> bool {
        let settings = &world.rules().settings;
        let (since, timeout) = match self.session() {
            None => (self.connected, settings.timeout),
            Some(it) if it.has_loaded(world) => (self.last_received, settings.timeout),
            Some(_) => (self.last_received, settings.timeout.max(LOADING_TIMEOUT)),
        };
        world.context.tick.since(since) > settings.ticks(timeout)
    }

    /// Whether the client has acknowledged all of the game's messages.
    pub fn has_all_messages(&self) -> bool {
        let mark = self.session().and_then(|it| it.last_message_mark);
        mark.is_none_or(|it| self.channels.control.has_delivered(it))
    }

    pub fn read_packet(
        &mut self,
        packet: &[u8],
        local: &mut LocalPeer,
        players: &mut Players,
    ) -> Result<(), DecodeError> {
        self.packets += 1;
        let limit = local.world.rules().settings.limits.packets_per_tick;
        if packet.len() > MAX_PACKET_BYTES || self.packets > limit {
            return Err(DecodeError::TooLarge);
        }
        let whole;
        let packet = if Reassembly::is_part(packet) {
            let Some(packet) = self.parts.add(packet)? else {
                return Ok(());
            };
            whole = packet;
            &whole
        } else {
            packet
        };
        let now = local.world.context.tick;
        let reader = &mut BitReader::new(packet);
        let channel_data = match (PacketKind::read(reader)?, &mut self.state) {
            (_, PeerState::Closing { .. }) => return Ok(()),
            (PacketKind::Greeting, state) => {
                if let Some(reason) = Greeting::read_version(reader)? {
                    if !matches!(state, PeerState::AwaitingHello) {
                        return Err(DecodeError::Invalid);
                    }
                    self.refuse(reason, &mut local.stats, players);
                    return Ok(());
                }
                let (greeting, channel_data) = Greeting::read(reader, false)?;
                let arrival = Some(now);
                self.answer = Some(Greeting {
                    arrival,
                    ..greeting
                });
                channel_data
            }
            (PacketKind::Inputs, PeerState::Playing(session)) => {
                session.read_inputs(packet, &mut local.world)?
            }
            _ => return Err(DecodeError::Invalid),
        };
        self.channels.accept(channel_data);
        self.last_received = now;
        Ok(())
    }

    /// Takes one tick's share of its reliable messages, and starts the next tick's count of packets.
    pub fn begin_tick(&mut self, local: &mut LocalPeer, ours: &Fingerprint, players: &mut Players) {
        self.packets = 0;
        if let Some((session, channels)) = self.playing() {
            session
                .presses
                .receive(channels, &local.world, &mut local.stats);
        }
        let limits = local.world.rules().settings.limits;
        for _ in 0..limits.messages_per_tick {
            let limit = match &self.state {
                PeerState::AwaitingDescription => Fingerprint::MAX_BYTES,
                // What follows its hello waits until it is in the game.
                PeerState::Joining(_) => return,
                PeerState::Playing(it) if it.inbox.len() >= limits.messages_per_tick => return,
                _ => {
                    ClientMessage::OWN_BYTES.max(limits.message_bytes + ClientMessage::HEADER_BYTES)
                }
            };
            let Some(bytes) = self.channels.control.receive(limit) else {
                return;
            };
            let message = bytes.and_then(|bytes| ClientMessage::read(&bytes, local.world.rules()));
            match (message, &mut self.state) {
                (Ok(ClientMessage::Hello(hello)), PeerState::AwaitingHello) => {
                    self.state = if hello.fingerprint == ours.hash {
                        let (request, account) = (hello.request, self.account);
                        PeerState::Joining(JoinAttempt { request, account })
                    } else {
                        self.channels
                            .control
                            .send_urgent(&ServerMessage::Describe.write());
                        PeerState::AwaitingDescription
                    };
                }
                (Ok(ClientMessage::Description(text)), PeerState::AwaitingDescription) => {
                    let reason = DisconnectReason::Incompatible(ours.difference(&text));
                    self.refuse(reason, &mut local.stats, players);
                }
                (Ok(ClientMessage::Message(to, _, value)), PeerState::Playing(session)) => {
                    let now = local.world.context.tick;
                    session
                        .inbox
                        .push(to, value, session.timing.newest_tick(), now);
                }
                (Ok(ClientMessage::ToServer(_, value)), PeerState::Playing(session)) => {
                    session.inbox.taken += 1;
                    local
                        .presenter
                        .streams()
                        .client_messages
                        .push((session.player, value));
                }
                (Ok(ClientMessage::ToServer(..)), PeerState::AwaitingDescription)
                | (Ok(_), PeerState::Closing { .. }) => {}
                (Ok(ClientMessage::Ready(version)), PeerState::Playing(session)) => {
                    session.ready_for = version
                }
                (Ok(ClientMessage::Applied(id, applied)), PeerState::Playing(session)) => {
                    session.frames.acknowledge_large(id, applied);
                }
                (Ok(ClientMessage::Repair), PeerState::Playing(session)) => {
                    session.steps.wants_repair = true;
                    local.stats.desyncs += 1;
                }
                _ => local.stats.bad_packets += 1,
            }
        }
    }

    /// Runs `on_join`, if it is waiting for that.
    pub fn admit(&mut self, local: &mut LocalPeer, players: &mut Players) {
        let world = &mut local.world;
        let PeerState::Joining(attempt) = &mut self.state else {
            return;
        };
        // Two connections of one player asked at once. The next tick replaces the first.
        if players.is_connected(attempt) {
            return;
        }
        let attempt = std::mem::take(attempt);
        // This stands if `on_join` panics.
        self.state = PeerState::closing(DisconnectReason::Rejected(
            "the server failed while the player joined".into(),
        ));
        match players.admit(world, attempt) {
            Ok((player, ticket)) => {
                let (now, seed) = (world.context.tick, world.context.seed);
                self.state = PeerState::Playing(Box::new(ClientSession::new(
                    player,
                    now,
                    &world.rules().settings,
                )));
                send_whole_status(player, &world.context, &mut self.channels);
                let welcome = ServerMessage::Welcome(Welcome {
                    player,
                    ticket,
                    seed,
                });
                self.channels.control.send_urgent(&welcome.write());
            }
            Err(reason) => {
                local.stats.note_refusal(match reason {
                    DisconnectReason::Full => Refusal::Full,
                    _ => Refusal::Rejected,
                });
                self.state = PeerState::closing(reason);
            }
        }
    }

    pub fn answer_greeting(
        &mut self,
        to: ConnectionId,
        tick: Tick,
        endpoint: &mut Endpoint,
        stats: &mut Stats,
    ) {
        if let Some(answer) = self.answer.take() {
            // A client that greets has not been welcomed yet, and reads nothing else.
            self.channels.control.repeat();
            let sending = Sending::eager(tick.as_f64(), 0.0, endpoint.packet_bits(to));
            answer.write(&mut self.channels, sending, &mut endpoint.out);
            endpoint.send(to, stats);
        }
    }

    /// Sends its goodbye, if it is closing. Says whether that was the last.
    pub fn send_goodbye(
        &mut self,
        to: ConnectionId,
        endpoint: &mut Endpoint,
        stats: &mut Stats,
    ) -> bool {
        let PeerState::Closing { reason, goodbyes } = &mut self.state else {
            return false;
        };
        write_goodbye(reason, &mut endpoint.out);
        endpoint.send(to, stats);
        *goodbyes += 1;
        *goodbyes == GOODBYES
    }

    /// The first reason stands.
    pub fn close(&mut self, reason: DisconnectReason, players: &mut Players) {
        if matches!(self.state, PeerState::Closing { .. }) {
            return;
        }
        let leaving = self.player().map(|player| (player, reason.clone()));
        players.leaving.extend(leaving);
        self.channels = Channels::default();
        self.state = PeerState::closing(reason);
    }

    fn refuse(&mut self, reason: DisconnectReason, stats: &mut Stats, players: &mut Players) {
        tracing::warn!("refused a client: {reason}");
        stats.note_refusal(Refusal::Incompatible);
        stats.last_refusal = Some(reason.clone());
        self.close(reason, players);
    }
}
