//! Finds the soft identities that something, such as a wall, keeps from where the server's rest.
//! Steps would never get them there.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::ids::{IdentityId, Tick};

/// A smaller error may stay.
const MIN_ERROR_METRES: f32 = 0.05;
const REST_METRES: f32 = 0.01;

/// An error at a verified tick.
#[derive(Clone, Copy)]
pub(super) struct SoftError {
    pub tick: Tick,
    pub guessed: Vec3,
    pub truth: Vec3,
}

impl SoftError {
    fn metres(self) -> f32 {
        self.guessed.distance(self.truth)
    }
}

struct Watch {
    first: SoftError,
    /// One that can't stay there, as a body on something that is hidden from this client, must not jump again and again.
    was_moved: bool,
}

#[derive(Default)]
pub(super) struct Obstructions(BTreeMap<IdentityId, Watch>);

impl Obstructions {
    /// Says, once for each place of rest, that an error has stayed much the same for `patience` ticks.
    pub fn is_obstructed(&mut self, id: IdentityId, error: SoftError, patience: f32) -> bool {
        let is_large = error.metres() > MIN_ERROR_METRES;
        let rests = |it: &&mut Watch| it.first.truth.distance(error.truth) <= REST_METRES;
        match self.0.get_mut(&id).filter(rests) {
            Some(watch) if watch.was_moved => {}
            Some(watch)
                if is_large && (0.5..1.2).contains(&(error.metres() / watch.first.metres())) =>
            {
                watch.was_moved = error.tick.since(watch.first.tick) as f32 >= patience;
                return watch.was_moved;
            }
            _ if is_large => {
                let (first, was_moved) = (error, false);
                self.0.insert(id, Watch { first, was_moved });
            }
            _ => self.forget(id),
        }
        false
    }

    pub fn forget(&mut self, id: IdentityId) {
        self.0.remove(&id);
    }

    pub fn retain(&mut self, exists: impl Fn(IdentityId) -> bool) {
        self.0.retain(|id, _| exists(*id));
    }
}
