//! A client's connection to its server, and the local time that it is measured in.

use std::time::Duration;

use crate::connection::DisconnectReason;
use crate::error::Error;
use crate::protocol::{Channels, ClientMessage, Endpoint, PACKET_BITS, Sending};
use crate::settings::Settings;
use crate::stats::Stats;
use crate::transport::{CloseReason, ConnectionId, Transport, TransportEvent, TransportKind};
use crate::world::Rules;

pub(super) struct ServerConnection {
    pub endpoint: Endpoint,
    pub channels: Channels,
    id: Option<ConnectionId>,
    /// The local time in ticks, and when a valid packet last came and one last left.
    now: f64,
    last_received: f64,
    last_sent: f64,
}

impl ServerConnection {
    pub fn new(mut transport: Box<dyn Transport>, settings: &Settings) -> Self {
        let ticks = settings.tick_rate.div_ceil(4) as usize;
        transport.reserve_packets(1, ticks * settings.max_packets_per_tick);
        Self {
            endpoint: Endpoint::new(transport),
            channels: Channels::default(),
            id: None,
            now: 0.0,
            last_received: 0.0,
            last_sent: f64::NEG_INFINITY,
        }
    }

    pub fn is_open(&self) -> bool {
        self.id.is_some()
    }

    pub fn transport_kind(&self) -> Option<TransportKind> {
        Some(self.endpoint.transport.transport_kind(self.id?))
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    pub fn ticks_since_send(&self) -> f64 {
        self.now - self.last_sent
    }

    pub fn packet_bits(&self) -> usize {
        self.id
            .map_or(PACKET_BITS, |id| self.endpoint.packet_bits(id))
    }

    /// Takes the round trip in ticks.
    pub fn sending(&self, round_trip: f64) -> Sending {
        Sending::eager(self.now, round_trip, self.packet_bits())
    }

    pub fn has_fragments_due(&self) -> bool {
        self.channels.is_due(self.now)
    }

    /// Gives the time in ticks.
    pub fn advance(&mut self, elapsed: Duration, settings: &Settings) -> Result<f64, Error> {
        self.endpoint.transport.advance(elapsed)?;
        let elapsed = settings.fractional_ticks(elapsed);
        self.now += elapsed;
        Ok(elapsed)
    }

    /// Takes the transport's next event, if it has one, and says whether that is a packet. The packet
    /// is then in the endpoint.
    pub fn poll(&mut self, stats: &mut Stats) -> Result<Option<bool>, DisconnectReason> {
        match self.endpoint.poll(stats) {
            None => Ok(None),
            Some(TransportEvent::Packet(_)) => Ok(Some(true)),
            Some(TransportEvent::Connected(id)) => {
                self.id = Some(id);
                Ok(Some(false))
            }
            Some(TransportEvent::Disconnected(_, why)) => Err(match why {
                CloseReason::ClosedByPeer => DisconnectReason::ServerClosed,
                CloseReason::TimedOut => DisconnectReason::TimedOut,
                CloseReason::Unreachable => DisconnectReason::Unreachable,
                CloseReason::Refused => DisconnectReason::Refused,
            }),
        }
    }

    pub fn note_valid_packet(&mut self) {
        self.last_received = self.now;
    }

    pub fn check_timeout(&self, settings: &Settings) -> Result<(), DisconnectReason> {
        match self.id {
            _ if self.now - self.last_received <= settings.fractional_ticks(settings.timeout) => {
                Ok(())
            }
            Some(_) => Err(DisconnectReason::TimedOut),
            None => Err(DisconnectReason::Unreachable),
        }
    }

    /// Sends the packet that has been written.
    pub fn send(&mut self, stats: &mut Stats) {
        if let Some(id) = self.id {
            self.last_sent = self.now;
            self.endpoint.send(id, stats);
        }
    }

    /// Queues a reliable message, unless the server would drop it.
    pub fn queue(&mut self, rules: &Rules, message: &ClientMessage) -> Result<(), Error> {
        let bits = message.write_within_limits(rules)?;
        self.channels
            .control
            .send(&bits)
            .map_err(|_| Error::full_backlog())
    }

    /// Queues a message that the server is waiting for.
    pub fn reply(&mut self, message: &ClientMessage) {
        self.channels.control.send_urgent(&message.write());
    }

    pub fn close(&mut self) {
        if let Some(id) = self.id.take() {
            self.endpoint.transport.disconnect(id);
        }
    }
}
