//! The events, messages, comings and goings that the game reads after an update.

use std::collections::HashMap;
use std::sync::Arc;

use super::viewed::ViewChange;
use crate::ids::{IdentityId, PlayerId};
use crate::world::{AnyValue, Event, PresenceHook};

/// What the last update brought.
#[derive(Default)]
pub(crate) struct Streams {
    pub shown: Vec<Event>,
    pub verified: Vec<Event>,
    pub cancelled: Vec<Event>,
    pub server_messages: Vec<Arc<dyn AnyValue>>,
    pub client_messages: Vec<(PlayerId, Box<dyn AnyValue>)>,
    pub appeared: Vec<ViewChange>,
    /// `None` for one that is back.
    pub disappeared: Vec<Option<ViewChange>>,
    /// Where each identity is in that list.
    places: HashMap<IdentityId, usize>,
}

impl Streams {
    /// Adds an event of the server's that has not been shown.
    pub fn add_verified(&mut self, event: Event) {
        self.shown.push(event.clone());
        self.verified.push(event);
    }

    pub(super) fn add_change(&mut self, hook: PresenceHook, change: ViewChange) {
        match hook {
            PresenceHook::Disposed => {
                self.places.insert(change.id, self.disappeared.len());
                self.disappeared.push(Some(change));
            }
            // One that is back within the update has not left, as far as the lists go.
            PresenceHook::Appeared => match self.places.remove(&change.id) {
                Some(index) => self.disappeared[index] = None,
                None => self.appeared.push(change),
            },
        }
    }

    pub(super) fn clear(&mut self) {
        self.shown.clear();
        self.verified.clear();
        self.cancelled.clear();
        self.server_messages.clear();
        self.client_messages.clear();
        self.appeared.clear();
        self.disappeared.clear();
        self.places.clear();
    }
}
