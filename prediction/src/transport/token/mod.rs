//! Connect tokens, in netcode's format: how a matchmaker issues them, and a server judges them.

#[cfg(feature = "__server")]
mod access;
mod clock;
mod connect_token;
#[cfg(feature = "__server")]
mod gate;
#[cfg(feature = "__server")]
mod sealed;
#[cfg(feature = "__server")]
mod spent;

#[cfg(feature = "__server")]
pub use access::Access;
pub use connect_token::{ConnectToken, PrivateKey};
#[cfg(feature = "udp")]
pub(super) use sealed::OpenedToken;
#[cfg(feature = "__server")]
pub(super) use {
    gate::Gate,
    sealed::{SealedToken, take},
};

/// The same in every version, so that the runtime's handshake can tell peers how they differ.
pub(super) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"predict\0");
/// A last resort: the runtime has a shorter timeout of its own.
pub(super) const TIMEOUT_SECONDS: u16 = 30;
