//! QUIC, set up for a game's datagrams and little else.

use std::{
    any::Any,
    sync::Arc,
    time::{Duration, Instant},
};

use quinn_proto::{
    Endpoint, EndpointConfig, ServerConfig, TransportConfig, VarInt,
    congestion::{Controller, ControllerFactory},
    crypto::rustls::QuicServerConfig,
};

use crate::transport::{
    TransportError,
    token::TIMEOUT_SECONDS,
    web::server::{Certificate, MAX_REQUEST_BYTES},
};

/// HTTP/3 needs three, and browsers may open some that mean nothing. None is ever read.
const MAX_ONE_WAY_STREAMS: u32 = 8;
const MAX_STREAM_BYTES: u32 = 2 * MAX_REQUEST_BYTES as u32;
/// Datagrams are read as they arrive, and sent at once, so these hold one burst.
const DATAGRAMS_IN_BYTES: usize = 16 << 10;
const DATAGRAMS_OUT_BYTES: usize = 96 << 10;
/// Large enough that QUIC's pacing lets the largest server frame out at once.
const MAX_BYTES_IN_FLIGHT: u64 = 8 << 20;
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(5);

pub(super) fn endpoint(certificate: &Certificate) -> Result<Endpoint, TransportError> {
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(1_u32.into())
        .max_concurrent_uni_streams(MAX_ONE_WAY_STREAMS.into())
        .stream_receive_window((MAX_REQUEST_BYTES as u32).into())
        .receive_window(MAX_STREAM_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAMS_IN_BYTES))
        .datagram_send_buffer_size(DATAGRAMS_OUT_BYTES)
        .max_idle_timeout(Some(
            VarInt::from_u32(u32::from(TIMEOUT_SECONDS) * 1000).into(),
        ))
        .keep_alive_interval(Some(KEEP_ALIVE_INTERVAL))
        // Retransmits a lost handshake packet sooner than the default's second.
        .initial_rtt(Duration::from_millis(100))
        // It would gain 3% on a full packet.
        .mtu_discovery_config(None)
        .congestion_controller_factory(Arc::new(FixedWindow));
    let tls = QuicServerConfig::try_from(certificate.tls_config(b"h3")?)
        .map_err(TransportError::other)?;
    let mut server = ServerConfig::with_crypto(Arc::new(tls));
    server.transport_config(Arc::new(transport));
    Ok(Endpoint::new(
        Arc::new(EndpointConfig::default()),
        Some(Arc::new(server)),
        false,
        None,
    ))
}

/// The runtime backs off from a full link itself, and picks what to leave out. QUIC's own control would
/// take random loss for congestion, and queue server frames until they are stale.
struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        MAX_BYTES_IN_FLIGHT
    }

    fn initial_window(&self) -> u64 {
        MAX_BYTES_IN_FLIGHT
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}
