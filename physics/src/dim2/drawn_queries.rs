//! The extension trait that gives the view its 2D queries.

use prediction::{PredictionManager, View};

use super::shared::query::PhysicsQueries;
use crate::filter::Sealed;

/// Gives the manager and view hooks their 2D queries.
pub trait DrawnPhysics2D<'w>: Sealed {
    /// Queries against the colliders and hitboxes in view, each where it is drawn now. They never
    /// touch the simulation.
    ///
    /// `on_appeared` and `on_disposed` run before a render frame is laid out, so there they see
    /// what the last simulated step left.
    ///
    /// # Panics
    /// If the game lacks the `Physics2d` plugin.
    #[track_caller]
    fn drawn_physics_2d(self) -> PhysicsQueries<'w>;
}

impl<'w> DrawnPhysics2D<'w> for &'w PredictionManager {
    fn drawn_physics_2d(self) -> PhysicsQueries<'w> {
        PhysicsQueries::of_drawn(self.__drawn())
    }
}

impl<'w> DrawnPhysics2D<'w> for &View<'w> {
    fn drawn_physics_2d(self) -> PhysicsQueries<'w> {
        PhysicsQueries::of_drawn(self.__drawn())
    }
}
