//! The past as an engine queries it.

// Reached only through the hidden module.
#![allow(missing_docs)]

use std::any::{Any, TypeId};

use super::platforms::SeenPlatforms;
use super::tracks::{Caches, ColliderRollback, PoseTrack, Target, TickPoses, is_hittable};
use super::view_tick::ViewTick;
use crate::codec::{Data, Options};
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::settings::SendSchedule;
use crate::world::builtin::Pose;
use crate::world::{Causes, Context, Mode, ModulesRef, SimWorld};

/// Targets between two ticks, as one timeline shows them.
///
/// The predicted view shows what exists at the later tick, and the relayed view what exists at the
/// earlier one. Where it can't blend, each shows that tick's pose.
#[derive(Clone, Copy)]
pub struct PoseInterval<'a> {
    listed: &'a TickPoses,
    other: &'a TickPoses,
    caches: &'a Caches,
    t: f32,
    relayed: bool,
    viewer: Option<PlayerId>,
    /// For a predicted interval, the ticks of the relayed time. They say which timeline a target is
    /// on, or one that changed between the two times would be on both or neither.
    deciding: [Option<&'a TickPoses>; 2],
    /// Whether targets that have just become relayed count. Other views find them in the relayed track.
    guesses: bool,
    /// For a relayed interval with riders, the platforms of the predicted time.
    platforms: Option<SeenPlatforms<'a>>,
}

/// One target's motion within an interval.
#[derive(Clone, Copy)]
pub struct TargetMotion<'a> {
    pub id: IdentityId,
    pub modules: ModulesRef<'a>,
    pub from: Pose,
    pub to: Pose,
}

impl<'a> PoseInterval<'a> {
    fn of(
        track: &'a PoseTrack,
        time: f64,
        relayed: bool,
        viewer: Option<PlayerId>,
    ) -> Option<Self> {
        let last = track.ticks.len().checked_sub(1)?;
        let offset = (time - track.oldest.as_f64()).min(last as f64);
        if offset < 0.0 {
            return None;
        }
        let (index, t) = (offset as usize, offset.fract() as f32);
        // A whole tick is the end of the pair that leads to it, or the start of the one that leaves.
        let (index, t) = if t == 0.0 && !relayed {
            (index.wrapping_sub(1), 1.0)
        } else {
            (index, t)
        };
        let (from, to) = (
            track.ticks.get(index),
            track.ticks.get(index.wrapping_add(1)),
        );
        let (listed, other) = if relayed { (from?, to) } else { (to?, from) };
        Some(Self {
            listed,
            other: other.unwrap_or(listed),
            caches: if relayed {
                &listed.leaving
            } else {
                &listed.arriving
            },
            t,
            relayed,
            viewer,
            deciding: [None; 2],
            guesses: false,
            platforms: None,
        })
    }

    /// The relayed timeline of a client that has the poses of these ticks alone.
    fn between_sends(
        track: &'a PoseTrack,
        time: f64,
        sends: SendSchedule,
        viewer: Option<PlayerId>,
    ) -> Option<Self> {
        let mut interval = Self::of(track, time, true, viewer)?;
        let last = track.oldest + (track.ticks.len() as u64 - 1);
        let tick = Tick(time as u64).min(last);
        let (from, to) = (sends.at_or_before(tick), sends.after(tick).min(last));
        if sends.interval() > 1 && track.oldest <= from && from < to {
            let [listed, other] =
                [from, to].map(|it| &track.ticks[it.since(track.oldest) as usize]);
            (interval.listed, interval.other, interval.caches) =
                (listed, other, &listed.until_next_send);
            interval.t = ((time - from.as_f64()) / to.since(from) as f64).min(1.0) as f32;
        }
        Some(interval)
    }

    /// How many targets it has, whichever timeline the viewer sees them on.
    pub fn count(&self) -> usize {
        self.listed.targets.len()
    }

    /// The index of a target.
    pub fn find(&self, id: IdentityId) -> Option<usize> {
        let targets = &self.listed.targets;
        targets.binary_search_by_key(&id, |it| it.id).ok()
    }

    /// A target at the earlier tick and at the later one.
    #[inline]
    fn ends(&self, index: usize) -> [&'a Target; 2] {
        let target = &self.listed.targets[index];
        let beside = self
            .other
            .targets
            .get(index)
            .filter(|it| it.id == target.id);
        let other = beside.or_else(|| self.other.find(target.id));
        let other = other
            .filter(|it| it.place.is_continuous_with(&target.place))
            .unwrap_or(target);
        if self.relayed {
            [target, other]
        } else {
            [other, target]
        }
    }

    pub fn target(&self, index: usize) -> TargetMotion<'a> {
        let (target, [from, to]) = (&self.listed.targets[index], self.ends(index));
        TargetMotion {
            id: target.id,
            modules: ModulesRef(target.row.as_ref()),
            from: from.place.pose,
            to: to.place.pose,
        }
    }

    /// Where the viewer saw a target, unless they see it on the other timeline.
    pub fn seen(&self, index: usize) -> Option<Pose> {
        let target = &self.listed.targets[index];
        let mut ticks = self.deciding.iter().flatten();
        let then = ticks.find_map(|it| it.find(target.id)).unwrap_or(target);
        let relayed = then.meta.mode(self.viewer, true) == Mode::Relayed;
        let counts = self.guesses || target.relayed_since.is_none();
        (counts && relayed == self.relayed).then(|| {
            let (own, carried) = self.poses(index);
            carried.unwrap_or(own)
        })
    }

    /// A target's pose on this timeline, and where that is on its platform of the predicted one.
    #[inline]
    fn poses(&self, index: usize) -> (Pose, Option<Pose>) {
        let [from, to] = self.ends(index).map(|it| &it.place);
        let own = from.pose.blend(&to.pose, self.t, &Options::NONE);
        let carry =
            |it: &SeenPlatforms<'_>| it.carry(own, from.footing?.toward(to.footing, self.t)?);
        (own, self.platforms.as_ref().and_then(carry))
    }

    /// The most by which platforms move a `seen` point from its `target`'s motion, if it is within
    /// `radius` of the target's origin.
    pub fn displacement(&self, radius: f32) -> f32 {
        let count = self.platforms.map_or(0, |_| self.count());
        let riders = (0..count).filter(|it| self.listed.targets[*it].place.footing.is_some());
        let distances = riders.filter_map(|index| {
            let (own, carried) = self.poses(index);
            let carried = carried?;
            // A point's chord is at most twice the distance between the two quaternions.
            let turn = 2.0 * (own.rotation - carried.rotation).length();
            Some(own.position.distance(carried.position) + turn * radius)
        });
        distances.fold(0.0, f32::max)
    }

    /// A value made from `target`s alone, such as a search tree, and kept for as long as they hold.
    /// `slot` is 0 for three dimensions and 1 for two.
    pub fn cached<C: Any + Send + Sync>(&self, slot: usize, make: impl FnOnce() -> C) -> &'a C {
        let cached = self.caches[slot].get_or_init(|| Box::new(make()));
        cached.downcast_ref().expect("a slot has one user")
    }
}

/// A peer's history of targets. It leaves the world free to be changed.
#[derive(Clone, Copy)]
pub struct PoseHistory<'w>(&'w Context);

impl<'w> PoseHistory<'w> {
    pub fn of(world: &SimWorld<'w>) -> Self {
        // A client's past is not quite the server's.
        world.trace(Causes::touch);
        Self(world.players_table().0)
    }

    /// A replay must not see the ticks that it has yet to redo.
    fn newest(self) -> f64 {
        self.0.tick.as_f64() - 1.0
    }

    /// The intervals in which the viewer's targets are `seen`, unless the view is older than the history.
    pub fn intervals(self, view: ViewTick) -> Option<[Option<PoseInterval<'w>>; 4]> {
        let (context, newest) = (self.0, self.newest());
        let (past, rules) = (&context.pose_tracks, &context.rules);
        if !rules.rewinds {
            return Some([None; 4]);
        }
        // A client keeps more for its replays, but must answer as the server will.
        if view.relayed < newest - rules.settings.rewind_ticks() as f64 {
            return None;
        }
        let of = |track, time: f64, relayed| {
            PoseInterval::of(track, time.min(newest), relayed, view.viewer)
        };
        // For its own player, a client's two tracks are the two timelines.
        let foreign = context.predicting_player().is_none() || context.client != view.viewer;
        if foreign && context.client.is_some() {
            // Only the own view is sure to be behind the newest server frame.
            let kinds = rules.kinds().filter(|kind| is_hittable(rules, *kind));
            kinds.for_each(|kind| context.note_read_of_all(kind));
        }
        let mixed = |interval: &PoseInterval<'_>| foreign && interval.listed.has_policies;
        // A host's player has one timeline, and a client's relayed track is blended already.
        let sends = match view.relayed < view.predicted {
            true => rules.settings.verified_ticks(),
            false => SendSchedule::EVERY_TICK,
        };
        let earlier = [
            PoseInterval::between_sends(
                &past.simulated,
                view.relayed.min(newest),
                sends,
                view.viewer,
            ),
            of(&past.relayed, view.relayed, true),
        ];
        let later = |track| {
            let interval = of(track, view.predicted, false)?;
            let matters = |it: &&TickPoses| it.has_policies || interval.listed.has_policies;
            let deciding = earlier.map(|it| Some(it?.listed).filter(matters));
            Some(PoseInterval {
                deciding,
                guesses: !foreign,
                ..interval
            })
        };
        let predicted = later(&past.simulated)?;
        let platforms = SeenPlatforms {
            from: &predicted.other.platforms,
            to: &predicted.listed.platforms,
            t: predicted.t,
            viewer: view.viewer,
        };
        let on_platforms = |interval: PoseInterval<'w>| PoseInterval {
            platforms: interval.listed.has_riders.then_some(platforms),
            ..interval
        };
        let intervals = [
            Some(predicted),
            earlier[0].filter(mixed).map(on_platforms),
            later(&past.relayed).filter(mixed),
            earlier[1].map(on_platforms),
        ];
        Some(intervals.map(|interval| interval.filter(|it| it.count() > 0)))
    }

    /// Whether a live identity is a target. A dynamic `ColliderRollback` counts once its tick is over.
    pub fn is_target(self, id: IdentityId) -> bool {
        let (past, rules) = (&self.0.pose_tracks, &self.0.rules);
        let (identity, marker) = (rules.identity(id.kind()), TypeId::of::<ColliderRollback>());
        let lists = |track| {
            PoseInterval::of(track, self.newest(), false, None)
                .is_some_and(|it| it.find(id).is_some())
        };
        is_hittable(rules, id.kind())
            && (identity.static_module(marker).is_some()
                || lists(&past.simulated)
                || lists(&past.relayed))
    }
}
