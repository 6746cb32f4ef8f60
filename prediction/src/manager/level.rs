//! Loading a level and its assets.

use std::any::Any;

use super::{PredictionManager, Role};
use crate::error::Error;
use crate::ids::PlayerId;
use crate::world::{LevelAsset, LoadedAsset};

impl PredictionManager {
    /// The name that the last [`change_level`](crate::ServerWorld::change_level) gave, if there has been one.
    #[must_use]
    pub fn level(&self) -> Option<&str> {
        let info = &self.local.world.context.level.info;
        (info.number > 0).then_some(&info.name)
    }

    /// The [`level`](Self::level), from its change or the join until this peer calls
    /// [`finish_loading`](Self::finish_loading).
    #[must_use]
    pub fn level_to_load(&self) -> Option<&str> {
        let level = &self.local.world.context.level;
        self.level().filter(|_| level.loaded != level.info.number)
    }

    /// Says that this peer has loaded a level. For any name but the present level's, as when the match has
    /// moved on, it only logs a warning.
    ///
    /// # Errors
    /// [`Error::Assets`] on a client with [`missing_assets`](Self::missing_assets). It has then not finished.
    /// A restored server that has any fails too.
    pub fn finish_loading(&mut self, name: &str) -> Result<(), Error> {
        let level = &mut self.local.world.context.level;
        if level.info.name == name {
            match self.role {
                Role::Server(_) => level.check_saved_assets()?,
                Role::Client(_) => level.check_assets()?,
                // A recording outlives changes to its levels.
                Role::Playback(_) => {}
            }
            level.loaded = level.info.number;
        } else {
            let present = self.level();
            tracing::warn!(
                "finished loading {name:?}, but the level is {present:?}: load what `level_to_load()` gives"
            );
        }
        Ok(())
    }

    /// On a server, whether a player has finished loading the level, and has its assets and identities.
    /// Only a server knows, so on any other peer it is an error of the next update.
    #[must_use]
    pub fn has_loaded(&self, player: PlayerId) -> bool {
        match &self.role {
            Role::Server(_) if self.local_player() == Some(player) => {
                self.level_to_load().is_none()
            }
            Role::Server(server) => server.has_loaded(player, &self.local.world),
            Role::Client(_) | Role::Playback(_) => {
                let problem = "is known only to a server: ask `level_to_load()` about this peer, \
                               and keep what players are to see of each other in a state";
                (self.local.world.context).fail(Error::setting("has_loaded", problem));
                false
            }
        }
    }

    /// Adds an asset to this peer while the game runs, in place of any that had the key. Each peer
    /// adds its own, and a client needs all of the server's.
    ///
    /// # Errors
    /// If its data is bad, the game lacks its plugin, the key takes over 64 bytes, or there are 1,024 already.
    pub fn add_asset(&mut self, key: &str, asset: impl LevelAsset) -> Result<(), Error> {
        let refuse = |problem| Error::setting("add_asset", format!("refuses `{key}`: {problem}"));
        let engines = self.local.world.context.engines.iter();
        let loaded = asset.__load(engines.map(|it| it.as_ref() as &dyn Any));
        self.set_asset(key, Some(loaded.map_err(refuse)?)).map(drop)
    }

    /// Removes what [`add_asset`](Self::add_asset) has added, and says whether it was there. On a server,
    /// nothing may use it by the next tick.
    pub fn remove_asset(&mut self, key: &str) -> bool {
        self.set_asset(key, None).unwrap_or(false)
    }

    fn set_asset(&mut self, key: &str, asset: Option<LoadedAsset>) -> Result<bool, Error> {
        let level = &mut self.local.world.context.level;
        match self.role {
            Role::Server(_) => level.set_server_asset(key, asset),
            Role::Client(_) | Role::Playback(_) => level.set_asset(key, asset),
        }
    }

    /// On a client, the keys of the server's assets that it lacks, or has other data for. While there
    /// are any, it predicts nothing. On a [restored](Self::restore) server, those that the saved match
    /// had. In a playback, those that the recorded one had.
    pub fn missing_assets(&self) -> impl Iterator<Item = &str> {
        self.local.world.context.level.missing_assets()
    }
}
