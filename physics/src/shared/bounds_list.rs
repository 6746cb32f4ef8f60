//! Bounds that change all the time, and that few queries or many may search in between.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::dim::rapier::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::dim::rapier::prelude::Aabb;

/// A tree costs about as much to build as this many passes over the list.
const SCANS_BEFORE_TREE: u32 = 32;
/// A list this short is always scanned.
const MAX_SHORT_LIST: usize = 16;

#[derive(Default)]
pub(crate) struct BoundsList {
    bounds: Vec<Aabb>,
    scans: AtomicU32,
    tree: OnceLock<Bvh>,
}

impl Clone for BoundsList {
    fn clone(&self) -> Self {
        Self {
            bounds: self.bounds.clone(),
            ..Self::default()
        }
    }
}

impl BoundsList {
    pub fn clear(&mut self) {
        self.bounds.clear();
        *self.scans.get_mut() = 0;
        self.tree.take();
    }

    /// Only between `clear` and the first search.
    pub fn push(&mut self, bounds: Aabb) {
        self.bounds.push(bounds);
    }

    /// Visits the index of each that passes `near`, in any order.
    #[inline]
    pub fn search(&self, near: impl Fn(&Aabb) -> bool, visit: impl FnMut(usize)) {
        if self.bounds.len() <= MAX_SHORT_LIST
            || (self.tree.get().is_none()
                && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_TREE)
        {
            let all = 0..self.bounds.len();
            return all.filter(|it| near(&self.bounds[*it])).for_each(visit);
        }
        let build = || Bvh::from_leaves(BvhBuildStrategy::Binned, &self.bounds);
        let leaves = self
            .tree
            .get_or_init(build)
            .leaves(|node| near(&node.aabb()));
        leaves.map(|it| it as usize).for_each(visit);
    }
}
