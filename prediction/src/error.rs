//! What can go wrong.

use std::fmt;

use crate::connection::DisconnectReason;
use crate::ids::{IdentityId, PlayerId};
use crate::transport::TransportError;

/// Why a manager could not be made, or why a call or an update failed.
///
/// A mistake made inside a hook, or in a call that returns nothing, comes out of the next
/// [`update`](crate::PredictionManager::update). That update is otherwise complete.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is impossible.
    #[error("`{setting}` {problem}")]
    #[non_exhaustive]
    Setting {
        /// The method that took the value.
        setting: &'static str,
        /// What it must be instead.
        problem: String,
    },
    /// A type was used that the game does not know.
    #[error("`{name}` is not registered: add `.{method}::<{name}>()` to the `Game`")]
    #[non_exhaustive]
    Unregistered {
        /// The type.
        name: &'static str,
        /// The method of `Game` that registers it.
        method: &'static str,
    },
    /// An input was set that no identity takes.
    #[error(
        "no identity that it was set for takes `{name}`: give a registered one `type Input = {name};`"
    )]
    #[non_exhaustive]
    UnusedInput {
        /// The input's type.
        name: &'static str,
    },
    /// A value is beyond a limit, such as its `max_len`.
    #[error("{what}: {problem}")]
    #[non_exhaustive]
    Limit {
        /// What holds the value.
        what: String,
        /// The field and the limit.
        problem: String,
    },
    /// Hooks kept causing each other within one tick.
    #[error("`{name}` keeps causing itself within one tick: give its handlers a way to stop")]
    #[non_exhaustive]
    Cascade {
        /// The signal or hook.
        name: &'static str,
    },
    /// A call that only a server or host can make was made on a client.
    #[error("only a server or host can do this: a client asks it with `send_to_server` or `send`")]
    NotServer,
    /// A message or an input was for an identity that the local player does not own.
    #[error("the local player does not own identity {id}")]
    #[non_exhaustive]
    NotOwner {
        /// The identity.
        id: IdentityId,
    },
    /// A message was for a player who has left, or has never joined.
    #[error("{player} is not in the game")]
    #[non_exhaustive]
    NotInGame {
        /// The player.
        player: PlayerId,
    },
    /// A client lacks assets that the server has, or has others under their keys.
    #[error("this client {problem}: give `add_asset` the same data as on the server")]
    #[non_exhaustive]
    Assets {
        /// What it lacks, and what differs, by key.
        problem: String,
    },
    /// The client is not in a game.
    #[error("{0}")]
    Disconnected(DisconnectReason),
    /// An identity could not be reached.
    #[error(transparent)]
    Access(#[from] AccessError),
    /// Two runs of one tick differ.
    #[error("{0}")]
    Mismatch(Box<Mismatch>),
    /// A field differs in every tick on a client that has the rounded values. The first value is
    /// that client's, and the second is what the server would send.
    #[error(
        "{0}: it is computed from a value that clients get rounded, so they would replay every tick: mark it \
         `#[predicted(derived)]` and compute it in `fn derive`, or give it a `precision` that covers the rounding"
    )]
    RoundedSource(Box<Mismatch>),
    /// The snapshot from which a client was to follow the server could not be read. The client asks
    /// for another.
    #[error("the server's snapshot is damaged")]
    #[non_exhaustive]
    DamagedSnapshot,
    /// A simulation hook panicked, and the game caught that. The world is left in the middle of a tick.
    #[error("a simulation hook has panicked, so the match can't go on: call `disconnect`")]
    #[non_exhaustive]
    Panicked,
    /// A save or a recording could not be read, or a recording could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The transport failed.
    #[error(transparent)]
    Transport(#[from] TransportError),
}

/// The same text as `Display`, since `unwrap` and a `?` in `main` print this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn setting(setting: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self::Setting { setting, problem }
    }

    /// Says which type a setting was for.
    pub(crate) fn for_type(mut self, name: &str) -> Self {
        if let Self::Setting { problem, .. } = &mut self {
            *problem = format!("{problem}, for `{name}`");
        }
        self
    }

    pub(crate) fn no_hiding(setting: &'static str) -> Self {
        let problem =
            "needs `Replication::State`: in deterministic mode every client has everything";
        Self::setting(setting, problem)
    }

    pub(crate) fn full_backlog() -> Self {
        Self::limit("the message", "the backlog is full: send it again later")
    }

    pub(crate) fn unregistered<T>(method: &'static str) -> Self {
        let name = std::any::type_name::<T>();
        Self::Unregistered { name, method }
    }

    pub(crate) fn limit(what: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Limit {
            what: what.to_string(),
            problem: problem.to_string(),
        }
    }
}

/// What is wrong with a save or a recording.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It is some other file, such as a recording given in place of a save.
    #[error("the file is not a {expected}")]
    #[non_exhaustive]
    WrongKind {
        /// "save" or "recording".
        expected: &'static str,
    },
    /// Its end is missing.
    #[error("the file is cut short")]
    #[non_exhaustive]
    Cut,
    /// It fails a checksum, or holds what no release writes.
    #[error("the file is damaged: {problem}")]
    #[non_exhaustive]
    Damaged {
        /// What, or where.
        problem: String,
    },
    /// A later release of the library has written it.
    #[error(
        "the file has the newer format {version}, and this release reads up to {newest}: update the game"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The file's.
        version: u32,
        /// The newest that this release knows.
        newest: u32,
    },
    /// It is of a game with another name.
    #[error("the file is of the game {file:?}, not of {game:?}")]
    #[non_exhaustive]
    OtherGame {
        /// The name in the file.
        file: String,
        /// The name of the game that it was opened with.
        game: String,
    },
    /// It holds something that the game has no place for. See [`Migration`](crate::Migration).
    #[error("`{}` would be lost: {problem}", .what.escape_debug())]
    #[non_exhaustive]
    DataLost {
        /// A type, or the path of a field, such as `Hero.health.points`.
        what: String,
        /// Why, and what to do.
        problem: String,
    },
    /// It is beyond a limit of the format.
    #[error("the file is too large: {problem}")]
    #[non_exhaustive]
    TooLarge {
        /// The limit.
        problem: String,
    },
    /// Reading or writing failed, as on a full disk.
    #[error("the recording could not be read or written: {0}")]
    Io(#[from] std::io::Error),
}

impl FileError {
    pub(crate) fn damaged(problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self::Damaged { problem }
    }

    pub(crate) fn too_large(problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self::TooLarge { problem }
    }

    pub(crate) fn lost(what: impl Into<String>, problem: impl Into<String>) -> Self {
        let (what, problem) = (what.into(), problem.into());
        Self::DataLost { what, problem }
    }
}

/// Why a look-up by id gave nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// It was despawned, is hidden, or has not reached this peer.
    #[error("no such identity on this peer")]
    Missing,
    /// It is of another type.
    #[error("the identity is of another type")]
    WrongType,
    /// It has no module of that type.
    #[error("the identity has no such module")]
    NoModule,
    /// Its hook is the one running.
    #[error("the identity is the one running: use `self`, or `sim.module()`")]
    Running,
}

/// The first place at which two runs of a tick differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick after which they differ.
    pub tick: u64,
    /// The identity that differs.
    pub identity: IdentityId,
    /// Its type.
    pub type_name: &'static str,
    /// The path of the field, such as `health.current`.
    pub field: String,
    /// The value that was predicted, or that the first run gave.
    pub first: String,
    /// The value that the server sent, or that the second run gave.
    pub second: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "tick {}: {} {}: {}: {}, then {}",
            self.tick, self.type_name, self.identity, self.field, self.first, self.second
        )
    }
}
