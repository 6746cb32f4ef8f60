//! What a protocol must do to carry a browser's messages.

use std::{net::SocketAddr, time::Duration};

use rustls::AlertDescription;

use crate::transport::{
    ConnectionId, MAX_PACKET_BYTES, TransportError, TransportKind, web::message::WebMessage,
};

/// Connections that are in their handshake, or closing.
pub(in crate::transport::web) const MAX_STRANGERS: usize = 256;
/// The headers with which a browser asks to connect. They may hold the site's cookies.
pub(in crate::transport::web) const MAX_REQUEST_BYTES: usize = 16 << 10;

pub(in crate::transport::web) trait Listener {
    const KIND: TransportKind;

    fn address(&self) -> SocketAddr;

    /// Starts an update, in which it may accept `accepts` connections while `strangers` are in their handshake.
    fn advance(
        &mut self,
        elapsed: Duration,
        accepts: usize,
        strangers: usize,
    ) -> Result<(), TransportError>;

    /// With [`ListenerEvent::Message`], it replaces the contents of `message`. Ids ascend.
    fn poll(&mut self, message: &mut Vec<u8>) -> Option<(ConnectionId, ListenerEvent)>;

    fn send(&mut self, to: ConnectionId, message: WebMessage<'_>);

    /// Closes a connection at once. It has no further event.
    fn remove(&mut self, connection: ConnectionId);

    fn max_packet_bytes(&self, _: ConnectionId) -> usize {
        MAX_PACKET_BYTES
    }

    fn expect_connections(&mut self, _connections: usize) {}

    fn reserve_packets(&mut self, _packets: usize) {}
}

pub(in crate::transport::web) enum ListenerEvent {
    Accepted,
    /// It can now carry messages.
    Upgraded {
        origin: Option<String>,
    },
    Message,
    /// The caller then removes it.
    Ended(Ending),
}

#[derive(Clone, Copy)]
pub(in crate::transport::web) enum Ending {
    Closed,
    TimedOut,
    Malformed,
    CertificateRejected,
}

impl Ending {
    pub fn of_alert(alert: AlertDescription) -> Self {
        use AlertDescription::*;
        match alert {
            BadCertificate
            | CertificateExpired
            | CertificateRevoked
            | CertificateUnknown
            | UnknownCA
            | UnsupportedCertificate => Self::CertificateRejected,
            _ => Self::Malformed,
        }
    }
}
