//! What each player was sent of one tick, for a recording or a kill-cam.

use std::sync::Arc;

use super::client_view::VisibleRows;
use super::visibility::Visibility;
use crate::ids::PlayerId;
use crate::world::World;

#[derive(Clone)]
pub(super) struct Sighting {
    pub player: PlayerId,
    pub rows: Option<Arc<VisibleRows>>,
    /// One for each of the tick's events.
    pub events: Vec<bool>,
}

impl Sighting {
    /// `rows` must be the last that `visibility` has worked out.
    pub fn of(
        player: PlayerId,
        rows: &Option<Arc<VisibleRows>>,
        visibility: &Visibility,
        world: &World,
    ) -> Self {
        let events = world.output.events.iter();
        Self {
            player,
            rows: rows.clone(),
            events: events
                .map(|it| visibility.is_sent(it, player, world))
                .collect(),
        }
    }
}
