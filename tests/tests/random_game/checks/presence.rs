//! What a peer is told has come and gone is what its view holds.

use std::collections::BTreeSet;

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::markers::{Beacon, Ferry, Passenger, Runner};
use crate::game::press_counter::PressCounter;
use crate::game::rounds::Referee;
use crate::game::states::{Buff, Bullet, Car, Crate, Floor, Mover, Pawn, Store, Trigger};
use crate::game::view_log::ViewLog;

#[derive(Default)]
pub struct PresenceCheck {
    announced: BTreeSet<IdentityId>,
}

impl PresenceCheck {
    pub fn after_update(&mut self, peer: &mut PredictionManager, failures: &mut Failures) {
        for change in peer.appeared() {
            if !self.announced.insert(change.id()) {
                failures.add("an identity appears once", format!("{change:?}"));
            }
        }
        for change in peer.disappeared() {
            if !self.announced.remove(&change.id()) {
                failures.add("only what appeared disappears", format!("{change:?}"));
            }
        }
        let drawn = drawn_identities(peer, failures);
        if let Some(id) = drawn.symmetric_difference(&self.announced).next() {
            let details = format!("{id}, drawn: {}", drawn.contains(id));
            failures.add("the view holds what has appeared", details);
        }
        let modules = peer.view_modules::<Buff>().count();
        let log = peer.view_resource_mut::<ViewLog>();
        let announced = log.shown.iter().filter(|it| it.1.is_some()).count();
        if modules != announced {
            let details = format!("{modules} are drawn, and {announced} have appeared");
            failures.add("the view holds the modules that have appeared", details);
        }
        for call in log.out_of_turn.drain(..) {
            failures.add("view hooks come in turn", call);
        }
    }

    pub fn after_close(peer: &PredictionManager, failures: &mut Failures) {
        let shown = &peer.view_resource::<ViewLog>().shown;
        if !shown.is_empty() {
            failures.add("all is disposed of at the close", format!("{shown:?}"));
        }
    }
}

fn drawn_identities(peer: &PredictionManager, failures: &mut Failures) -> BTreeSet<IdentityId> {
    let mut drawn = BTreeSet::new();
    let mut add = |id: IdentityId| {
        if !drawn.insert(id) {
            failures.add("an identity is drawn once", id);
        }
    };
    macro_rules! add_all {
        ($($kind:ty),*) => { $(peer.view::<$kind>().for_each(|it| add(it.id()));)* };
    }
    add_all!(Floor, Mover, Pawn, Store, Crate, Trigger, Bullet, Car);
    add_all!(PressCounter, Runner, Beacon, Ferry, Passenger, Referee);
    for transform in peer.view_modules::<PredictedTransform>() {
        if !transform.position().is_finite() || !transform.rotation().is_normalized() {
            let details = format!("{}: {:?}", transform.id(), transform.pose());
            failures.add("drawn poses are valid", details);
        }
    }
    drawn
}
