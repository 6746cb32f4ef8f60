//! What a peer has in every role.

use crate::stats::Stats;
use crate::view::Presenter;
use crate::world::{Resources, World};

pub(crate) struct LocalPeer {
    pub world: World,
    pub presenter: Presenter,
    pub stats: Stats,
}

impl LocalPeer {
    pub fn new(world: World, view_resources: Resources) -> Self {
        Self {
            world,
            presenter: Presenter::new(view_resources),
            stats: Stats::default(),
        }
    }
}
