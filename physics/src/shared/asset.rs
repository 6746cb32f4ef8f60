//! Shapes that are too large to send.

use std::collections::BTreeMap;
use std::fmt;

use super::dim::rapier::prelude::SharedShape;
use super::dim::{self, Vector};

/// The longest key of an asset, in bytes.
pub(crate) const MAX_KEY: usize = 64;

pub(crate) type Assets = BTreeMap<String, SharedShape>;

/// A shape that every peer registers under a key: with the physics plugin or, while the game runs,
/// with [`add_asset`](prediction::PredictionManager::add_asset). Only the key is sent.
///
/// Bad data is an error when the manager is made, or of that call.
#[derive(Clone)]
#[must_use]
pub struct ColliderAsset {
    pub(super) kind: &'static str,
    pub(super) checksum: u64,
    pub(super) shape: Result<SharedShape, String>,
}

impl ColliderAsset {
    /// The smallest convex shape around some points.
    pub fn convex_hull(points: &[Vector]) -> Self {
        Self::build("convex hull", points, [], || {
            check_points(points, Vector::AXES.len() + 1)?;
            let solid = |hull: &SharedShape| hull.mass_properties(1.0).mass() > 0.0;
            let hull = dim::convex_hull(points).filter(solid);
            hull.ok_or_else(|| "has points that enclose nothing".into())
        })
    }

    pub(crate) fn build(
        kind: &'static str,
        points: &[Vector],
        numbers: impl IntoIterator<Item = u32>,
        shape: impl FnOnce() -> Result<SharedShape, String>,
    ) -> Self {
        let words = points.iter().flat_map(Vector::to_array).map(f32::to_bits);
        // FNV-1a, which is the same on every platform and in every release of Rust.
        let bytes = words
            .chain(numbers)
            .flat_map(u32::to_le_bytes)
            .chain(kind.bytes());
        let checksum = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        Self {
            kind,
            checksum,
            shape: shape(),
        }
    }
}

impl fmt::Debug for ColliderAsset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:016x}", self.kind, self.checksum)
    }
}

pub(crate) fn check_points(points: &[Vector], min_count: usize) -> Result<(), String> {
    if points.len() < min_count {
        return Err(format!("needs at least {min_count} points"));
    }
    let bad = points.iter().find(|it| !it.is_finite());
    bad.map_or(Ok(()), |it| {
        Err(format!("has the point {it}, which is not finite"))
    })
}

pub(crate) fn check_indices(indices: &[u32], vertices: usize) -> Result<(), String> {
    match indices.iter().max() {
        None => Err("has no indices".into()),
        Some(&index) if index as usize >= vertices => Err(format!(
            "has the index {index}, but only {vertices} vertices"
        )),
        Some(_) => Ok(()),
    }
}
