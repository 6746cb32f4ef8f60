//! Why a server turns a client away.

/// Why a server turned a client away. [`Stats::refusals`](crate::Stats::refusals) counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The game has its `max_players`, or the transport its most connections or unexpired tokens.
    Full,
    /// The client runs another game, or another release of the library.
    Incompatible,
    /// `on_join` said no.
    Rejected,
    /// A keyed server was shown no connect token.
    NoToken,
    /// The token is of another key, or the server has no key.
    InvalidToken,
    /// The token's lifetime is over.
    ExpiredToken,
    /// The token was issued too long before the server started.
    EarlyToken,
    /// The token has opened a connection before.
    UsedToken,
    /// The token names none of the server's public addresses.
    WrongAddress,
    /// The page is not from one of the server's origins.
    Origin,
    /// The browser would not take the server's certificate.
    Certificate,
    /// A handshake of WebTransport or a WebSocket stalled, or made no sense.
    Handshake,
}
