//! How a client with no matchmaker gets a connect token: it asks the server for one.
//!
//! ```text
//! request: REQUEST | nonce | zeros, up to the length of a grant
//! grant:   GRANT   | nonce | expiry | token nonce | key up | key down | sealed token
//! ```
//!
//! In netcode's own keyless mode the client makes the token. That needs the two clocks to agree, and
//! lets a client choose its id and how long it takes up one of the server's token slots.
//!
//! This layout must never change: see `PROTOCOL_ID`.

use std::net::SocketAddr;

use renetcode2::ConnectToken;

use crate::transport::token::{PROTOCOL_ID, TIMEOUT_SECONDS, take};

/// No netcode packet starts with 0xFF.
const REQUEST: &[u8; 8] = b"\xFFtoken?\0";
const GRANT: &[u8; 8] = b"\xFFtoken!\0";
/// Both have this length, so that a forged sender gains no amplification.
const DATAGRAM_BYTES: usize = 8 + size_of::<Nonce>() + 8 + 24 + 32 + 32 + 1024;

pub(super) const TOKEN_LIFETIME_SECONDS: u16 = TIMEOUT_SECONDS;

/// Ties a grant to its request.
pub(super) type Nonce = [u8; 16];

pub(super) fn write_request(nonce: &Nonce) -> [u8; DATAGRAM_BYTES] {
    join(&[REQUEST, nonce])
}

pub(super) fn read_request(datagram: &[u8]) -> Option<Nonce> {
    let mut rest = datagram.strip_prefix(REQUEST)?;
    take(&mut rest).filter(|_| datagram.len() >= DATAGRAM_BYTES)
}

pub(super) fn write_grant(nonce: &Nonce, token: &ConnectToken) -> [u8; DATAGRAM_BYTES] {
    join(&[
        GRANT,
        nonce,
        &token.expire_timestamp.to_le_bytes(),
        &token.xnonce,
        &token.client_to_server_key,
        &token.server_to_client_key,
        &token.private_data,
    ])
}

pub(super) fn read_grant(
    datagram: &[u8],
    nonce: &Nonce,
    server: SocketAddr,
) -> Option<ConnectToken> {
    let rest = &mut datagram.strip_prefix(GRANT)?.strip_prefix(nonce)?;
    let expire_timestamp = u64::from_le_bytes(take(rest)?);
    Some(ConnectToken {
        expire_timestamp,
        xnonce: take(rest)?,
        client_to_server_key: take(rest)?,
        server_to_client_key: take(rest)?,
        private_data: take(rest)?,
        create_timestamp: expire_timestamp.checked_sub(TOKEN_LIFETIME_SECONDS.into())?,
        server_addresses: std::array::from_fn(|index| (index == 0).then_some(server)),
        protocol_id: PROTOCOL_ID,
        timeout_seconds: TIMEOUT_SECONDS.into(),
        // A client sends none of these.
        client_id: 0,
        socket_id: 0,
        version_info: [0; _],
    })
}

fn join(parts: &[&[u8]]) -> [u8; DATAGRAM_BYTES] {
    let mut datagram = [0; DATAGRAM_BYTES];
    for (to, from) in datagram.iter_mut().zip(parts.iter().copied().flatten()) {
        *to = *from;
    }
    datagram
}
