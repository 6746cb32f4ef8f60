//! Derived fields are right wherever they can be read, and a hitbox is found where it is drawn.

use prediction::prelude::*;
use prediction_physics::prelude::*;

use crate::failures::Failures;
use crate::game::machines::FLAIL_LAYER;
use crate::game::states::{Flail, Mover};

pub fn after_update(peer: &PredictionManager, failures: &mut Failures) {
    let is_wrong = |mover: &Mover| mover.speed != mover.velocity.length();
    for drawn in peer.view::<Mover>() {
        let id = drawn.id();
        let (current, verified) = (peer.current::<Mover>(id), peer.verified::<Mover>(id));
        if is_wrong(&drawn) || current.is_ok_and(is_wrong) || verified.is_ok_and(is_wrong) {
            failures.add("derived fields are right", id);
        }
    }
    for flail in peer.view_modules::<Flail>() {
        let (id, head) = (flail.id(), Flail::head_at(flail.angle));
        if flail.head.offset() != head {
            failures.add("derived fields are right", id);
        }
        let transform_of = |id| {
            peer.view_modules::<PredictedTransform>()
                .find(|it| it.id() == id)
        };
        let transform = transform_of(id);
        // What hangs from an identity that is out of view has no place in the world.
        if transform.as_ref().is_some_and(|it| it.is_relative())
            && peer
                .parent_of(id)
                .is_some_and(|it| transform_of(it).is_none())
        {
            continue;
        }
        let pose = transform.map(|it| it.pose()).unwrap_or_default();
        let (point, at) = (QueryShape::ball(0.01), pose.position + pose.rotation * head);
        let flails = QueryFilter::default().layers(FLAIL_LAYER);
        let found = peer.drawn_physics().overlap(point, at, flails);
        if !found.iter().any(|it| it.identity == id) {
            failures.add("a hitbox is where it is drawn", id);
        }
    }
}
