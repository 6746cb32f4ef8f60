//! The events, comings and goings that the game reads after an update.

use super::viewed::ViewChange;
use crate::world::{Event, PresenceHook};

/// What the last update brought.
#[derive(Default)]
pub(crate) struct Streams {
    pub shown: Vec<Event>,
    pub verified: Vec<Event>,
    pub cancelled: Vec<Event>,
    pub appeared: Vec<ViewChange>,
    pub disappeared: Vec<ViewChange>,
}

impl Streams {
    /// Adds an event of the server's that has not been shown.
    pub fn add_verified(&mut self, event: Event) {
        self.shown.push(event.clone());
        self.verified.push(event);
    }

    pub(super) fn add_change(&mut self, hook: PresenceHook, change: ViewChange) {
        match hook {
            PresenceHook::Disposed => self.disappeared.push(change),
            // One that is back within the update has not left, as far as the lists go.
            PresenceHook::Appeared => {
                match self.disappeared.iter().position(|it| it.id == change.id) {
                    Some(index) => drop(self.disappeared.remove(index)),
                    None => self.appeared.push(change),
                }
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.shown.clear();
        self.verified.clear();
        self.cancelled.clear();
        self.appeared.clear();
        self.disappeared.clear();
    }
}
