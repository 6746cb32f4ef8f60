//! What a browser and a server say, in datagrams or on a WebSocket. Any message may be lost.
//!
//! ```text
//! both:   0 packet | bytes           6 goodbye
//! server: 1 challenge | nonce        4 open        5 refused
//! client: 2 hello, with no token     3 token | half: 0 or 1 | that half of the credentials
//!
//! credentials: expiry u64 | token nonce | sealed token | SHA-256 of the key up and the challenge
//! ```
//!
//! The server speaks first, so a client shows its token only on a connection that works both ways. The
//! token is not in the URL, which browsers and proxies log, and its keys never leave the client.
//!
//! This layout must never change, so that the runtime's handshake can tell peers how they differ.

use sha2::{Digest, Sha256};

use crate::transport::interface::MAX_PACKET_BYTES;

pub(super) const CREDENTIAL_BYTES: usize = 8 + 24 + 1024 + 32;
/// The whole would not fit in every browser's datagrams.
pub(super) const HALF_BYTES: usize = CREDENTIAL_BYTES / 2;

pub(super) type Challenge = [u8; 16];

#[derive(Clone, Copy)]
pub(super) enum WebMessage<'a> {
    Packet(&'a [u8]),
    Challenge(&'a Challenge),
    Hello,
    Token {
        is_second: bool,
        half: &'a [u8; HALF_BYTES],
    },
    Open,
    Refused,
    Goodbye,
}

impl<'a> WebMessage<'a> {
    pub fn write(self, out: &mut Vec<u8>) {
        let (head, body): (&[u8], &[u8]) = match self {
            Self::Packet(bytes) => (&[0], bytes),
            Self::Challenge(nonce) => (&[1], nonce),
            Self::Hello => (&[2], &[]),
            Self::Token { is_second, half } => (&[3, is_second.into()], half),
            Self::Open => (&[4], &[]),
            Self::Refused => (&[5], &[]),
            Self::Goodbye => (&[6], &[]),
        };
        out.extend_from_slice(head);
        out.extend_from_slice(body);
    }

    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        Some(match bytes {
            [0, bytes @ ..] if bytes.len() <= MAX_PACKET_BYTES => Self::Packet(bytes),
            [1, nonce @ ..] => Self::Challenge(nonce.try_into().ok()?),
            [2] => Self::Hello,
            [3, index @ (0 | 1), half @ ..] => Self::Token {
                is_second: *index == 1,
                half: half.try_into().ok()?,
            },
            [4] => Self::Open,
            [5] => Self::Refused,
            [6] => Self::Goodbye,
            _ => return None,
        })
    }

    /// Leaves the payload of a packet that has been read.
    pub fn strip_packet_header(bytes: &mut Vec<u8>) {
        bytes.remove(0);
    }
}

/// Shows that a client holds a token, and has not just seen its sealed part on the network.
pub(super) fn proof(key_up: &[u8; 32], challenge: &Challenge) -> [u8; 32] {
    Sha256::new_with_prefix(key_up)
        .chain_update(challenge)
        .finalize()
        .into()
}
