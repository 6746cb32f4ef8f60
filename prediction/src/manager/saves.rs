//! Saving a match, and going on with it.

use super::{PredictionManager, Role};
use crate::error::Error;
use crate::game::Game;
use crate::local::LocalPeer;
use crate::server::Server;
use crate::transport::Transport;

impl PredictionManager {
    /// The whole match, unrounded, for [`restore`](Self::restore) in this or any later version of the
    /// game. It holds every private field and hidden identity, and of tickets only their hashes.
    ///
    /// # Errors
    /// On a client, after a simulation hook has panicked, and if the save would take over 256 MB.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        let Role::Server(server) = &self.role else {
            return Err(Error::NotServer);
        };
        self.check_poison()?;
        server.save(&self.local.world)
    }

    /// A dedicated server that goes on with a [saved](Self::save) match. Neither `on_start` nor any
    /// `initialize` runs again.
    ///
    /// Those who were in the game stay in it for the game's `timeout`. One who returns by then, with
    /// their ticket or account, has never left, so `on_join` does not run. The match stands still until
    /// the [`missing_assets`](Self::missing_assets) are added again.
    ///
    /// # Errors
    /// [`Error::File`] if the bytes are no whole save of this game, or hold data that it has no place
    /// for. Otherwise as for [`server`](Self::server).
    pub fn restore(game: Game, transport: impl Transport, bytes: &[u8]) -> Result<Self, Error> {
        Self::restored(game, Box::new(transport), bytes, false)
    }

    /// [`restore`](Self::restore) for a host, who is the saved host's player. If the match never
    /// had one, the host joins as a new player.
    ///
    /// # Errors
    /// As for `restore`, and if `on_join` rejects a new host.
    pub fn restore_host(
        game: Game,
        transport: impl Transport,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        Self::restored(game, Box::new(transport), bytes, true)
    }

    fn restored(
        game: Game,
        transport: Box<dyn Transport>,
        bytes: &[u8],
        hosting: bool,
    ) -> Result<Self, Error> {
        let game = game.check()?;
        let mut local = LocalPeer::new(game.world, game.view_resources);
        let server = Server::restore(&mut local, (game.callbacks, bytes), transport, hosting)?;
        Ok(Self::new(local, Role::Server(Box::new(server))))
    }
}
