//! One peer's view, from one render frame to the next.

use super::announcer::Announcer;
use super::jumps::JumpFinder;
use super::presence::{Cause, PresenceTracker};
use super::scene::{Scene, Timelines};
use super::streams::Streams;
use super::update_view::run_update_view;
use crate::ids::{IdentityId, PlayerId};
use crate::world::builtin::Pose;
use crate::world::{Context, Reason, Resources, RowRef, Rules, Table, VerifiedStates, World};

#[derive(Default)]
pub(crate) struct Presenter {
    announcer: Announcer,
    presence: PresenceTracker,
    jumps: JumpFinder,
    /// Whether the game has had the chance to read the streams.
    delivered: bool,
    closed: bool,
}

impl Presenter {
    pub fn new(resources: Resources) -> Self {
        let mut presenter = Self::default();
        presenter.announcer.hooks.resources = resources;
        presenter
    }

    pub fn player(&self) -> Option<PlayerId> {
        self.announcer.hooks.player
    }

    pub fn set_player(&mut self, player: PlayerId) {
        self.announcer.hooks.player = Some(player);
    }

    pub fn resources(&self) -> &Resources {
        &self.announcer.hooks.resources
    }

    pub fn resources_mut(&mut self) -> &mut Resources {
        &mut self.announcer.hooks.resources
    }

    /// The streams, to add to.
    pub fn streams(&mut self) -> &mut Streams {
        &mut self.announcer.streams
    }

    /// The streams, unless an update has yet to hand them over.
    pub fn delivered(&self) -> Option<&Streams> {
        self.delivered.then_some(&self.announcer.streams)
    }

    pub fn begin_frame(&mut self, rules: &Rules, delta: f32) {
        self.announcer.offsets.fade(rules, delta);
        self.announcer.hooks.delta = delta;
        if std::mem::take(&mut self.delivered) {
            self.streams().clear();
        }
    }

    /// Announces how the world differs from `before`.
    pub fn observe(&mut self, world: &mut World, before: Option<&[Table]>, cause: Cause<'_>) {
        self.presence.observe(
            &mut self.announcer,
            &mut self.jumps.switched,
            world,
            before,
            cause,
        );
    }

    /// Keeps these sorted identities out of a host's view. It comes before the tick is observed.
    pub fn hide_from_host(&mut self, hidden: &[IdentityId], world: &World, before: &[Table]) {
        self.presence
            .deferred
            .hide_from_host(&mut self.announcer, hidden, world, before);
    }

    /// Releases what the relayed view has reached and, if this peer draws, runs `update_view`.
    pub fn end_frame(&mut self, world: &World, timelines: Option<Timelines<'_>>) {
        self.delivered = true;
        let Some(timelines) = timelines.filter(|_| !self.closed) else {
            return;
        };
        let context = &world.context;
        if let Some((verified, time)) = timelines.relayed {
            self.presence.deferred.release(
                &mut self.announcer,
                &world.tables,
                context,
                verified,
                time,
            );
            self.find_jumps(context, timelines, JumpFinder::after_switches);
            self.presence
                .forget_before(world.head() - 2 * context.rules.settings.max_prediction_ticks());
        }
        if let player @ Some(_) = self.player() {
            let scene = Scene {
                context,
                timelines,
                deferred: &self.presence.deferred,
                offsets: &self.announcer.offsets,
                announced: &self.announcer.modules,
                player,
            };
            run_update_view(scene, &mut self.announcer.hooks);
        }
    }

    pub fn scene<'a>(
        &'a self,
        context: &'a Context,
        timelines: Timelines<'a>,
    ) -> Option<Scene<'a>> {
        (!self.closed).then_some(Scene {
            context,
            timelines,
            deferred: &self.presence.deferred,
            offsets: &self.announcer.offsets,
            announced: &self.announcer.modules,
            player: self.player(),
        })
    }

    pub fn before_correction(&mut self, context: &Context, timelines: Timelines<'_>) {
        self.find_jumps(context, timelines, JumpFinder::before_correction);
    }

    /// `old` is the head as it was before.
    pub fn after_correction(&mut self, context: &Context, timelines: Timelines<'_>, old: &[Table]) {
        self.find_jumps(context, timelines, |jumps, scene| {
            jumps.after_correction(scene, old)
        });
    }

    fn find_jumps(
        &mut self,
        context: &Context,
        timelines: Timelines<'_>,
        find: impl FnOnce(&mut JumpFinder, Scene<'_>),
    ) {
        let mut jumps = std::mem::take(&mut self.jumps);
        if let Some(scene) = self.scene(context, timelines) {
            find(&mut jumps, scene);
        }
        for jump in jumps.found.drain(..) {
            self.announcer.offsets.absorb(&context.rules, jump);
        }
        self.jumps = jumps;
    }

    pub fn hold(&mut self, id: IdentityId, pose: Option<Pose>) {
        let held = &mut self.announcer.offsets.held;
        match pose {
            Some(pose) => held.insert(id, pose),
            None => held.remove(&id),
        };
    }

    /// Everything leaves the view, once that has caught up with a client's verified states.
    pub fn close(
        &mut self,
        tables: &[Table],
        context: &Context,
        verified: Option<&VerifiedStates>,
    ) {
        let (announcer, deferred) = (&mut self.announcer, &mut self.presence.deferred);
        if let Some((verified, newest)) = verified.and_then(|it| Some((it, it.newest()?))) {
            deferred.release(announcer, tables, context, verified, newest.as_f64());
        }
        deferred.drop_lingering(announcer, context);
        for table in tables {
            let rows = (0..table.roster.len()).map(|index| RowRef { table, index });
            for row in rows.filter(|it| !deferred.is_waiting(it.id())) {
                let subject = (row.id(), row.meta(), row.row());
                announcer.disposed(context, subject, Reason::Disconnected, None);
            }
        }
        self.closed = true;
    }
}
