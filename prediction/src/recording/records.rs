//! The library's own values in a recording.

use std::collections::BTreeMap;

use prediction_derive::Predicted;

use crate::ids::{PlayerGroup, PlayerId, Tick};
use crate::world::{Context, LevelInfo, Meta, Pause};

/// The players who saw something, in order. None for all who were connected.
pub(crate) type SeenBy = Option<Vec<PlayerId>>;

/// With no viewer, everything is seen.
pub(crate) fn is_seen_by(seen_by: &SeenBy, viewer: Option<PlayerId>) -> bool {
    (seen_by.as_ref().zip(viewer)).is_none_or(|(players, viewer)| players.contains(&viewer))
}

#[derive(Predicted)]
pub(crate) struct RecordedIdentity {
    pub meta: Meta,
    pub seen_by: SeenBy,
}

#[derive(Predicted, Clone)]
pub(crate) struct RecordedMatch {
    /// Whose point of view playback starts with.
    pub viewer: Option<PlayerId>,
    /// Anyone else was sent nothing.
    pub connected: SeenBy,
    pub pauses: Vec<Pause>,
    pub groups: BTreeMap<PlayerId, Vec<PlayerGroup>>,
    pub level: LevelInfo,
    /// The hashes of the server's.
    pub assets: BTreeMap<String, u64>,
}

impl RecordedMatch {
    pub fn of(context: &Context, tick: Tick, viewer: Option<PlayerId>) -> Self {
        Self {
            viewer,
            connected: None,
            pauses: context.pauses.since(tick - 1),
            groups: context.groups.all().clone(),
            level: context.level.info.clone(),
            assets: context.level.server_hashes(),
        }
    }
}
