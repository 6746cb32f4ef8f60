//! The part of a token that a client shows, and only a server can read.
//!
//! ```text
//! id u64 | timeout i32 | socket u8 | count u32, then each: family u8, IP, port u16
//!        | key up | key down | id u64 | account u64 | zeros | authentication tag
//! ```
//!
//! renetcode2 writes this, but reads it only inside its server, which spends a token on first sight,
//! knows a peer by its address alone, and logs an error for every stray datagram.

use std::net::{IpAddr, SocketAddr};

use chacha20poly1305::{AeadInPlace, KeyInit, XChaCha20Poly1305};

use super::{PROTOCOL_ID, connect_token::PrivateKey};

const NETCODE_VERSION: &[u8; 13] = b"NETCODE 1.a2\0";

/// Random bytes that identify a token.
pub(in crate::transport) type TokenTag = [u8; 16];

pub(in crate::transport) struct SealedToken {
    pub expiry_second: u64,
    pub nonce: [u8; 24],
    pub data: [u8; 1024],
}

pub(in crate::transport) struct OpenedToken {
    pub tag: TokenTag,
    pub expiry_second: u64,
    pub issued_second: u64,
    pub addresses: Vec<SocketAddr>,
    pub key_up: [u8; 32],
    #[cfg_attr(not(feature = "udp"), expect(dead_code))]
    pub key_down: [u8; 32],
    pub account: u64,
}

impl SealedToken {
    pub fn tag(&self) -> TokenTag {
        std::array::from_fn(|index| self.data[self.data.len() - size_of::<TokenTag>() + index])
    }

    pub(super) fn open(&self, key: &PrivateKey) -> Option<OpenedToken> {
        let (tag, mut data) = (self.tag(), self.data);
        let text = &mut data[..self.data.len() - tag.len()];
        let [protocol, expiry] = [PROTOCOL_ID, self.expiry_second].map(u64::to_le_bytes);
        let signed = [&NETCODE_VERSION[..], &protocol, &expiry].concat();
        XChaCha20Poly1305::new(&key.to_bytes().into())
            .decrypt_in_place_detached(&self.nonce.into(), &signed, text, &tag.into())
            .ok()?;

        let rest = &mut &*text;
        let id = u64::from_le_bytes(take(rest)?);
        take::<5>(rest)?;
        let addresses = (0..u32::from_le_bytes(take(rest)?)).map(|_| take_address(rest));
        Some(OpenedToken {
            tag,
            expiry_second: self.expiry_second,
            issued_second: id >> 32,
            addresses: addresses.collect::<Option<_>>()?,
            key_up: take(rest)?,
            key_down: take(rest)?,
            account: u64::from_le_bytes(take::<8>(rest).and_then(|_| take(rest))?),
        })
    }
}

fn take_address(bytes: &mut &[u8]) -> Option<SocketAddr> {
    let ip = match take(bytes)? {
        [1] => IpAddr::from(take::<4>(bytes)?),
        [2] => IpAddr::from(take::<16>(bytes)?),
        _ => return None,
    };
    Some(SocketAddr::new(ip, u16::from_le_bytes(take(bytes)?)))
}

pub(in crate::transport) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}
