//! The assets that the server had at the confirmed world's next step, which may be long past.

use std::collections::{BTreeMap, BTreeSet};

use crate::world::{AssetChange, LoadedAssets, World};

#[derive(Default)]
pub(super) struct StepAssets {
    found: LoadedAssets,
    /// The hashes of those that the game has yet to add.
    awaited: BTreeMap<String, u64>,
    /// The keys that the server has changed since the last step.
    changed: BTreeSet<String>,
    is_installed: bool,
}

impl StepAssets {
    pub fn new(wanted: BTreeMap<String, u64>) -> Self {
        Self {
            awaited: wanted,
            ..Self::default()
        }
    }

    pub fn change(&mut self, changes: Vec<AssetChange>) {
        for (key, hash) in changes {
            self.found.remove(&key);
            self.awaited.remove(&key);
            self.awaited.extend(hash.map(|it| (key.clone(), it)));
            self.changed.insert(key);
            self.is_installed = false;
        }
    }

    /// A snapshot's colliders have their shapes, and its engines none of the assets.
    pub fn start_from_snapshot(&mut self) {
        self.changed.clear();
        self.is_installed = false;
    }

    /// Looks for the awaited ones among the game's, and says whether that leaves none.
    pub fn find(&mut self, own: &LoadedAssets) -> bool {
        self.awaited.retain(|key, hash| {
            let found = own.get(key).filter(|it| it.hash == *hash);
            self.found.extend(found.map(|it| (key.clone(), it.clone())));
            found.is_none()
        });
        self.awaited.is_empty()
    }

    /// Says whether the world's engines have changed.
    pub fn install(&mut self, world: &mut World) -> bool {
        let was_installed = std::mem::replace(&mut self.is_installed, true);
        let is_empty = self.found.is_empty() && self.changed.is_empty();
        let changes = !was_installed && !is_empty;
        if changes {
            world.install_assets(&self.found, &std::mem::take(&mut self.changed));
        }
        changes
    }
}
