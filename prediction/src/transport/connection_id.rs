//! The names of a transport's connections.

/// Names one connection of one [`Transport`](super::Transport), which never uses it for another.
///
/// The two ends of a connection may know it by different ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

impl ConnectionId {
    /// Makes an id from a number of the transport's choosing.
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// The number that this id was made from.
    pub const fn get(self) -> u64 {
        self.0
    }
}
