//! What a peer has in every role.

use crate::recording::RecordingSink;
use crate::stats::Stats;
use crate::view::Presenter;
use crate::world::{Resources, World};

pub(crate) struct LocalPeer {
    pub world: World,
    pub presenter: Presenter,
    pub stats: Stats,
    pub recording: RecordingSink,
    /// The newest that has arrived, until the game takes it.
    pub kill_cam: Option<Vec<u8>>,
}

impl LocalPeer {
    pub fn new(world: World, view_resources: Resources) -> Self {
        Self {
            world,
            presenter: Presenter::new(view_resources),
            stats: Stats::default(),
            recording: RecordingSink::default(),
            kill_cam: None,
        }
    }
}
