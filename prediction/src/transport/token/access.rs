//! Which clients a keyed server admits.

use std::{net::SocketAddr, time::Duration};

use super::{connect_token::PrivateKey, spent::SpentTokens};

/// Which [`ConnectToken`](super::ConnectToken)s a keyed server takes.
///
/// Its clones share one record of spent tokens, so give one to each transport of a match.
#[derive(Clone, Debug)]
#[must_use]
pub struct Access {
    pub(super) key: PrivateKey,
    pub(super) public_addresses: Option<Vec<SocketAddr>>,
    pub(super) earlier_tokens: Duration,
    pub(super) spent: SpentTokens,
}

impl Access {
    /// Takes the tokens that were issued with `key`.
    pub fn new(key: PrivateKey) -> Self {
        Self {
            key,
            public_addresses: None,
            earlier_tokens: Duration::from_secs(2),
            spent: SpentTokens::default(),
        }
    }

    /// One to eight addresses at which players reach the server. A token must name one of them.
    /// Port 0 stands for the port that the server listens on.
    ///
    /// The default is the address that it listens on, which won't do for `0.0.0.0` or behind NAT.
    /// A browser connects by URL, so the transports of one match can all be given the same address.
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
}
