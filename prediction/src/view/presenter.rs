//! One peer's view, from one render frame to the next.

use super::announcer::Announcer;
use super::jump_finder::JumpFinder;
use super::jumps::spawn_jump;
use super::presence::{Cause, PresenceTracker};
use super::replaced::ReplacedTables;
use super::scene::Scene;
use super::streams::Streams;
use super::timelines::Timelines;
use super::update_view::run_update_view;
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::stats::Stats;
use crate::world::builtin::Pose;
use crate::world::{
    Context, Event, History, QueryCaches, Reason, Resources, RowRef, Rules, Table, VerifiedStates,
    World,
};

#[derive(Default)]
pub(crate) struct Presenter {
    announcer: Announcer,
    presence: PresenceTracker,
    jumps: JumpFinder,
    replaced: ReplacedTables,
    query_caches: QueryCaches,
    /// The relayed time of the last render frame.
    relayed_time: f64,
    /// Whether the game has had the chance to read the streams.
    delivered: bool,
    /// Whether it shows a recording, which is drawn even with no player.
    is_playback: bool,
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

    pub fn play_for(&mut self, viewer: Option<PlayerId>) {
        (self.announcer.hooks.player, self.is_playback) = (viewer, true);
    }

    /// Drops all smoothing, since the view is about to show another moment.
    pub fn forget_motion(&mut self) {
        let held = std::mem::take(&mut self.announcer.offsets).held;
        self.announcer.offsets.held = held;
        self.jumps = JumpFinder::default();
    }

    /// The server's events that have yet to be handed to the game.
    pub fn undelivered_events(&self) -> &[Event] {
        if self.delivered {
            &[]
        } else {
            &self.announcer.streams.verified
        }
    }

    pub fn resources(&self) -> &Resources {
        &self.announcer.hooks.resources
    }

    pub fn resources_mut(&mut self) -> &mut Resources {
        &mut self.announcer.hooks.resources
    }

    pub fn query_caches(&self) -> &QueryCaches {
        &self.query_caches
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
        self.announcer.offsets.fade_errors(rules, delta);
        self.announcer.hooks.delta = delta;
        if std::mem::take(&mut self.delivered) {
            self.streams().clear();
        }
    }

    /// Announces how the world differs from `before`.
    pub fn observe(&mut self, world: &mut World, before: Option<&[Table]>, cause: Cause<'_>) {
        self.presence
            .observe(&mut self.announcer, world, None, before, cause);
    }

    /// The same for a server's tick, as it is `shown`.
    pub fn observe_shown(
        &mut self,
        world: &mut World,
        shown: Option<&[Table]>,
        before: Option<&[Table]>,
        cause: Cause<'_>,
    ) {
        self.presence
            .observe(&mut self.announcer, world, shown, before, cause);
    }

    /// Keeps these sorted identities out of a host's view. It comes before the tick is observed.
    pub fn hide_from_host(
        &mut self,
        hidden: &[IdentityId],
        context: &Context,
        ticks: [&[Table]; 2],
    ) {
        self.presence
            .deferred
            .hide_from_host(&mut self.announcer, hidden, context, ticks);
    }

    /// Releases what the relayed view has reached and, if this peer draws, runs `update_view`.
    pub fn end_frame(&mut self, world: &World, timelines: Option<Timelines<'_>>) {
        self.delivered = true;
        self.query_caches = QueryCaches::default();
        let Some(timelines) = timelines.filter(|_| !self.closed) else {
            return;
        };
        let context = &world.context;
        if let Some((verified, time)) = timelines.relayed {
            let announced = self.announcer.streams.appeared.len();
            self.presence.deferred.release(
                &mut self.announcer,
                &world.tables,
                context,
                verified,
                time,
            );
            self.find_jumps(context, timelines, JumpFinder::follow_relayed);
            // Nobody saw where these were before the jumps that the view has just passed.
            for change in &self.announcer.streams.appeared[announced..] {
                self.announcer.offsets.stop_fading(change.id);
            }
            self.presence
                .forget_before(world.head() - 2 * context.rules.settings.max_prediction_ticks());
        }
        self.fade_gaps(context, timelines);
        self.place_spawns(context, timelines);
        if self.player().is_some() || self.is_playback {
            let scene = Scene {
                context,
                timelines,
                deferred: &self.presence.deferred,
                offsets: &self.announcer.offsets,
                announced: &self.announcer.modules,
                query_caches: &self.query_caches,
                player: self.player(),
                follows_ties: !context.rules.ties.is_empty(),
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
            query_caches: &self.query_caches,
            player: self.player(),
            follows_ties: !context.rules.ties.is_empty(),
        })
    }

    /// Hides the jumps that a new tick makes, by a change of anchor or timeline.
    pub fn after_tick(&mut self, context: &Context, timelines: Timelines<'_>) {
        let timelines = timelines.in_step();
        let new = self
            .jumps
            .not_yet_shown(timelines.shifted(-timelines.fraction));
        let old = new.with_head(new.head - 1);
        self.find_jumps(context, old, JumpFinder::follow_relayed);
        self.find_jumps(context, new, |jumps, scene| jumps.after_tick(scene, old));
    }

    /// Notes how a kind is drawn, before a correction changes the history up to `head`.
    pub fn before_correction(&mut self, rules: &Rules, history: &History, head: Tick, kind: Kind) {
        self.replaced.save(rules, history, head, kind);
    }

    /// Hides and counts the jumps that a correction made. `old` are the timelines from before it.
    pub fn after_correction(
        &mut self,
        context: &Context,
        [old, new]: [Timelines<'_>; 2],
        stats: &mut Stats,
    ) {
        if self.replaced.is_empty() && !self.jumps.awaits_frames() {
            return;
        }
        let mut replaced = std::mem::take(&mut self.replaced);
        let new = self.jumps.not_yet_shown(new.in_step());
        // If the server has overtaken the prediction, the old one is carried on to the same moment.
        let old = if old.head < new.head {
            new.with_head(old.head)
        } else {
            old.with_relayed_time(new.times()[1])
        };
        let old = old.with_replaced(&replaced);
        self.find_jumps(context, old, JumpFinder::follow_relayed);
        self.find_jumps(context, new, |jumps, scene| {
            jumps.after_correction(scene, old);
            jumps.found.iter().for_each(|jump| jump.count(stats));
        });
        replaced.clear();
        self.replaced = replaced;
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

    /// Gaps wait while the relayed view does, or they would pull backward what stands still in it.
    fn fade_gaps(&mut self, context: &Context, timelines: Timelines<'_>) {
        let mut seconds = self.announcer.hooks.delta;
        if let Some((_, time)) = timelines.relayed {
            let ticks = time - std::mem::replace(&mut self.relayed_time, time);
            seconds = seconds.min(ticks.max(0.0) as f32 * context.delta);
        }
        let waits = |id| timelines.awaits_first_frame(context, id);
        self.announcer
            .offsets
            .fade_gaps(&context.rules, seconds, waits);
    }

    /// Puts what has just been spawned where it asks to be drawn first.
    fn place_spawns(&mut self, context: &Context, timelines: Timelines<'_>) {
        for index in 0..self.announcer.streams.appeared.len() {
            let change = self.announcer.streams.appeared[index];
            let scene = self.scene(context, timelines);
            let scene = scene.filter(|_| change.reason == Reason::Spawned);
            if let Some(jump) = scene.and_then(|scene| spawn_jump(scene, change.id)) {
                self.announcer.offsets.absorb(&context.rules, jump);
            }
        }
    }

    pub fn hold(&mut self, id: IdentityId, pose: Option<Pose>) {
        self.query_caches = QueryCaches::default();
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
                let announced_row = (row.id(), row.meta(), row.row());
                announcer.disposed(context, announced_row, Reason::Disconnected, None);
            }
        }
        self.query_caches = QueryCaches::default();
        self.closed = true;
    }
}
