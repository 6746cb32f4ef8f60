//! Joining a game, and why one ends.

use std::fmt;

/// Where a peer stands. A server or host is `Connected` until it shuts down.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Connection {
    /// Waiting for the server to accept.
    Connecting,
    /// Accepted, and playing, but part of the world has yet to arrive.
    Loading,
    /// In the game.
    Connected,
    /// Out of the game for good. Make a new manager to return.
    Disconnected(DisconnectReason),
}

/// Why a client is not in a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// No server answered.
    #[error("no server answered")]
    Unreachable,
    /// The transport of the server would not take the connection.
    #[error("the server refused the connection")]
    Refused,
    /// The peers run different games or library versions. The text names what differs.
    #[error("the server and the client differ: {0}")]
    Incompatible(String),
    /// The game has its `max_players`.
    #[error("the server is full")]
    Full,
    /// `on_join` turned the player away.
    #[error("rejected: {0}")]
    Rejected(String),
    /// The server removed the player.
    #[error("kicked: {0}")]
    Kicked(String),
    /// The player came back through another connection.
    #[error("the player connected again from elsewhere")]
    Replaced,
    /// The other side fell silent.
    #[error("timed out")]
    TimedOut,
    /// The server stopped.
    #[error("the server shut down")]
    ServerClosed,
    /// The client left.
    #[error("the client left")]
    Left,
}

/// The secret with which a player returns to a server, or to one restored from its save, as the same [`PlayerId`].
///
/// [`PlayerId`]: crate::PlayerId
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ticket(pub(crate) [u64; 2]);

impl Ticket {
    /// The ticket as bytes, to carry it across a restart of the client.
    #[must_use]
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.0[1]) << 64 | u128::from(self.0[0])).to_le_bytes()
    }

    /// The ticket that gave these bytes.
    #[must_use]
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let whole = u128::from_le_bytes(bytes);
        Self([whole as u64, (whole >> 64) as u64])
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ticket(..)")
    }
}

/// What a client tells the server when it asks to join.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct JoinRequest {
    pub(crate) payload: Vec<u8>,
    pub(crate) ticket: Option<Ticket>,
}

impl JoinRequest {
    pub(crate) const MAX_PAYLOAD_BYTES: usize = 4096;

    /// Up to 4,096 bytes for `on_join`, such as a name.
    pub fn payload(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.payload = bytes.into();
        self
    }

    /// Asks to be the player that held this ticket. With a ticket that the server does not know,
    /// the client joins as a new player.
    pub fn returning(mut self, ticket: Ticket) -> Self {
        self.ticket = Some(ticket);
        self
    }
}
