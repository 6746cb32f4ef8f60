//! The predicting end: it joins, runs ahead of the server, and corrects its guesses from server frames.

mod authority;
mod compare;
mod connection;
mod event_matcher;
mod handshake;
mod input_blocks;
mod input_delay;
mod input_sampler;
mod input_sender;
mod kept_rows;
mod misprediction;
mod obstructions;
mod overlay;
mod peak_delay;
mod predictor;
mod recorded_tick;
mod server_speed;
mod session;
mod status;
mod time_sync;

use std::time::Duration;

use self::connection::ServerConnection;
use self::handshake::Handshake;
use self::session::Session;
use self::status::take_status;
use self::time_sync::TimeSync;
use crate::codec::BitReader;
use crate::connection::{Connection, DisconnectReason, JoinRequest};
use crate::error::Error;
use crate::local::LocalPeer;
use crate::protocol::{
    ClientMessage, Fingerprint, Greeting, Hello, MAX_EVENT_BYTES, PacketError, PacketKind,
    Reassembly, ServerMessage, read_goodbye,
};
use crate::transport::{MAX_PACKET_BYTES, Transport, TransportKind};
use crate::world::Rules;

const MAX_EVENTS_PER_UPDATE: usize = 8192;

enum ClientState {
    Joining(Handshake),
    Playing(Box<Session>),
}

pub(crate) struct Client {
    server: ServerConnection,
    state: ClientState,
    closed: Option<DisconnectReason>,
    parts: Reassembly,
    messages_sent: u64,
}

impl Client {
    pub fn new(
        rules: &Rules,
        transport: Box<dyn Transport>,
        request: JoinRequest,
    ) -> Result<Self, Error> {
        let limit = JoinRequest::MAX_PAYLOAD_BYTES;
        if request.payload.len() > limit {
            let problem = format!("takes at most {limit} bytes, not {}", request.payload.len());
            return Err(Error::setting("payload", problem));
        }
        let mut server = ServerConnection::new(transport, &rules.settings);
        let fingerprint = Fingerprint::of(rules).hash;
        server.queue(
            rules,
            &ClientMessage::Hello(Hello {
                fingerprint,
                request,
            }),
        )?;
        Ok(Self {
            server,
            state: ClientState::Joining(Handshake::new()),
            closed: None,
            parts: Reassembly::default(),
            messages_sent: 0,
        })
    }

    /// It outlasts the connection.
    pub fn session(&self) -> Option<&Session> {
        match &self.state {
            ClientState::Joining(_) => None,
            ClientState::Playing(session) => Some(session),
        }
    }

    pub fn transport_kind(&self) -> Option<TransportKind> {
        self.server.transport_kind()
    }

    pub fn connection(&self) -> Connection {
        match (&self.closed, self.session()) {
            (Some(reason), _) => Connection::Disconnected(reason.clone()),
            (None, Some(session)) if session.is_loaded() => Connection::Connected,
            (None, Some(_)) => Connection::Loading,
            (None, None) => Connection::Connecting,
        }
    }

    pub fn update(&mut self, local: &mut LocalPeer, elapsed: Duration) -> Result<(), Error> {
        if self.closed.is_some() {
            return Ok(());
        }
        let settings = &local.world.rules().settings;
        let simulated = elapsed.min(settings.longest_update());
        local.stats.time_skipped = local.stats.time_skipped.saturating_add(elapsed - simulated);
        let skipped = settings.fractional_ticks(elapsed - simulated);
        let elapsed = self.server.advance(simulated, settings)?;
        if let ClientState::Playing(session) = &mut self.state {
            session.advance_clock(elapsed, skipped);
        }
        let received = self.receive(local);
        let alive =
            received.and_then(|()| self.server.check_timeout(&local.world.rules().settings));
        match (alive, &mut self.state) {
            (Err(reason), _) => self.close(local, reason),
            _ if !self.server.is_open() => {}
            (_, ClientState::Joining(handshake)) => {
                handshake.greet(&mut self.server, &mut local.stats)
            }
            (_, ClientState::Playing(session)) => session.update(local, &mut self.server),
        }
        Ok(())
    }

    fn receive(&mut self, local: &mut LocalPeer) -> Result<(), DisconnectReason> {
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match self.server.poll(&mut local.stats)? {
                None => break,
                Some(false) => continue,
                Some(true) => {}
            }
            let packet = std::mem::take(&mut self.server.endpoint.received);
            let outcome = self.read_packet(local, &packet);
            self.server.endpoint.received = packet;
            match outcome {
                Ok(Some(goodbye)) => return Err(goodbye),
                Ok(None) => self.server.note_valid_packet(),
                Err(PacketError::Malformed) => local.stats.bad_packets += 1,
                Err(PacketError::Stale) => {}
            }
        }
        Ok(())
    }

    /// Gives the reason if the packet ends the connection.
    fn read_packet(
        &mut self,
        local: &mut LocalPeer,
        packet: &[u8],
    ) -> Result<Option<DisconnectReason>, PacketError> {
        if packet.len() > MAX_PACKET_BYTES {
            return Err(PacketError::Malformed);
        }
        let whole;
        let packet = if Reassembly::is_part(packet) {
            whole = self.parts.add(packet)?.ok_or(PacketError::Stale)?;
            &whole
        } else {
            packet
        };
        let reader = &mut BitReader::new(packet);
        match (PacketKind::read(reader)?, &mut self.state) {
            (PacketKind::Goodbye, _) => return Ok(Some(read_goodbye(reader)?)),
            (PacketKind::Greeting, ClientState::Joining(handshake)) => {
                if let Some(refusal) = Greeting::read_version(reader)? {
                    return Ok(Some(refusal));
                }
                let (answer, channel_data) = Greeting::read(reader, true)?;
                handshake.take_answer(answer);
                self.server.channels.accept(channel_data);
                self.read_welcome(local);
            }
            (PacketKind::Frame, ClientState::Playing(session)) => {
                session.read_frame(local, &mut self.server, reader)?
            }
            (PacketKind::Greeting | PacketKind::Frame, _) => return Err(PacketError::Stale),
            (PacketKind::Inputs, _) => return Err(PacketError::Malformed),
        }
        Ok(None)
    }

    /// Reads the messages of the handshake. Any that follow the welcome are the session's.
    fn read_welcome(&mut self, local: &mut LocalPeer) {
        while let ClientState::Joining(handshake) = &self.state
            && let Some((sent, arrival)) = handshake.answered()
            && let Some(bytes) = self.server.channels.control.receive(MAX_EVENT_BYTES)
        {
            let rules = local.world.rules();
            match bytes.and_then(|bytes| ServerMessage::read(&bytes, rules)) {
                Ok(ServerMessage::Describe) => {
                    self.server
                        .reply(&ClientMessage::Description(Fingerprint::of(rules).text));
                }
                Ok(ServerMessage::Status(status)) => {
                    _ = take_status(status, &mut local.world.context)
                }
                Ok(ServerMessage::Welcome(welcome)) => {
                    let clock = TimeSync::new(self.server.now(), sent, arrival, &rules.settings);
                    let mut session = Session::new(&local.world.context, welcome, clock, arrival);
                    local.world.context.client = Some(welcome.player);
                    local.world.context.seed = welcome.seed;
                    local.presenter.set_player(welcome.player);
                    session.read_messages(local, &mut self.server);
                    self.state = ClientState::Playing(Box::new(session));
                }
                _ => local.stats.bad_packets += 1,
            }
        }
    }

    /// Whether none of the game's messages is still on its way.
    pub fn is_flushed(&self) -> bool {
        self.closed.is_some()
            || self.session().map_or(0, Session::messages_taken) >= self.messages_sent
    }

    /// Queues one of the game's messages.
    pub fn queue(&mut self, rules: &Rules, message: &ClientMessage) -> Result<(), Error> {
        match &self.closed {
            Some(reason) => Err(Error::Disconnected(reason.clone())),
            None => self
                .server
                .queue(rules, message)
                .map(|()| self.messages_sent += 1),
        }
    }

    pub fn close(&mut self, local: &mut LocalPeer, reason: DisconnectReason) {
        if self.closed.is_some() {
            return;
        }
        self.closed = Some(reason);
        self.close_connection();
        if let ClientState::Playing(session) = &mut self.state {
            session.end(local);
        }
        // A panic may have cut a tick short.
        local.world.compact();
        let verified = self.session().map(Session::verified);
        local
            .presenter
            .close(&local.world.tables, &local.world.context, verified);
    }

    /// Records the ticks that have been waiting for more of the server's packets.
    pub fn finish_recording(&mut self, local: &mut LocalPeer) {
        if let ClientState::Playing(session) = &mut self.state {
            session.finish_recording(local);
        }
    }

    /// Runs none of the game's code.
    pub fn close_connection(&mut self) {
        self.server.close();
    }
}
