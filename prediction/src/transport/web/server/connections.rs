//! Takes a listener's connections through their handshake, and makes a transport of them.

use std::{collections::BTreeMap, time::Duration};

use super::{
    certificate::Certificate,
    handshake::WebHandshake,
    listener::{Ending, Listener, ListenerEvent, MAX_STRANGERS},
    origins::Origins,
};
use crate::transport::{
    CloseReason, ConnectionId, Refusal, TransportError, TransportEvent,
    listen::{DEFAULT_CONNECTIONS, check_max_connections},
    token::{Access, Gate},
    web::message::WebMessage,
};

/// Each costs a signature.
const MAX_ACCEPTS_PER_UPDATE: usize = 16;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a stranger keeps its place among too many, and a closing connection has to hear why.
const GRACE: Duration = Duration::from_secs(1);
/// One long update, such as a level's loading, must not use up the time to connect.
const MAX_WAIT_PER_UPDATE: Duration = Duration::from_secs(1);
const REPEAT_INTERVAL: Duration = Duration::from_millis(100);

struct Stranger {
    stage: Stage,
    since: Duration,
    next_repeat: Duration,
}

enum Stage {
    Upgrading,
    Challenged(Box<WebHandshake>),
    Closing(WebMessage<'static>),
}

pub(in crate::transport::web) struct WebConnections<L: Listener> {
    pub listener: L,
    gate: Gate,
    origins: Origins,
    certificate: Option<Certificate>,
    max_connections: usize,
    /// Each with its account.
    open: BTreeMap<ConnectionId, Option<u64>>,
    strangers: BTreeMap<ConnectionId, Stranger>,
    now: Duration,
}

impl<L: Listener> WebConnections<L> {
    pub fn new(
        mut listener: L,
        certificate: Option<Certificate>,
        access: Option<Access>,
    ) -> Result<Self, TransportError> {
        listener.expect_connections(DEFAULT_CONNECTIONS);
        Ok(Self {
            gate: Gate::new(access, listener.address())?,
            listener,
            origins: Origins::default(),
            certificate,
            max_connections: DEFAULT_CONNECTIONS,
            open: BTreeMap::new(),
            strangers: BTreeMap::new(),
            now: Duration::ZERO,
        })
    }

    pub fn set_origins(&mut self, origins: &[&str]) -> Result<(), TransportError> {
        self.origins = Origins::only(origins)?;
        Ok(())
    }

    pub fn set_max_connections(&mut self, connections: usize) -> Result<(), TransportError> {
        self.max_connections = check_max_connections(connections)?;
        self.listener.expect_connections(connections);
        Ok(())
    }

    pub fn reserve_packets(&mut self, connections: usize, packets: usize) {
        let connections = connections.min(self.max_connections);
        self.listener
            .reserve_packets(connections.saturating_mul(packets));
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    pub fn account(&self, connection: ConnectionId) -> Option<u64> {
        *self.open.get(&connection)?
    }

    pub fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        self.gate.count_refusals(counts);
    }

    pub fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.gate.advance(elapsed);
        self.now += elapsed.min(MAX_WAIT_PER_UPDATE);
        // The oldest give way, so that idle connections can't shut the door.
        let mut excess =
            (self.strangers.len() + MAX_ACCEPTS_PER_UPDATE).saturating_sub(MAX_STRANGERS);
        self.strangers.retain(|&connection, stranger| {
            let is_closing = matches!(stranger.stage, Stage::Closing(_));
            let limit = if is_closing || excess > 0 {
                GRACE
            } else {
                HANDSHAKE_TIMEOUT
            };
            if self.now - stranger.since <= limit {
                stranger.repeat(connection, self.now, &mut self.listener);
                return true;
            }
            excess = excess.saturating_sub(1);
            self.listener.remove(connection);
            if !is_closing {
                self.gate.note_refusal(Refusal::Handshake);
            }
            false
        });
        let room = MAX_STRANGERS.saturating_sub(self.strangers.len());
        (self.listener).advance(
            elapsed,
            room.min(MAX_ACCEPTS_PER_UPDATE),
            self.strangers.len(),
        )
    }

    pub fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        loop {
            let (connection, event) = self.listener.poll(packet)?;
            match event {
                ListenerEvent::Accepted => self.enter(connection, Stage::Upgrading),
                ListenerEvent::Upgraded { origin } if self.origins.allow(origin.as_deref()) => {
                    self.enter(connection, Stage::Challenged(Box::new(WebHandshake::new())));
                }
                // After the upgrade, since a page can't tell a failed one from a missing server.
                ListenerEvent::Upgraded { .. } => self.refuse(connection, Refusal::Origin),
                ListenerEvent::Message => {
                    if let Some(event) = self.read(connection, packet) {
                        return Some(event);
                    }
                }
                ListenerEvent::Ended(ending) => {
                    if let Some(event) = self.end(connection, ending) {
                        return Some(event);
                    }
                }
            }
        }
    }

    fn read(&mut self, connection: ConnectionId, bytes: &mut Vec<u8>) -> Option<TransportEvent> {
        let message = WebMessage::read(bytes);
        if matches!(message, Some(WebMessage::Goodbye)) {
            return self.end(connection, Ending::Closed);
        }
        if self.open.contains_key(&connection) {
            match message? {
                WebMessage::Packet(_) => {
                    WebMessage::strip_packet_header(bytes);
                    return Some(TransportEvent::Packet(connection));
                }
                // The answer was lost.
                WebMessage::Hello | WebMessage::Token { .. } => {
                    self.listener.send(connection, WebMessage::Open)
                }
                _ => {}
            }
            return None;
        }
        let Stage::Challenged(handshake) = &mut self.strangers.get_mut(&connection)?.stage else {
            return None;
        };
        match handshake.read(message, &self.gate, self.open.len() >= self.max_connections)? {
            Ok(account) => {
                self.strangers.remove(&connection);
                self.open.insert(connection, account);
                self.listener.send(connection, WebMessage::Open);
                Some(TransportEvent::Connected(connection))
            }
            Err(cause) => {
                self.refuse(connection, cause);
                None
            }
        }
    }

    fn end(&mut self, connection: ConnectionId, ending: Ending) -> Option<TransportEvent> {
        self.listener.remove(connection);
        match (
            self.strangers.remove(&connection).map(|it| it.stage),
            ending,
        ) {
            (Some(Stage::Closing(_)) | None, _) | (_, Ending::Closed) => {}
            (_, Ending::CertificateRejected) => {
                self.certificate
                    .iter()
                    .for_each(Certificate::warn_of_rejection);
                self.gate.note_refusal(Refusal::Certificate);
            }
            _ => self.gate.note_refusal(Refusal::Handshake),
        }
        self.open.remove(&connection)?;
        let reason = match ending {
            Ending::TimedOut => CloseReason::TimedOut,
            _ => CloseReason::ClosedByPeer,
        };
        Some(TransportEvent::Disconnected(connection, reason))
    }

    fn refuse(&mut self, connection: ConnectionId, cause: Refusal) {
        self.gate.note_refusal(cause);
        self.enter(connection, Stage::Closing(WebMessage::Refused));
    }

    fn enter(&mut self, connection: ConnectionId, stage: Stage) {
        let mut stranger = Stranger {
            stage,
            since: self.now,
            next_repeat: self.now,
        };
        if let (Stage::Challenged(_), Some(before)) =
            (&stranger.stage, self.strangers.get(&connection))
        {
            stranger.since = before.since;
        }
        stranger.repeat(connection, self.now, &mut self.listener);
        self.strangers.insert(connection, stranger);
    }

    pub fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if self.open.contains_key(&to) && packet.len() <= self.listener.max_packet_bytes(to) {
            self.listener.send(to, WebMessage::Packet(packet));
        }
    }

    pub fn disconnect(&mut self, connection: ConnectionId) {
        if self.open.remove(&connection).is_some() {
            self.enter(connection, Stage::Closing(WebMessage::Goodbye));
        }
    }
}

impl Stranger {
    fn repeat(&mut self, connection: ConnectionId, now: Duration, listener: &mut impl Listener) {
        let message = match &self.stage {
            Stage::Challenged(handshake) => WebMessage::Challenge(&handshake.challenge),
            Stage::Closing(message) => *message,
            Stage::Upgrading => return,
        };
        if now >= self.next_repeat {
            self.next_repeat = now + REPEAT_INTERVAL;
            listener.send(connection, message);
        }
    }
}

impl<L: Listener> Drop for WebConnections<L> {
    fn drop(&mut self) {
        for &connection in self.open.keys() {
            self.listener.send(connection, WebMessage::Goodbye);
        }
        for &connection in self.open.keys().chain(self.strangers.keys()) {
            self.listener.remove(connection);
        }
    }
}
