//! Reading a manager: the view and events.

use std::any::{Any, TypeId};

use super::PredictionManager;
use crate::codec::Predicted;
use crate::error::AccessError;
use crate::ids::IdentityId;
use crate::view::{InView, Scene, Streams, ViewChange, Viewed};
use crate::world::{
    Drawn, DrawnFrame, DrawnIdentity, Event, ModulesRef, PredictedIdentity, PredictedModule,
    QueryCaches,
};

impl PredictionManager {
    fn scene(&self) -> Option<Scene<'_>> {
        let timelines = self.role.timelines(&self.local.world)?;
        self.local
            .presenter
            .scene(&self.local.world.context, timelines)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn __drawn(&self) -> Drawn<'_> {
        Drawn {
            context: &self.local.world.context,
            frame: Some(self),
        }
    }

    /// Visits everything in view, whatever its type: for the crates that mirror it in an engine.
    #[doc(hidden)]
    pub fn __each_in_view(&self, mut visit: impl FnMut(InView)) {
        if let Some(scene) = self.scene() {
            scene.each_in_view(&mut visit);
        }
    }

    /// The identities of a type as they are to be drawn now.
    #[doc(alias = "graphics", alias = "viewState")]
    pub fn view<T: PredictedIdentity>(&self) -> impl Iterator<Item = Viewed<T>> {
        let kind = self.local.world.context.kind_of::<T>();
        let mut all = self
            .scene()
            .zip(kind)
            .map(|(scene, kind)| scene.identities(kind));
        std::iter::from_fn(move || all.as_mut()?.next())
    }

    /// One identity as it is to be drawn now.
    ///
    /// # Errors
    /// If it is not in view, or is of another type.
    pub fn view_of<T: PredictedIdentity>(&self, id: IdentityId) -> Result<Viewed<T>, AccessError> {
        let scene = self.scene().ok_or(AccessError::Missing)?;
        let sample = scene.sample_of(id).ok_or(AccessError::Missing)?;
        sample.to.state::<T>()?;
        Ok(scene.identity(sample))
    }

    /// The modules of a type in all identities, static or dynamic, as they are to be drawn now.
    pub fn view_modules<M: PredictedModule>(&self) -> impl Iterator<Item = Viewed<M>> {
        let rules = self.local.world.rules();
        let kinds = rules
            .kinds()
            .filter(|kind| rules.may_hold(*kind, TypeId::of::<M>()));
        let scenes = kinds.filter_map(|kind| Some((self.scene()?, kind)));
        scenes.flat_map(|(scene, kind)| scene.samples(kind).flat_map(move |it| scene.modules(it)))
    }

    /// Holds an identity's transform still in the view, where it is drawn now, or lets it go. The
    /// simulation goes on, and other peers see no difference.
    #[doc(alias = "updateGraphics")]
    pub fn hold_view(&mut self, id: IdentityId, held: bool) {
        let pose = self
            .scene()
            .filter(|_| held)
            .and_then(|scene| scene.pose_of(id));
        self.local.presenter.hold(id, pose);
    }

    /// The identities that entered the view in the last update. One that also left it again is in
    /// both lists, so read this one first.
    pub fn appeared(&self) -> impl Iterator<Item = ViewChange> {
        self.stream(|it| &it.appeared).iter().copied()
    }

    /// The identities that left the view in the last update.
    pub fn disappeared(&self) -> impl Iterator<Item = ViewChange> {
        self.stream(|it| &it.disappeared).iter().flatten().copied()
    }

    /// A value given to [`Game::view_resource`](crate::Game::view_resource).
    ///
    /// # Panics
    /// If the game has none of that type.
    #[must_use]
    #[track_caller]
    pub fn view_resource<R: Send + Sync + 'static>(&self) -> &R {
        self.local.presenter.resources().get("view_resource")
    }

    /// [`view_resource`](Self::view_resource), to change.
    ///
    /// # Panics
    /// If the game has none of that type.
    #[must_use]
    #[track_caller]
    pub fn view_resource_mut<R: Send + Sync + 'static>(&mut self) -> &mut R {
        self.local
            .presenter
            .resources_mut()
            .get_mut("view_resource")
    }

    /// The events of the last update, each once and as early as possible: when predicted, or else
    /// when verified. For sounds and particles.
    pub fn events<E: Predicted>(&self) -> impl Iterator<Item = &E> {
        self.of_type(self.stream(|it| &it.shown))
    }

    /// The server's events that arrived in the last update, each exactly once. For what can't be
    /// taken back.
    #[doc(alias = "isVerifiedView")]
    pub fn verified_events<E: Predicted>(&self) -> impl Iterator<Item = &E> {
        self.of_type(self.stream(|it| &it.verified))
    }

    /// The predicted events that, in the last update, turned out not to have happened.
    pub fn cancelled_events<E: Predicted>(&self) -> impl Iterator<Item = &E> {
        self.of_type(self.stream(|it| &it.cancelled))
    }

    pub(super) fn stream<T>(&self, pick: fn(&Streams) -> &[T]) -> &[T] {
        self.local.presenter.delivered().map_or(&[], pick)
    }

    fn of_type<'a, E: Predicted>(&self, events: &'a [Event]) -> impl Iterator<Item = &'a E> {
        self.require::<E>(&self.local.world.rules().events, "event");
        let values = events.iter().map(|event| event.value.as_ref() as &dyn Any);
        values.filter_map(<dyn Any>::downcast_ref)
    }
}

#[doc(hidden)]
impl DrawnFrame for PredictionManager {
    fn each_drawn(&self, modules: &[TypeId], visit: &mut dyn FnMut(DrawnIdentity<'_>)) {
        if let Some(scene) = self.scene() {
            scene.each_drawn(modules, visit);
        }
    }

    fn with_drawn(&self, id: IdentityId, visit: &mut dyn FnMut(ModulesRef<'_>)) {
        if let Some(scene) = self.scene() {
            scene.with_drawn(id, visit);
        }
    }

    fn query_caches(&self) -> &QueryCaches {
        self.local.presenter.query_caches()
    }
}
