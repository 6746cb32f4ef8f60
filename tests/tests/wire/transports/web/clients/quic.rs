//! A WebTransport session.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use prediction_tests::support::loopback::plain_socket;
use quinn_proto::coding::Codec;
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{
    ClientConfig, Connection, DatagramEvent, Dir, Endpoint, Event, TransportConfig, VarInt,
};

use super::identity::Identity;
use super::{Closed, Pipe};

pub struct QuicPipe {
    socket: UdpSocket,
    endpoint: Endpoint,
    connection: Connection,
    now: Instant,
    request: Vec<u8>,
    is_closed: bool,
}

/// A headers frame with `:method CONNECT`, `:protocol webtransport` and an origin.
pub fn request_from(origin: &str) -> Vec<u8> {
    let fields = b"\0\0\xcf\x27\x02:protocol\x0cwebtransport\x5f\x4b";
    headers_frame(&[fields, &[origin.len() as u8][..], origin.as_bytes()].concat())
}

pub fn headers_frame(fields: &[u8]) -> Vec<u8> {
    let mut frame = vec![1];
    VarInt::from_u32(fields.len() as u32).encode(&mut frame);
    [&frame, fields].concat()
}

impl QuicPipe {
    pub fn open(server: SocketAddr, trusted: &Identity, request: Vec<u8>) -> Self {
        let tls = QuicClientConfig::try_from(trusted.client_config(b"h3")).unwrap();
        let (mut config, mut transport) =
            (ClientConfig::new(Arc::new(tls)), TransportConfig::default());
        transport.mtu_discovery_config(None);
        config.transport_config(Arc::new(transport));
        let (mut endpoint, now) = (
            Endpoint::new(Arc::default(), None, false, None),
            Instant::now(),
        );
        let (_, connection) = endpoint.connect(now, config, server, "localhost").unwrap();
        Self {
            socket: plain_socket().0,
            endpoint,
            connection,
            now,
            request,
            is_closed: false,
        }
    }

    fn flush(&mut self) {
        let mut bytes = Vec::new();
        while let Some(transmit) = self.connection.poll_transmit(self.now, 1, &mut bytes) {
            self.socket
                .send_to(&bytes[..transmit.size], transmit.destination)
                .unwrap();
            bytes.clear();
        }
    }
}

impl Pipe for QuicPipe {
    fn advance(&mut self, elapsed: Duration) {
        self.now += elapsed;
        self.flush();
        let mut buffer = [0; 1500];
        while let Ok((len, from)) = self.socket.recv_from(&mut buffer) {
            let event = self.endpoint.handle(
                self.now,
                from,
                None,
                None,
                buffer[..len].into(),
                &mut Vec::new(),
            );
            if let Some(DatagramEvent::ConnectionEvent(_, event)) = event {
                self.connection.handle_event(event);
            }
        }
        self.connection.handle_timeout(self.now);
        while let Some(event) = self.connection.poll() {
            match event {
                Event::Connected => {
                    let stream = self.connection.streams().open(Dir::Bi).unwrap();
                    self.connection
                        .send_stream(stream)
                        .write(&self.request)
                        .unwrap();
                }
                Event::ConnectionLost { .. } => self.is_closed = true,
                _ => {}
            }
        }
    }

    fn send(&mut self, message: &[u8]) {
        _ = self
            .connection
            .datagrams()
            .send(bytes::Bytes::from([&[0], message].concat()), true);
        self.flush();
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed> {
        match self.connection.datagrams().recv() {
            None if self.is_closed => Err(Closed),
            datagram => Ok(datagram.map(|it| it[1..].to_vec())),
        }
    }
}
