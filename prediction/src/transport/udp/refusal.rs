//! Tells a client that its request was turned down, where netcode would stay silent.
//!
//! ```text
//! refusal: REFUSAL | the request's tag
//! ```
//!
//! A server can't sign this for a client whose token it can't open. The tag limits forgery to those
//! who see the request, and could drop it. A refusal gives no reason, so it tells nothing about a
//! captured token, and it is far shorter than a request, so a forged sender gains no amplification.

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
