//! Which colliders a query sees.

use prediction::IdentityId;
use smallvec::SmallVec;

/// What a query or a signal knows of a collider.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "deterministic",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(crate) struct ColliderInfo {
    #[cfg_attr(feature = "deterministic", serde(with = "crate::serde_codec"))]
    pub identity: IdentityId,
    pub tag: u32,
    pub layers: u32,
    pub sensor: bool,
}

/// Which colliders a query sees. By default, all but sensors.
#[derive(Clone, Debug)]
#[must_use]
pub struct QueryFilter {
    pub(crate) layers: u32,
    pub(crate) sensors: bool,
    pub(crate) excluded: SmallVec<[IdentityId; 2]>,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self {
            layers: u32::MAX,
            sensors: false,
            excluded: SmallVec::new(),
        }
    }
}

impl QueryFilter {
    /// Sees only colliders that are in one of these layers, a bit for each.
    #[doc(alias = "layerMask")]
    pub fn layers(mut self, mask: u32) -> Self {
        self.layers = mask;
        self
    }

    /// Passes through the colliders of an identity. Call it once for each.
    pub fn exclude(mut self, identity: IdentityId) -> Self {
        self.excluded.push(identity);
        self
    }

    /// Sees sensors too.
    #[doc(alias = "QueryTriggerInteraction")]
    pub fn include_sensors(mut self) -> Self {
        self.sensors = true;
        self
    }

    #[inline]
    pub(crate) fn accepts(&self, info: &ColliderInfo) -> bool {
        info.layers & self.layers != 0
            && (self.sensors || !info.sensor)
            && !self.excluded.contains(&info.identity)
    }
}

/// Seals the extension traits.
pub trait Sealed {}

impl Sealed for prediction::SimWorld<'_> {}
impl Sealed for &prediction::View<'_> {}
impl Sealed for &prediction::PredictionManager {}
