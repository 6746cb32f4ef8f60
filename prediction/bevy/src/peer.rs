//! The manager as a resource, and its update.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use prediction::PredictionManager;

use crate::messages::Mailbox;

/// The client, host, server or playback that the plugin runs. It derefs to its manager, whose `update` is the
/// plugin's to call.
///
/// Insert it to play. Remove or replace it to leave: dropping it [disconnects](Self::disconnect).
#[derive(Resource)]
pub struct PredictionPeer {
    manager: PredictionManager,
    /// Tells it from the peer before it, whose ids it may repeat.
    pub(crate) serial: u64,
    /// From its first update on.
    mailbox: Option<Mailbox>,
    updates: u8,
}

impl PredictionPeer {
    /// Wraps a manager of any role and transport.
    #[must_use]
    pub fn new(manager: PredictionManager) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            manager,
            serial: COUNT.fetch_add(1, Ordering::Relaxed),
            mailbox: None,
            updates: 0,
        }
    }

    /// The manager's [`disconnect`](PredictionManager::disconnect). The events that it gives still arrive as messages.
    pub fn disconnect(&mut self) {
        self.manager.disconnect();
        if let Some(mailbox) = &self.mailbox {
            mailbox.collect(&self.manager);
        }
    }
}

impl Deref for PredictionPeer {
    type Target = PredictionManager;

    fn deref(&self) -> &PredictionManager {
        &self.manager
    }
}

impl DerefMut for PredictionPeer {
    fn deref_mut(&mut self) -> &mut PredictionManager {
        &mut self.manager
    }
}

impl Drop for PredictionPeer {
    fn drop(&mut self) {
        // It runs the game's code, which must not panic within a panic.
        if !std::thread::panicking() {
            self.disconnect();
        }
    }
}

pub(crate) fn update(
    mut peer: ResMut<PredictionPeer>,
    time: Res<Time<Real>>,
    mailbox: Res<Mailbox>,
) -> Result {
    let peer = &mut *peer;
    // The time before it was made, as for loading a level, is not the match's. That of the render frame in
    // which it was made shows in the next one's delta.
    peer.updates = peer.updates.saturating_add(1);
    let elapsed = if peer.updates > 2 {
        time.delta()
    } else {
        Duration::ZERO
    };
    let result = peer.manager.update(elapsed);
    peer.mailbox.insert(mailbox.clone()).collect(&peer.manager);
    Ok(result?)
}
