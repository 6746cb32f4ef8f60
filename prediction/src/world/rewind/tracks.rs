//! Where the hittable identities were at each recent tick.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::OnceLock;

use prediction_derive::{module, predicted};

use super::platforms::{Platform, record_platforms};
use super::target_pose::TargetPose;
use crate::ids::{IdentityId, Kind, Tick};
use crate::world::{
    AnyRow, Context, Meta, Mode, PredictedModule, PredictionPolicy, RowRef, Rules, Table,
    VerifiedStates, first,
};

/// Makes an identity's colliders hittable where a shooter saw them. It needs nothing else.
///
/// It is `dynamic`, so it may also be added for a while.
#[predicted]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ColliderRollback;

#[module(dynamic)]
impl PredictedModule for ColliderRollback {}

impl ColliderRollback {
    /// The module.
    #[must_use]
    pub fn new() -> Self {
        Self
    }
}

pub(super) struct Target {
    pub id: IdentityId,
    /// That of its [`root_parent`].
    pub meta: Meta,
    pub place: TargetPose,
    /// For its colliders as they were then.
    pub row: Box<dyn AnyRow>,
    /// Since when a client no longer simulates it. Its player's shots need a guess at its predicted
    /// place until their relayed time gets there.
    pub relayed_since: Option<Tick>,
}

/// What a target is made from. If `keep` is set, a tick that has the target keeps its own.
pub(super) struct TargetSource<'a> {
    id: IdentityId,
    meta: Meta,
    place: TargetPose,
    row: &'a dyn AnyRow,
    keep: bool,
    relayed_since: Option<Tick>,
}

impl<'a> TargetSource<'a> {
    fn of(row_ref: RowRef<'a>, root_parent: RowRef<'_>, place: TargetPose, keep: bool) -> Self {
        Self {
            id: row_ref.id(),
            meta: *root_parent.meta(),
            place,
            row: row_ref.row(),
            keep,
            relayed_since: None,
        }
    }
}

impl Target {
    pub fn as_source(&self) -> TargetSource<'_> {
        TargetSource {
            id: self.id,
            meta: self.meta,
            place: self.place,
            row: self.row.as_ref(),
            keep: false,
            relayed_since: self.relayed_since,
        }
    }
}

/// Where an engine keeps its search tree for a pair of ticks. One for each dimension.
pub(super) type Caches = [OnceLock<Box<dyn Any + Send + Sync>>; 2];

/// The targets of one tick, sorted by id.
#[derive(Default)]
pub(super) struct TickPoses {
    pub targets: Vec<Target>,
    /// In the simulated track alone.
    pub platforms: Vec<Platform>,
    /// Whether any target may be relayed to anyone.
    pub has_policies: bool,
    /// Whether any target is on a ground.
    pub has_riders: bool,
    /// For the intervals that lead up to this tick, and away from it.
    pub arriving: Caches,
    pub leaving: Caches,
    /// For the interval from this tick to the next that the server sends.
    pub until_next_send: Caches,
}

impl TickPoses {
    pub fn find(&self, id: IdentityId) -> Option<&Target> {
        let index = self.targets.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&self.targets[index])
    }

    /// Rewrites it from sources in order of id.
    pub fn fill<'a>(&mut self, sources: impl Iterator<Item = TargetSource<'a>>) {
        // Once a target comes or goes, the later ones are set aside, so that each moves only once.
        let (mut count, mut later) = (0, VecDeque::new());
        for TargetSource {
            id,
            meta,
            place,
            row,
            keep,
            relayed_since,
        } in sources
        {
            if self.targets.get(count).is_some_and(|it| it.id != id) {
                later.extend(self.targets.drain(count..));
            }
            while later.pop_front_if(|it| it.id < id).is_some() {}
            self.targets.extend(later.pop_front_if(|it| it.id == id));
            match self.targets.get_mut(count) {
                Some(_) if keep => {}
                Some(target) => {
                    (target.meta, target.place) = (meta, place);
                    target.relayed_since = relayed_since;
                    target.row.assign(row);
                }
                None => self.targets.push(Target {
                    id,
                    meta,
                    place,
                    row: row.boxed(),
                    relayed_since,
                }),
            }
            count += 1;
        }
        self.targets.truncate(count);
        self.has_policies = self
            .targets
            .iter()
            .any(|it| it.meta.policy != PredictionPolicy::FullPrediction);
        self.has_riders = self.targets.iter().any(|it| it.place.footing.is_some());
        (self.arriving, self.leaving, self.until_next_send) = Default::default();
    }
}

/// The poses of consecutive ticks.
#[derive(Default)]
pub(super) struct PoseTrack {
    pub oldest: Tick,
    pub ticks: VecDeque<TickPoses>,
    spare: Option<TickPoses>,
}

impl PoseTrack {
    fn next(&self) -> Tick {
        self.oldest + self.ticks.len() as u64
    }

    /// The poses of a tick, to rewrite. A tick that is not adjacent starts the track anew.
    fn poses(&mut self, tick: Tick) -> &mut TickPoses {
        if tick < self.oldest || tick > self.next() {
            self.ticks.clear();
            self.oldest = tick;
        }
        if tick == self.next() {
            self.ticks.push_back(self.spare.take().unwrap_or_default());
        }
        let index = tick.since(self.oldest) as usize;
        if let Some(before) = index.checked_sub(1) {
            self.ticks[before].leaving = Caches::default();
        }
        if let Some(after) = self.ticks.get_mut(index + 1) {
            after.arriving = Caches::default();
        }
        &mut self.ticks[index]
    }

    fn forget_before(&mut self, tick: Tick) {
        while self.oldest < tick && self.ticks.len() > 1 {
            self.spare = self.ticks.pop_front();
            self.oldest = self.oldest + 1;
        }
    }
}

#[derive(Default)]
pub(crate) struct PoseTracks {
    /// What this peer simulates.
    pub(super) simulated: PoseTrack,
    /// On a client, what is relayed to it, with lost ticks blended in as the view does.
    pub(super) relayed: PoseTrack,
}

impl PoseTracks {
    /// Whether a simulated target jumps between this tick and the next.
    pub(super) fn has_jump_after(&self, tick: Tick) -> bool {
        let track = &self.simulated;
        let at = |tick: Tick| {
            track
                .ticks
                .get(tick.0.checked_sub(track.oldest.0)? as usize)
        };
        let (Some(from), Some(to)) = (at(tick), at(tick + 1)) else {
            return false;
        };
        let jumps = |it: &Target| {
            from.find(it.id)
                .is_some_and(|old| !old.place.is_continuous_with(&it.place))
        };
        to.targets.iter().any(jumps)
    }
}

pub(crate) fn is_hittable(rules: &Rules, kind: Kind) -> bool {
    rules.identity(kind).has_transform && rules.may_hold(kind, TypeId::of::<ColliderRollback>())
}

fn hittable<'a>(rules: &Rules, tables: &'a [Table]) -> impl Iterator<Item = RowRef<'a>> {
    let marker = TypeId::of::<ColliderRollback>();
    let kinds = rules.kinds().filter(move |kind| is_hittable(rules, *kind));
    kinds.flat_map(move |kind: Kind| {
        let (table, always) = (
            &tables[kind.index()],
            rules.identity(kind).static_module(marker),
        );
        let row_refs = (0..table.roster.len()).map(move |index| RowRef { table, index });
        row_refs.filter(move |it| always.is_some() || first::<ColliderRollback>(it.row()).is_some())
    })
}

/// Whose timeline a target is on. A passenger is drawn on its vehicle, whatever its own policy.
fn root_parent<'a>(tables: &'a [Table], row_ref: RowRef<'a>) -> RowRef<'a> {
    row_ref.carriers(tables).last().unwrap_or(row_ref)
}

/// Records the tables as the state after `tick`.
pub(crate) fn record_poses(context: &mut Context, tables: &[Table], tick: Tick) {
    if !context.rules.rewinds {
        return;
    }
    let mut track = std::mem::take(&mut context.pose_tracks.simulated);
    let mut poses = std::mem::take(track.poses(tick));
    let index = tick.since(track.oldest) as usize;
    let sent = context
        .rules
        .settings
        .verified_ticks()
        .at_or_before(tick - 1);
    track.ticks[sent.since(track.oldest) as usize].until_next_send = Caches::default();
    let previous = index.checked_sub(1).map(|index| &track.ticks[index]);
    let (rules, reach) = (&*context.rules, context.rules.settings.rewind_ticks());
    let roots = hittable(rules, tables).map(|it| root_parent(tables, it));
    let platforms = previous.map_or(&[][..], |it| &it.platforms);
    record_platforms(&mut poses.platforms, platforms, (rules, tables), roots);
    poses.fill(hittable(rules, tables).filter_map(|row_ref| {
        let root = root_parent(tables, row_ref);
        let (id, meta) = (root.id(), root.meta());
        let place = || TargetPose::of(rules, tables, row_ref, root);
        let source = |keep| TargetSource::of(row_ref, root, place(), keep);
        if context.mode(id, meta) != Mode::Relayed {
            return Some(source(context.is_frozen(id, meta)));
        }
        let since = previous?.find(row_ref.id())?.relayed_since.unwrap_or(tick);
        (tick.since(since) <= reach).then(|| TargetSource {
            relayed_since: Some(since),
            ..source(false)
        })
    }));
    track.ticks[index] = poses;
    context.pose_tracks.simulated = track;
}

/// Records the relayed targets of the ticks that the relayed view, at `shown`, has yet to pass.
pub(crate) fn record_relayed_poses(context: &mut Context, verified: &VerifiedStates, shown: Tick) {
    let wanted = context.rules.rewinds && !context.rules.is_deterministic();
    let Some(newest) = verified.newest().filter(|_| wanted) else {
        return;
    };
    let mut track = std::mem::take(&mut context.pose_tracks.relayed);
    let first = if track.ticks.is_empty() {
        shown
    } else {
        shown.min(track.next())
    };
    let first = first.max(newest - context.rules.settings.rewind_ticks());
    for tick in (first.0..=newest.0).map(Tick) {
        track.poses(tick).fill(relayed_at(context, verified, tick));
    }
    context.pose_tracks.relayed = track;
}

/// Forgets what no query in `tick` or later can reach.
pub(crate) fn forget_poses_before(context: &mut Context, tick: Tick) {
    let oldest = tick - context.rules.settings.rewind_ticks();
    context.pose_tracks.simulated.forget_before(oldest);
    context.pose_tracks.relayed.forget_before(oldest);
    context.view_delays.forget_before(tick);
}

fn relayed_at<'a>(
    context: &'a Context,
    verified: &'a VerifiedStates,
    tick: Tick,
) -> impl Iterator<Item = TargetSource<'a>> {
    // Outside what it covers, a tick has the roster of the one before: good enough for a list of ids.
    let nearest = verified.newest_first().find(|it| it.tick <= tick);
    let listed = nearest
        .into_iter()
        .flat_map(|it| hittable(&context.rules, &it.tables));
    listed.filter_map(move |listed| {
        let pose = |(at, row_ref)| {
            let tables = &verified.at(at)?.tables;
            Some(TargetPose::of(
                &context.rules,
                tables,
                row_ref,
                root_parent(tables, row_ref),
            ))
        };
        let [before, after] = verified.around(listed.id(), tick.as_f64());
        let (start, row_ref) = before?;
        let mut blended = pose((start, row_ref))?;
        if let Some((end, next)) = after {
            let t = tick.since(start) as f32 / end.since(start) as f32;
            blended = blended.toward(&pose((end, next))?, t);
        }
        let root = root_parent(&verified.at(start)?.tables, row_ref);
        (context.mode(root.id(), root.meta()) == Mode::Relayed)
            .then(|| TargetSource::of(row_ref, root, blended, false))
    })
}
