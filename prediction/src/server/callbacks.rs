//! The server's callbacks, and what `on_join` and `on_leave` see and decide.

use crate::connection::DisconnectReason;
use crate::ids::PlayerId;
use crate::world::ServerWorld;

type OnStart = Box<dyn FnOnce(&mut ServerWorld<'_>) + Send + Sync>;
type Callback<T> = Box<dyn FnMut(&mut ServerWorld<'_>, &mut T) + Send + Sync>;

/// The server's callbacks. Each list runs in the order given.
#[derive(Default)]
pub(crate) struct Callbacks {
    pub start: Vec<OnStart>,
    pub join: Vec<Callback<Join>>,
    pub leave: Vec<Callback<Leave>>,
}

/// A player's request to join.
#[derive(Debug)]
pub struct Join {
    pub(crate) player: PlayerId,
    pub(crate) account: Option<u64>,
    pub(crate) payload: Vec<u8>,
    pub(crate) returning: bool,
    pub(crate) rejection: Option<String>,
}

impl Join {
    /// The id that the player has if not rejected.
    #[must_use]
    pub fn player(&self) -> PlayerId {
        self.player
    }

    /// The account in the client's connect token. There is none in keyless mode, or for a host's
    /// own player. An account always returns as the same player.
    #[must_use]
    pub fn account(&self) -> Option<u64> {
        self.account
    }

    /// The bytes of the client's [`JoinRequest`](crate::JoinRequest). They may be anything.
    #[must_use]
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// Whether this player has been in the game before.
    #[must_use]
    pub fn is_returning(&self) -> bool {
        self.returning
    }

    /// Turns the player away. The client is told the reason, and this callback's commands, such as
    /// spawns, are dropped. Earlier callbacks' spawns and changes of owner and parent are undone. What
    /// was written to states stays, so reject before you write.
    pub fn reject(&mut self, reason: impl Into<String>) {
        self.rejection = Some(reason.into());
    }
}

/// A player's departure.
#[derive(Debug)]
pub struct Leave {
    pub(crate) player: PlayerId,
    pub(crate) reason: DisconnectReason,
    pub(crate) keep: bool,
}

impl Leave {
    /// Who left.
    #[must_use]
    pub fn player(&self) -> PlayerId {
        self.player
    }

    /// Why.
    #[must_use]
    pub fn reason(&self) -> &DisconnectReason {
        &self.reason
    }

    /// Keeps what the player owns in the world, for their return.
    pub fn keep_owned(&mut self) {
        self.keep = true;
    }
}
