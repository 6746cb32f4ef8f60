//! Writes the tracks, from simulated ticks and from server frames.

use std::any::TypeId;
use std::collections::BTreeMap;

use super::platforms::record_platforms;
use super::target_pose::{TargetPose, is_passenger, root_parent};
use super::tracks::{ColliderRollback, Target, TargetSource};
use crate::ids::{Kind, Tick};
use crate::world::{Context, Mode, QueryCaches, RowRef, Rules, Table, VerifiedStates, first};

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

/// What a tick must hold, in order of id, each with its [`Target::empty_ticks`]: the hittable
/// identities, their carriers on other timelines, and the carriers of the tick before on which a
/// relayed view may still show a passenger.
fn tracked<'a>(
    rules: &Rules,
    tables: &'a [Table],
    previous: &[Target],
) -> impl Iterator<Item = (RowRef<'a>, Option<u32>)> {
    let reach = rules.settings.rewind_ticks();
    let recent = previous.iter().filter_map(|it| {
        let ticks = it.empty_ticks.filter(|it| u64::from(*it) < reach)?;
        Some((it.id, (RowRef::find(tables, it.id)?, Some(ticks + 1))))
    });
    let mut carriers = BTreeMap::new();
    carriers.extend(recent);
    if tables.iter().any(|it| it.roster.has_children()) {
        let passengers = hittable(rules, tables).filter(|it| is_passenger(tables, *it));
        let used = passengers.flat_map(|it| it.carriers(tables).skip(1));
        carriers.extend(used.map(|it| (it.id(), (it, Some(0)))));
    }
    let mut carriers = carriers.into_values().peekable();
    let mut targets = hittable(rules, tables).peekable();
    std::iter::from_fn(move || {
        let next = targets.peek().map(|it| it.id());
        carriers.next_if(|it| Some(it.0.id()) == next);
        let carrier = carriers.next_if(|it| next.is_none_or(|next| it.0.id() < next));
        carrier.or_else(|| Some((targets.next()?, None)))
    })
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
    track.ticks[sent.since(track.oldest) as usize].until_next_send = QueryCaches::default();
    let previous = index.checked_sub(1).map(|index| &track.ticks[index]);
    let (rules, reach) = (&*context.rules, context.rules.settings.rewind_ticks());
    let roots = hittable(rules, tables).map(|it| root_parent(tables, it));
    let platforms = previous.map_or(&[][..], |it| &it.platforms);
    record_platforms(&mut poses.platforms, platforms, (rules, tables), roots);
    let tracked = tracked(rules, tables, previous.map_or(&[], |it| &it.targets));
    poses.fill(tracked.filter_map(|(row_ref, empty_ticks)| {
        let (id, meta) = (row_ref.id(), row_ref.meta());
        let place = || TargetPose::of(rules, tables, row_ref);
        let source = || TargetSource::of(row_ref, place(), empty_ticks);
        if context.mode(id, meta) != Mode::Relayed {
            let keep = context.is_frozen(id, meta);
            return Some(TargetSource { keep, ..source() });
        }
        let since = previous?.find(id)?.relayed_since.unwrap_or(tick);
        (tick.since(since) <= reach).then(|| TargetSource {
            relayed_since: Some(since),
            ..source()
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
        .flat_map(|it| tracked(&context.rules, &it.tables, &[]));
    listed.filter_map(move |(listed, empty_ticks)| {
        let pose = |at, row_ref| {
            let tables = &verified.at(at)?.tables;
            Some(TargetPose::of(&context.rules, tables, row_ref))
        };
        let [before, after] = verified.around(listed.id(), tick.as_f64());
        let (start, row_ref) =
            before.filter(|it| context.mode(it.1.id(), it.1.meta()) == Mode::Relayed)?;
        let mut source = TargetSource::of(row_ref, pose(start, row_ref)?, empty_ticks);
        if let Some((end, next)) = after.filter(|_| start < tick)
            && let Some(place) = pose(end, next).filter(|it| it.is_continuous_with(&source.place))
        {
            let t = tick.since(start) as f32 / end.since(start) as f32;
            source.place = source.place.toward(&place, t);
            source.toward = Some((next.row(), t));
        }
        Some(source)
    })
}
