//! The extension trait that gives the view its 3D queries.

use prediction::{PredictionManager, View};

use super::shared::query::PhysicsQueries;
use crate::filter::Sealed;

/// Gives the manager and view hooks their 3D queries.
///
/// ```
/// # use prediction::prelude::*;
/// # use prediction_physics::prelude::*;
/// fn under_cursor(manager: &PredictionManager, ray: Ray) -> Option<IdentityId> {
///     Some(manager.drawn_physics().raycast(ray, 100.0, QueryFilter::default())?.identity)
/// }
/// ```
pub trait DrawnPhysics<'w>: Sealed {
    /// Queries against the colliders and hitboxes in view, each where it is drawn now. They never
    /// touch the simulation.
    ///
    /// `on_appeared` and `on_disposed` run before a render frame is laid out, so there they see
    /// what the last simulated step left.
    ///
    /// # Panics
    /// If the game lacks the `Physics3d` plugin.
    #[track_caller]
    fn drawn_physics(self) -> PhysicsQueries<'w>;
}

impl<'w> DrawnPhysics<'w> for &'w PredictionManager {
    fn drawn_physics(self) -> PhysicsQueries<'w> {
        PhysicsQueries::of_drawn(self.__drawn())
    }
}

impl<'w> DrawnPhysics<'w> for &View<'w> {
    fn drawn_physics(self) -> PhysicsQueries<'w> {
        PhysicsQueries::of_drawn(self.__drawn())
    }
}
