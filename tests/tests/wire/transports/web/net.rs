//! A keyed server for browsers, of any kind.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use prediction::transport::{
    Access, Certificate, CloseReason, ConnectToken, PrivateKey, Refusal, Transport, TransportEvent,
    WebSocketServer, WebTransportServer,
};
use prediction_tests::support::loopback::until;
use prediction_tests::support::net::TICK;

use super::clients::identity::Identity;
use super::clients::quic::{QuicPipe, request_from};
use super::clients::websocket::WebSocketPipe;
use super::clients::{ORIGIN, WebClient};
use crate::transports::end::End;

pub const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    WebTransport,
    Ws,
    Wss,
}

pub const KINDS: [Kind; 3] = [Kind::WebTransport, Kind::Ws, Kind::Wss];

impl Kind {
    pub fn connect(
        self,
        address: SocketAddr,
        trusted: &Identity,
        origin: &str,
        token: Option<Vec<u8>>,
    ) -> WebClient {
        match self {
            Self::WebTransport => WebClient::new(
                QuicPipe::open(address, trusted, request_from(origin)),
                token,
            ),
            Self::Ws => WebClient::new(WebSocketPipe::open(address, None, origin), token),
            Self::Wss => WebClient::new(WebSocketPipe::open(address, Some(trusted), origin), token),
        }
    }

    /// It takes pages of `ORIGIN`, and three connections.
    pub fn serve(
        self,
        certificate: &Certificate,
        access: Option<Access>,
    ) -> (Box<dyn Transport>, SocketAddr) {
        macro_rules! bind {
            ($server:ty, $certificate:expr) => {{
                let server = match access {
                    Some(access) => <$server>::bind_keyed("127.0.0.1:0", $certificate, access),
                    None => <$server>::bind("127.0.0.1:0", $certificate),
                };
                let server = server
                    .and_then(|it| {
                        it.origins(&[" HTTPS://Example.com:443/"])?
                            .max_connections(3)
                    })
                    .unwrap();
                let address = server.local_addr();
                (Box::new(server), address)
            }};
        }
        match self {
            Self::WebTransport => bind!(WebTransportServer, certificate.clone()),
            _ => bind!(
                WebSocketServer,
                (self == Self::Wss).then(|| certificate.clone())
            ),
        }
    }
}

pub struct Net {
    pub kind: Kind,
    pub key: PrivateKey,
    pub identity: Identity,
    pub certificate: Certificate,
    pub address: SocketAddr,
    pub server: End<Box<dyn Transport>>,
}

impl Net {
    pub fn keyed(kind: Kind) -> Self {
        Self::new(kind, true)
    }

    pub fn new(kind: Kind, is_keyed: bool) -> Self {
        let (key, identity) = (PrivateKey::generate(), Identity::new());
        let certificate = identity.load().unwrap();
        let (server, address) =
            kind.serve(&certificate, is_keyed.then(|| Access::new(key.clone())));
        Self {
            kind,
            key,
            identity,
            certificate,
            address,
            server: End::new(server),
        }
    }

    pub fn token(&self, account: u64) -> Option<Vec<u8>> {
        Some(
            ConnectToken::issue(&self.key, account, &[self.address], HOUR)
                .unwrap()
                .to_bytes(),
        )
    }

    pub fn client(&self, token: Option<Vec<u8>>) -> WebClient {
        self.kind
            .connect(self.address, &self.identity, ORIGIN, token)
    }

    pub fn tick(&mut self, client: &mut End<WebClient>) {
        client.update(TICK);
        self.server.update(TICK);
    }

    /// Gives the client once it is in, or else why it is not.
    pub fn admit(&mut self, client: WebClient) -> Result<End<WebClient>, CloseReason> {
        let mut client = End::new(client);
        until(|| {
            self.tick(&mut client);
            !client.events.is_empty()
        });
        match client.events[0] {
            TransportEvent::Disconnected(_, reason) => Err(reason),
            _ => Ok(client),
        }
    }

    pub fn join(&mut self) -> End<WebClient> {
        self.admit(self.client(self.token(42))).unwrap()
    }

    pub fn refusals(&self) -> Vec<(Refusal, u64)> {
        let mut counts = BTreeMap::new();
        self.server.transport.count_refusals(&mut counts);
        counts.into_iter().collect()
    }
}
