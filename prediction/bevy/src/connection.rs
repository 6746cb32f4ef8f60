//! The connection as a state.

use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use prediction::Connection;

use crate::peer::PredictionPeer;

/// The peer's [`Connection`] after the last render frame. A server, a host and a playback start as `Connected`.
///
/// A new peer enters its state anew, even if the one before it was in the same.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConnectionState {
    /// There is no [`PredictionPeer`].
    #[default]
    Offline,
    /// Waiting for the server to accept.
    Connecting,
    /// Accepted, but part of the world has yet to arrive.
    Loading,
    /// In the game.
    Connected,
    /// Out of the game. The peer's `connection()` says why.
    Disconnected,
}

pub(crate) fn follow(
    peer: Option<Res<PredictionPeer>>,
    current: Res<State<ConnectionState>>,
    mut next: ResMut<NextState<ConnectionState>>,
    mut last_serial: Local<Option<u64>>,
) {
    let state = match peer.as_ref().map(|it| it.connection()) {
        None => ConnectionState::Offline,
        Some(Connection::Loading) => ConnectionState::Loading,
        Some(Connection::Connected) => ConnectionState::Connected,
        Some(Connection::Disconnected(_)) => ConnectionState::Disconnected,
        Some(_) => ConnectionState::Connecting,
    };
    let serial = peer.map(|it| it.serial);
    if std::mem::replace(&mut *last_serial, serial) != serial || *current != state {
        next.set(state);
    }
}
