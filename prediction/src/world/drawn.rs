//! What is drawn, as an engine's queries see it.

// Reached only through the hidden module.
#![allow(missing_docs)]

use std::any::{Any, TypeId};
use std::sync::OnceLock;

use super::builtin::Pose;
use super::context::Context;
use super::engine::{Engine, ModulesRef};
use crate::ids::IdentityId;

/// Where engines keep what they build for queries, such as a search tree. One for each dimension.
#[derive(Default)]
pub struct QueryCaches([OnceLock<Box<dyn Any + Send + Sync>>; 2]);

impl QueryCaches {
    /// `slot` is 0 for three dimensions and 1 for two.
    pub fn get<C: Any + Send + Sync>(&self, slot: usize, make: impl FnOnce() -> C) -> &C {
        let cached = self.0[slot].get_or_init(|| Box::new(make()));
        cached.downcast_ref().expect("a slot has one user")
    }
}

#[derive(Clone, Copy)]
pub struct DrawnIdentity<'a> {
    pub id: IdentityId,
    /// In the world. The origin if it has no transform.
    pub pose: Pose,
    /// The states that it is drawn between, and the one that lists its dynamic modules.
    pub states: [ModulesRef<'a>; 3],
}

/// One render frame.
pub trait DrawnFrame: Sync {
    /// Visits every identity in view whose type may hold one of these modules.
    fn each_drawn(&self, modules: &[TypeId], visit: &mut dyn FnMut(DrawnIdentity<'_>));

    /// Passes on an identity's modules, blended as they are drawn.
    fn with_drawn(&self, id: IdentityId, visit: &mut dyn FnMut(ModulesRef<'_>));

    /// They are emptied when anything is drawn elsewhere.
    fn query_caches(&self) -> &QueryCaches;
}

#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub(crate) context: &'a Context,
    /// None while an update has yet to lay it out.
    pub frame: Option<&'a dyn DrawnFrame>,
}

impl<'a> Drawn<'a> {
    pub fn engine<E: Engine>(self) -> Option<&'a E> {
        let mut engines = self.context.engines.iter();
        engines.find_map(|engine| (engine.as_ref() as &dyn Any).downcast_ref())
    }
}
