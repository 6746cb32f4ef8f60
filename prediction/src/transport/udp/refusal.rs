//! Tells a client that its request was turned down, where netcode would stay silent.
//!
//! ```text
//! refusal: REFUSAL | the request's mark
//! ```
//!
//! A server can't sign this for a client whose token it can't open. The mark limits forgery to those
//! who see the request, and could drop it. A refusal gives no reason, so it tells nothing about a
//! captured token, and it is far shorter than a request, so a forged sender gains no amplification.

use renetcode2::{Packet, PacketType};

use super::PROTOCOL_ID;

const REFUSAL: &[u8; 8] = b"\xFFrefuse\0";

/// Random bytes of a request: a keyless one's nonce, or the tag of a sealed token.
pub(super) type Mark = [u8; 16];

pub(super) fn write(mark: &Mark) -> [u8; 24] {
    let mut datagram = [0; _];
    datagram[..8].copy_from_slice(REFUSAL);
    datagram[8..].copy_from_slice(mark);
    datagram
}

pub(super) fn mark_of(sealed_token: &[u8; 1024]) -> Mark {
    std::array::from_fn(|index| sealed_token[1024 - size_of::<Mark>() + index])
}

/// The open part of netcode's request to connect.
pub(super) struct Request {
    pub mark: Mark,
    /// True once netcode has opened the token, whose seal covers it.
    pub expiry_second: u64,
}

impl Request {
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
                mark: mark_of(&data),
                expiry_second: expire_timestamp,
            }),
            _ => None,
        }
    }
}
