//! One peer's view, from frame to frame.

mod calls;
mod changes;
mod delays;
mod modules;

use std::collections::BTreeMap;

pub(crate) use self::changes::Cause;
pub(super) use self::delays::Delays;
pub(super) use self::modules::{Announced, watches_modules};
use super::context::Reason;
use super::hooks::Notice;
use super::scene::{Scene, Timelines};
use super::smoother::{JumpFinder, Offsets};
use super::streams::Streams;
use crate::game::{Resources, Rules};
use crate::ids::Tick;
use crate::protocol::Verified;
use crate::world::{Context, Entry, Table, World};
use crate::{IdentityId, ModuleId, PlayerId, Pose};

#[derive(Default)]
pub(crate) struct Presenter {
    pub resources: Resources,
    pub streams: Streams,
    pub player: Option<PlayerId>,
    delays: Delays,
    offsets: Offsets,
    jumps: JumpFinder,
    /// What a client removed by prediction, and when: if it returns, it was rolled back.
    removed: BTreeMap<(IdentityId, Option<ModuleId>), Tick>,
    /// What has lately been hidden or revealed, and when. A frame says nothing of a change back to
    /// how its baseline has it.
    flickering: BTreeMap<IdentityId, Tick>,
    /// The dynamic modules that have been announced. The last tick can't tell, since frames change
    /// relayed and softly corrected identities in place.
    announced: Announced,
    delta: f32,
    /// Whether the game has had the chance to read the streams.
    delivered: bool,
    closed: bool,
}

impl Presenter {
    pub fn new(resources: Resources) -> Self {
        Self {
            resources,
            ..Self::default()
        }
    }

    pub fn begin_frame(&mut self, rules: &Rules, delta: f32) {
        self.offsets.fade(rules, delta);
        self.delta = delta;
        if std::mem::take(&mut self.delivered) {
            self.streams.clear();
        }
    }

    /// The streams, unless an update has yet to hand them over.
    pub fn delivered(&self) -> Option<&Streams> {
        self.delivered.then_some(&self.streams)
    }

    /// Releases what the relayed view has reached and, if this peer draws, runs `update_view`.
    pub fn end_frame(&mut self, world: &World, timelines: Option<Timelines<'_>>) {
        self.delivered = true;
        let Some(timelines) = timelines.filter(|_| !self.closed) else {
            return;
        };
        if let Some((verified, time)) = timelines.relayed {
            self.release(&world.tables, &world.context, verified, time);
            self.find_jumps(&world.context, timelines, JumpFinder::after_switches);
            let settings = &world.rules().settings;
            let oldest = world.head() - 2 * settings.max_prediction_ticks();
            self.removed.retain(|_, tick| *tick >= oldest);
            self.flickering.retain(|_, tick| *tick >= oldest);
        }
        if self.player.is_some() {
            self.update_views(&world.context, timelines);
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
            delays: &self.delays,
            offsets: &self.offsets,
            announced: &self.announced,
            player: self.player,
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
        jumps
            .found
            .drain(..)
            .for_each(|jump| self.offsets.absorb(&context.rules, jump));
        self.jumps = jumps;
    }

    pub fn hold(&mut self, id: IdentityId, pose: Option<Pose>) {
        match pose {
            Some(pose) => self.offsets.held.insert(id, pose),
            None => self.offsets.held.remove(&id),
        };
    }

    /// Everything leaves the view, once that has caught up with a client's frames.
    pub fn close(&mut self, tables: &[Table], context: &Context, verified: Option<&Verified>) {
        if let Some((verified, newest)) = verified.and_then(|it| Some((it, it.newest()?))) {
            self.release(tables, context, verified, newest.as_f64());
        }
        self.drop_lingering(context);
        for table in tables {
            for entry in (0..table.roster.len()).map(|index| Entry { table, index }) {
                if self.delays.is_waiting(entry.id()) {
                    continue;
                }
                let subject = (entry.id(), entry.meta(), entry.row());
                self.announce(
                    context,
                    subject,
                    Notice::Disposed,
                    Reason::Disconnected,
                    None,
                );
            }
        }
        self.closed = true;
    }
}
