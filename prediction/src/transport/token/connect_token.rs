//! The key that a matchmaker shares with a server, and the tokens that it hands to players.

use std::{
    fmt,
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use renetcode2::{NETCODE_KEY_BYTES, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use super::{PROTOCOL_ID, TIMEOUT_SECONDS, clock::system_time};
use crate::transport::TransportError;

const MAX_ADDRESSES: usize = 8;
/// Starts a token's bytes, which go on with netcode's token and a checksum.
const MAGIC: &[u8; 8] = b"ptoken1\0";

/// The secret that a matchmaker shares with a server. Whoever has it can be any account, so it
/// must never reach a player.
#[derive(Clone)]
pub struct PrivateKey([u8; NETCODE_KEY_BYTES]);

impl PrivateKey {
    /// Makes a key from the system's random numbers.
    #[must_use]
    pub fn generate() -> Self {
        Self(generate_random_bytes())
    }

    /// The key as bytes, to hand to a server.
    #[must_use]
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// The key that gave these bytes.
    ///
    /// # Errors
    ///
    /// If there are not 32 of them, or all are zero.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TransportError> {
        let problem = match bytes.try_into() {
            Ok(key) if key != [0; NETCODE_KEY_BYTES] => return Ok(Self(key)),
            Ok(_) => "it is all zeros".to_owned(),
            Err(_) => format!("it has {} bytes, not {NETCODE_KEY_BYTES}", bytes.len()),
        };
        Err(TransportError::InvalidKey { problem })
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PrivateKey(..)")
    }
}

/// Lets one account connect to one server, once.
///
/// It holds the keys of that connection, so send it to the player over a private channel such as
/// HTTPS. It is spent once a server has confirmed the connection.
///
/// ```
/// use prediction::transport::{Access, ConnectToken, PrivateKey, UdpClient, UdpServer};
/// use std::time::Duration;
///
/// let key = PrivateKey::generate();
/// let server = UdpServer::bind_keyed("127.0.0.1:0", Access::new(key.clone()))?;
/// let token = ConnectToken::issue(&key, 42, &[server.local_addr()], Duration::from_secs(30))?;
/// let client = UdpClient::connect_keyed(token)?;
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
// Not `Clone`, since it opens one connection.
pub struct ConnectToken(pub(in crate::transport) Box<renetcode2::ConnectToken>);

impl ConnectToken {
    /// The longest lifetime of a token.
    pub const MAX_LIFETIME: Duration = Duration::from_secs(3600);

    /// Makes a token for `account`, whom the caller has authenticated.
    ///
    /// `addresses` are one to eight public addresses of **one** server. `lifetime` is the time in
    /// which to connect, rounded up to a whole second; the connection may last longer.
    ///
    /// # Errors
    ///
    /// If the lifetime is zero or over [`MAX_LIFETIME`](Self::MAX_LIFETIME), there are no or too
    /// many addresses, or one has port 0 or an IP address like `0.0.0.0`.
    pub fn issue(
        key: &PrivateKey,
        account: u64,
        addresses: &[SocketAddr],
        lifetime: Duration,
    ) -> Result<Self, TransportError> {
        Self::issue_at(key, account, addresses, lifetime, system_time())
    }

    /// Like [`issue`](Self::issue), with the clock at `now`. A test makes an expired token so.
    ///
    /// # Errors
    ///
    /// Those of `issue`, and if `now` is not between the years 1970 and 2106.
    pub fn issue_at(
        key: &PrivateKey,
        account: u64,
        addresses: &[SocketAddr],
        lifetime: Duration,
        now: SystemTime,
    ) -> Result<Self, TransportError> {
        let refuse = |problem| TransportError::Issue { problem };
        check_addresses(addresses).map_err(refuse)?;
        if lifetime.is_zero() || lifetime > Self::MAX_LIFETIME {
            return Err(refuse(format!(
                "its lifetime is {lifetime:?}: give more than zero and at most {:?}",
                Self::MAX_LIFETIME
            )));
        }
        let (now, second) = (now.duration_since(UNIX_EPOCH).ok())
            .and_then(|now| Some((now, u32::try_from(now.as_secs()).ok()?)))
            .ok_or_else(|| refuse("the clock is not between the years 1970 and 2106".into()))?;
        // Netcode's client id holds the second of issue, and its user data that id and the account.
        let random = u32::from_le_bytes(generate_random_bytes());
        let id = u64::from(second) << 32 | u64::from(random);
        let mut user_data = [0; NETCODE_USER_DATA_BYTES];
        user_data[..8].copy_from_slice(&id.to_le_bytes());
        user_data[8..16].copy_from_slice(&account.to_le_bytes());
        let end = now + lifetime;
        let token = renetcode2::ConnectToken::generate(
            now,
            PROTOCOL_ID,
            end.as_secs() + u64::from(end.subsec_nanos() > 0) - now.as_secs(),
            id,
            TIMEOUT_SECONDS.into(),
            0,
            addresses.to_vec(),
            Some(&user_data),
            &key.0,
        );
        let token = token.map_err(|error| refuse(error.to_string()))?;
        Ok(Self(Box::new(token)))
    }

    /// When servers stop taking the token.
    #[must_use]
    pub fn expires_at(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs(self.0.expire_timestamp)
    }

    /// Whether the token has expired by this machine's clock. Only the server's clock counts.
    #[must_use]
    pub fn is_expired(&self) -> bool {
        self.expires_at() <= system_time()
    }

    /// The token as bytes, to send to the player. There are fewer than 1,400.
    #[must_use]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let written = self.0.write(&mut bytes);
        debug_assert!(written.is_ok(), "a Vec takes every write");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The token that gave these bytes. Only a server can tell whether it is genuine.
    ///
    /// # Errors
    ///
    /// If they are not a token, or were cut short or changed on their way.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TransportError> {
        let damaged = |problem: &str| TransportError::DamagedToken {
            problem: problem.to_owned(),
        };
        if !bytes.starts_with(MAGIC) {
            return Err(damaged("its bytes do not start as a token's do"));
        }
        let mut body = bytes
            .split_last_chunk()
            .filter(|(body, sum)| crc32fast::hash(body) == u32::from_le_bytes(**sum))
            .and_then(|(body, _)| body.strip_prefix(MAGIC))
            .ok_or_else(|| {
                damaged("its checksum is wrong, so bytes were lost, added or changed")
            })?;
        let token = renetcode2::ConnectToken::read(&mut body)
            .ok()
            // Twice the last time of issue, and within `SystemTime` on every system.
            .filter(|token| body.is_empty() && token.expire_timestamp < 1 << 33)
            .map(|token| Self(Box::new(token)))
            .ok_or_else(|| damaged("its contents are malformed"))?;
        check_addresses(&token.addresses()).map_err(|problem| damaged(&problem))?;
        Ok(token)
    }

    pub(in crate::transport) fn addresses(&self) -> Vec<SocketAddr> {
        self.0.server_addresses.iter().flatten().copied().collect()
    }
}

impl fmt::Debug for ConnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectToken")
            .field("addresses", &self.addresses())
            .field("expires_at", &self.expires_at())
            .finish_non_exhaustive()
    }
}

/// Checks that these can be the addresses at which players reach a server.
pub(super) fn check_addresses(addresses: &[SocketAddr]) -> Result<(), String> {
    let count = addresses.len();
    if !(1..=MAX_ADDRESSES).contains(&count) {
        return Err(format!(
            "it has {count} addresses: give 1 to {MAX_ADDRESSES}"
        ));
    }
    let unusable = |it: &&SocketAddr| it.ip().is_unspecified() || it.port() == 0;
    match addresses.iter().find(unusable) {
        Some(address) => Err(format!("no player can send to {address}")),
        None => Ok(()),
    }
}
