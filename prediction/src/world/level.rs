//! The level that the match is in, and the assets that peers add while it runs.

// All but `LevelAsset` is reached only through the hidden module.
#![allow(missing_docs)]

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use prediction_derive::Predicted;

use crate::error::Error;
use crate::ids::Tick;

pub(crate) const MAX_LEVEL_NAME_BYTES: usize = 256;
pub(crate) const MAX_ASSET_KEY_BYTES: usize = 64;
pub(crate) const MAX_ASSETS: usize = 1024;

/// What [`add_asset`](crate::PredictionManager::add_asset) takes, such as a collider's mesh. Only the
/// crates of this project implement it.
pub trait LevelAsset {
    /// Fails with what is wrong with its data, or if none of the game's engines could use it.
    #[doc(hidden)]
    fn __load<'a>(self, engines: impl Iterator<Item = &'a dyn Any>) -> Result<LoadedAsset, String>;
}

#[derive(Clone)]
pub struct LoadedAsset {
    pub hash: u64,
    /// For the engine that knows its type.
    pub data: Arc<dyn Any + Send + Sync>,
}

pub type LoadedAssets = BTreeMap<String, LoadedAsset>;

/// A key, and the hash of the server's asset, if it has one.
pub(crate) type AssetChange = (String, Option<u64>);

/// What the server tells of its level.
#[derive(Predicted, Clone, Default)]
pub(crate) struct LevelInfo {
    /// Counts changes of the level or of its assets.
    pub version: u64,
    /// Counts changes of the level.
    pub number: u64,
    pub name: String,
    /// The tick that began it.
    pub since: Tick,
}

#[derive(Default)]
pub(crate) struct Level {
    pub info: LevelInfo,
    /// The number of the last level that this peer has loaded.
    pub loaded: u64,
    pub assets: LoadedAssets,
    /// The keys of changes that the engines have yet to get.
    pub uninstalled: BTreeSet<String>,
    /// On a server, those that clients have yet to hear of.
    /// With each, whether they know that key.
    unsent: BTreeMap<String, bool>,
    /// On a client, the hashes of the server's assets. On a restored server, those of the saved ones
    /// that the game has yet to add again.
    pub wanted: BTreeMap<String, u64>,
    /// On a restored server, the keys of those whose colliders came with the saved engines.
    pub built: BTreeSet<String>,
}

impl Level {
    pub fn begin(&mut self, name: String, tick: Tick) {
        let LevelInfo {
            version, number, ..
        } = self.info;
        self.info = LevelInfo {
            version: version + 1,
            number: number + 1,
            name,
            since: tick,
        };
    }

    /// Adds, replaces or removes one of this peer's assets. Says whether that changes anything.
    pub fn set_asset(&mut self, key: &str, asset: Option<LoadedAsset>) -> Result<bool, Error> {
        let old = self.assets.get(key).map(|it| it.hash);
        if old == asset.as_ref().map(|it| it.hash) {
            return Ok(false);
        }
        let refuse = |problem| Err(Error::limit(format!("the asset `{key}`"), problem));
        if key.len() > MAX_ASSET_KEY_BYTES {
            return refuse(format!("has a key of over {MAX_ASSET_KEY_BYTES} bytes"));
        }
        if old.is_none() && self.assets.len() == MAX_ASSETS {
            return refuse(format!("there are {MAX_ASSETS} already: remove some"));
        }
        match asset {
            Some(asset) => self.assets.insert(key.into(), asset),
            None => self.assets.remove(key),
        };
        self.uninstalled.insert(key.into());
        Ok(true)
    }

    /// [`set_asset`](Self::set_asset) on a server, whose clients need to hear of it.
    pub fn set_server_asset(
        &mut self,
        key: &str,
        asset: Option<LoadedAsset>,
    ) -> Result<bool, Error> {
        let (was_there, hash) = (
            self.assets.contains_key(key),
            asset.as_ref().map(|it| it.hash),
        );
        let changes = self.set_asset(key, asset)?;
        let saved = self.wanted.remove(key);
        if saved.is_some() && saved == hash {
            return Ok(true);
        }
        self.built.remove(key);
        if changes {
            self.info.version += 1;
            let is_known = *self.unsent.entry(key.into()).or_insert(was_there);
            if !is_known && !self.assets.contains_key(key) {
                self.unsent.remove(key);
            }
        }
        Ok(changes || saved.is_some())
    }

    /// On a server, those of its assets, and of the saved ones that it waits for.
    pub fn server_hashes(&self) -> BTreeMap<String, u64> {
        let own = self.assets.iter().map(|(key, it)| (key.clone(), it.hash));
        own.chain(self.wanted.clone()).collect()
    }

    /// The keys whose colliders the engines are to build anew.
    pub fn changed_assets(&self) -> BTreeSet<String> {
        self.uninstalled.difference(&self.built).cloned().collect()
    }

    /// Takes what a save holds, unless that is beyond the limits.
    pub fn restore(
        &mut self,
        info: LevelInfo,
        (assets, changed): (BTreeMap<String, u64>, BTreeSet<String>),
    ) -> bool {
        let is_sound = info.name.len() <= MAX_LEVEL_NAME_BYTES
            && info.version.max(info.number) < u64::MAX / 2
            && assets.len() <= MAX_ASSETS
            && assets.keys().all(|it| it.len() <= MAX_ASSET_KEY_BYTES);
        self.built = (assets.keys().filter(|it| !changed.contains(*it)).cloned()).collect();
        (self.info, self.wanted, self.uninstalled) = (info, assets, changed);
        is_sound
    }

    pub fn take_asset_changes(&mut self) -> Vec<AssetChange> {
        let keys = std::mem::take(&mut self.unsent).into_keys();
        keys.map(|key| self.change_of(key)).collect()
    }

    /// The changes that bring a joining client up to date.
    pub fn all_assets(&self) -> Vec<AssetChange> {
        self.assets
            .keys()
            .map(|key| self.change_of(key.clone()))
            .collect()
    }

    fn change_of(&self, key: String) -> AssetChange {
        let hash = self.assets.get(&key).map(|it| it.hash);
        (key, hash)
    }

    /// Takes the server's changes.
    pub fn want(&mut self, changes: &[AssetChange]) {
        for (key, _) in changes {
            self.wanted.remove(key);
        }
        let added = changes
            .iter()
            .filter_map(|(key, hash)| Some((key.clone(), (*hash)?)));
        let room = MAX_ASSETS - self.wanted.len();
        self.wanted.extend(added.take(room));
    }

    /// The keys of the server's assets that a client lacks, or has others under.
    pub fn missing_assets(&self) -> impl Iterator<Item = &str> {
        let has = |key, hash| self.assets.get(key).is_some_and(|it| it.hash == hash);
        let missing = self
            .wanted
            .iter()
            .filter(move |(key, hash)| !has(*key, **hash));
        missing.map(|it| it.0.as_str())
    }

    /// Fails on a restored server that waits for any.
    pub fn check_saved_assets(&self) -> Result<(), Error> {
        let Some(key) = self.wanted.keys().next() else {
            return Ok(());
        };
        let problem = format!(
            "has yet to get `{}`, which the saved match had",
            key.escape_debug()
        );
        Err(Error::setting("add_asset", problem))
    }

    pub fn check_assets(&self) -> Result<(), Error> {
        let describe = |key| match self.assets.contains_key(key) {
            true => format!("has another asset `{key}`"),
            false => format!("lacks the asset `{key}`"),
        };
        let problem = self
            .missing_assets()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", and ");
        match problem.is_empty() {
            true => Ok(()),
            false => Err(Error::Assets { problem }),
        }
    }
}
