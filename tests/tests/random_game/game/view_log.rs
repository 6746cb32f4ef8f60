//! What one peer's view hooks have been told.

use std::collections::BTreeSet;

use prediction::prelude::*;

#[derive(Default)]
pub struct ViewLog {
    /// What has appeared, and has not been disposed of since.
    pub shown: BTreeSet<(IdentityId, Option<ModuleId>)>,
    pub out_of_turn: Vec<String>,
}

pub fn appeared(view: &mut View) {
    let (key, reason) = ((view.id(), view.module_id()), view.reason());
    let log = view.resource_mut::<ViewLog>();
    if !log.shown.insert(key) {
        log.out_of_turn
            .push(format!("a second on_appeared of {key:?}, as {reason:?}"));
    }
}

pub fn disposed(view: &mut View) {
    let (key, reason) = ((view.id(), view.module_id()), view.reason());
    let log = view.resource_mut::<ViewLog>();
    if !log.shown.remove(&key) {
        log.out_of_turn
            .push(format!("a lone on_disposed of {key:?}, as {reason:?}"));
    }
}

pub fn updated(view: &mut View) {
    let key = (view.id(), view.module_id());
    let log = view.resource_mut::<ViewLog>();
    if !log.shown.contains(&key) {
        log.out_of_turn
            .push(format!("update_view of {key:?} before its on_appeared"));
    }
}
