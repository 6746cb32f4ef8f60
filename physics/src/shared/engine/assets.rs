//! The assets of a running game, which may come and go.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use prediction::__private::{LoadedAsset, LoadedAssets};
use prediction::LevelAsset;

use super::super::asset::{Assets, ColliderAsset};
use super::super::dim::PLUGIN_NAME;
use super::super::dim::rapier::prelude::SharedShape;
use super::super::shape::Geometry;
use super::PhysicsEngine;
use super::mirror::{ColliderMirror, Mirror};
use super::rapier_world::RapierWorld;

impl LevelAsset for ColliderAsset {
    fn __load<'a>(
        self,
        mut engines: impl Iterator<Item = &'a dyn Any>,
    ) -> Result<LoadedAsset, String> {
        let (kind, hash) = (self.kind, self.checksum);
        if engines.all(|it| !it.is::<PhysicsEngine>()) {
            return Err(format!(
                "the {kind} is for `{PLUGIN_NAME}`: add `.plugin({PLUGIN_NAME}::default())` to the `Game`"
            ));
        }
        let shape = self.shape.map_err(|it| format!("the {kind} {it}"))?;
        let data = Arc::new(shape);
        Ok(LoadedAsset { hash, data })
    }
}

#[derive(Clone, Default)]
pub(super) struct EngineAssets {
    pub shapes: Arc<Assets>,
    /// The keys whose colliders have yet to be built anew.
    changed: BTreeSet<String>,
}

impl EngineAssets {
    /// Those that were `added` hide the plugin's `fixed` ones. Some may be for the other dimension.
    pub fn new(fixed: &Assets, added: &LoadedAssets) -> Self {
        let own = added
            .iter()
            .filter_map(|(key, it)| Some((key, it.data.downcast_ref::<SharedShape>()?)));
        let all = fixed
            .iter()
            .chain(own)
            .map(|(key, shape)| (key.clone(), shape.clone()));
        Self {
            shapes: Arc::new(all.collect()),
            changed: BTreeSet::new(),
        }
    }

    pub fn replace(&mut self, fixed: &Assets, added: &LoadedAssets, changed: &BTreeSet<String>) {
        self.shapes = Self::new(fixed, added).shapes;
        self.changed.extend(changed.iter().cloned());
    }

    #[cfg(feature = "deterministic")]
    pub fn without_changes(&self) -> Self {
        Self {
            shapes: Arc::clone(&self.shapes),
            changed: BTreeSet::new(),
        }
    }

    /// Removes the colliders of identities that use a changed asset, so that the next scan builds them.
    pub fn remove_outdated(&mut self, mirrors: &mut [Mirror], rapier: &mut RapierWorld) {
        if self.changed.is_empty() {
            return;
        }
        let changed = std::mem::take(&mut self.changed);
        let is_outdated = |it: &ColliderMirror| matches!(&it.settings.geometry, Geometry::Asset(key) if changed.contains(key));
        for mirror in mirrors
            .iter_mut()
            .filter(|it| it.colliders.iter().any(is_outdated))
        {
            mirror.remove_colliders(0, rapier);
            (mirror.synced_stamp, mirror.mass_stale) = (None, true);
        }
    }
}
