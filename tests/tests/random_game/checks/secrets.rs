//! No peer holds a private field that is not for it.

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::rounds::Secret;
use crate::setup::Setup;

pub fn after_update(peer: &PredictionManager, setup: &Setup, failures: &mut Failures) {
    if !setup.has_secrets() || peer.local_player().is_none() {
        return;
    }
    let is_client = peer.ticket().is_some();
    for drawn in peer.view_modules::<Secret>() {
        let id = drawn.id();
        let current = peer.module_of::<Secret>(id).ok().filter(|_| is_client);
        if drawn.for_server != 0 || current.is_some_and(|it| it.for_server != 0) {
            failures.add("the server's secrets stay there", id);
        }
        // A relayed view may still show the time when the player owned it.
        if current.is_some_and(|it| it.for_owner != 0) && peer.owner_of(id) != peer.local_player() {
            failures.add("only the owner has its secrets", id);
        }
    }
}
