//! Tells a client that its request was turned down, where netcode would stay silent.
//!
//! ```text
//! refusal: REFUSAL | the request's tag
//! ```
//!
//! A server can't sign this for a client whose token it can't open. The tag limits forgery to those
//! who see the request, and could drop it. A refusal gives no reason, so it tells nothing about a
//! captured token, and it is far shorter than a request, so a forged sender gains no amplification.

use renetcode2::{Packet, PacketType};

use super::PROTOCOL_ID;

const REFUSAL: &[u8; 8] = b"\xFFrefuse\0";

/// Random bytes that identify a request: a keyless one's nonce, or the authentication tag of a
/// sealed token.
pub(super) type RequestTag = [u8; 16];

pub(super) fn write(tag: &RequestTag) -> [u8; 24] {
    let mut datagram = [0; _];
    datagram[..8].copy_from_slice(REFUSAL);
    datagram[8..].copy_from_slice(tag);
    datagram
}

pub(super) fn tag_of(sealed_token: &[u8; 1024]) -> RequestTag {
    std::array::from_fn(|index| sealed_token[1024 - size_of::<RequestTag>() + index])
}

/// The unencrypted part of netcode's request to connect.
pub(super) struct ConnectRequest {
    pub tag: RequestTag,
    /// Trustworthy once netcode has decrypted the token, whose authentication tag covers this
    /// field.
    pub expiry_second: u64,
}

impl ConnectRequest {
    pub fn read(datagram: &mut [u8]) -> Option<Self> {
        if Packet::packet_type_from_buffer(datagram).ok()? != PacketType::ConnectionRequest {
            return None;
        }
        match Packet::decode(datagram, PROTOCOL_ID, None, None, true)
            .ok()?
            .1
        {
            Packet::ConnectionRequest {
                expire_timestamp,
                data,
                ..
            } => Some(Self {
                tag: tag_of(&data),
                expiry_second: expire_timestamp,
            }),
            _ => None,
        }
    }
}
