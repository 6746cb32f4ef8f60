//! Which clients a server admits.

use std::{
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use renetcode2::{NetcodeServer, ServerAuthentication, ServerConfig, ServerSocketConfig};

use super::{
    MAX_CONNECTIONS, PROTOCOL_ID,
    token::{PrivateKey, TokenId, check_addresses},
};
use crate::transport::TransportError;

/// Which [`ConnectToken`](super::ConnectToken)s a keyed [`UdpServer`](super::UdpServer) takes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Access {
    key: PrivateKey,
    public_addresses: Option<Vec<SocketAddr>>,
    earlier_tokens: Duration,
}

impl Access {
    /// Takes the tokens that were issued with `key`.
    pub fn new(key: PrivateKey) -> Self {
        Self {
            key,
            public_addresses: None,
            earlier_tokens: Duration::from_secs(2),
        }
    }

    /// One to eight addresses at which players reach the server. A token must name one of them.
    /// Port 0 stands for the port that the server listens on.
    ///
    /// The default is the address that it listens on, which won't do for `0.0.0.0` or behind NAT.
    pub fn public_addresses(mut self, addresses: &[SocketAddr]) -> Self {
        self.public_addresses = Some(addresses.to_vec());
        self
    }

    /// How long before the server started a token may have been issued. The default of 2 seconds
    /// allows for clocks that differ a little.
    ///
    /// A server can't know which tokens an earlier process has taken, so raise this only if no
    /// earlier one had the same key and address.
    pub fn earlier_tokens(mut self, time: Duration) -> Self {
        self.earlier_tokens = time;
        self
    }

    pub(super) fn open(
        self,
        local: SocketAddr,
    ) -> Result<(Admission, NetcodeServer), TransportError> {
        let mut addresses = self.public_addresses.unwrap_or_else(|| vec![local]);
        for address in &mut addresses {
            let port = Some(address.port()).filter(|&port| port != 0);
            // A token holds no IPv6 scope, so none may be compared.
            *address = SocketAddr::new(address.ip(), port.unwrap_or(local.port()));
        }
        check_addresses(&addresses)
            .map_err(|problem| TransportError::PublicAddresses { problem })?;
        let now = wall_clock();
        let first_second = now.saturating_sub(self.earlier_tokens).as_secs();
        let netcode = netcode(&self.key, addresses, now);
        Ok((Admission::Keyed { first_second }, netcode))
    }
}

pub(super) enum Admission {
    /// Hands a token, sealed with this key, to whoever asks.
    Keyless(PrivateKey),
    /// Takes a matchmaker's tokens that were issued from this second on.
    Keyed { first_second: u64 },
}

impl Admission {
    pub fn keyless(local: SocketAddr) -> (Self, NetcodeServer) {
        let key = PrivateKey::generate();
        let netcode = netcode(&key, vec![local], Duration::ZERO);
        (Self::Keyless(key), netcode)
    }

    /// Whether a genuine token is neither too old for this server nor expired. Netcode's clock is
    /// the sum of the updates, which falls behind the matchmaker's when the server stalls.
    pub fn is_token_current(&self, token_id: TokenId, expiry_second: u64) -> bool {
        match *self {
            Self::Keyless(_) => true,
            Self::Keyed { first_second } => {
                token_id.issued_second() >= first_second && wall_clock().as_secs() < expiry_second
            }
        }
    }
}

fn netcode(key: &PrivateKey, addresses: Vec<SocketAddr>, now: Duration) -> NetcodeServer {
    NetcodeServer::new(ServerConfig {
        current_time: now,
        // Netcode infers from this whether a token is older than the server, which is right for
        // one lifetime only. `is_token_current` knows the time of issue.
        max_token_lifetime: 0,
        max_clients: MAX_CONNECTIONS,
        protocol_id: PROTOCOL_ID,
        sockets: vec![ServerSocketConfig::new(addresses)],
        authentication: ServerAuthentication::Secure {
            private_key: key.to_bytes(),
        },
    })
}

fn wall_clock() -> Duration {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    now.unwrap_or_default()
}
