//! Orders what waits for one client, when not all of it fits.
//!
//! An identity's claim is its priority times the number of its sends that it has missed.

use std::collections::BTreeMap;

use glam::Vec3;

use super::client_view::ClientView;
use super::distance::find_viewpoints;
use super::refresh::FramePlan;
use super::tick_map::TickMap;
use crate::codec::{IdRange, RangeSet};
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::world::{RowRef, Rules, Viewpoint, kinds_in, world_pose};

/// At this distance in metres from a player, priority is halved.
const HALF_DISTANCE: f32 = 10.0;
const LEAST_SHARE_BY_DISTANCE: f32 = 0.05;
/// Each costs a pass over all that waits.
const MAX_VIEWPOINTS: usize = 16;
/// Neighbours take their turns together until they are worth a segment's header.
const GROUP_BITS: f32 = 128.0;
/// About what a segment takes beside its entries.
const HEADER_BITS: f32 = 40.0;
/// For each kind. It bounds the ranges that both ends keep track of.
const MAX_GROUPS: usize = 1024;
/// Until a kind has been measured.
const FIRST_BITS_PER_ROW: f32 = 64.0;

/// What `set_priority` has said.
pub(super) type Priorities = BTreeMap<IdentityId, f32>;

/// One client, at the end of a tick.
pub(super) struct Claimant<'a> {
    pub rules: &'a Rules,
    pub priorities: &'a Priorities,
    pub player: PlayerId,
    pub viewpoint: Viewpoint,
    pub view: ClientView<'a>,
    pub plan: &'a FramePlan,
    pub acknowledged: &'a TickMap,
    /// What was sent before this tick and is not acknowledged was lost.
    pub answered: Tick,
    pub now: Tick,
}

struct Claim {
    ids: IdRange,
    strength: f32,
    bits: f32,
}

#[derive(Default)]
pub(super) struct TurnQueue {
    /// When each id was last sent.
    sent: TickMap,
    /// For each kind, smoothed: the bits of a server frame, and its rows.
    costs: Vec<[f32; 2]>,
    /// Strongest last.
    claims: Vec<Claim>,
    viewpoints: Vec<Vec3>,
}

impl TurnQueue {
    pub fn note_sent(&mut self, ids: &RangeSet, now: Tick) {
        ids.ranges()
            .iter()
            .for_each(|ids| self.sent.raise(ids, now));
    }

    /// Takes the bits that the kinds have taken in a server frame.
    pub fn note_costs(
        &mut self,
        view: ClientView<'_>,
        ids: &RangeSet,
        bits: impl Iterator<Item = u64>,
    ) {
        self.costs
            .resize(view.tables.len(), [FIRST_BITS_PER_ROW, 1.0]);
        for ((kind, cost), bits) in (0..).map(Kind).zip(&mut self.costs).zip(bits) {
            let table = view.table(kind);
            let rows: usize = ids
                .within(kind.ids())
                .map(|it| table.seek(it.end) - table.seek(it.start))
                .sum();
            if rows > 0 {
                *cost = [cost[0] * 0.75 + bits as f32, cost[1] * 0.75 + rows as f32];
            }
        }
    }

    pub fn fill(&mut self, claimant: &Claimant<'_>) {
        let &Claimant {
            rules,
            player,
            view,
            plan,
            ..
        } = claimant;
        let owned = view.tables.iter().flat_map(|it| it.roster.owned_by(player));
        find_viewpoints(
            rules,
            view.tables,
            claimant.viewpoint,
            owned.collect::<Vec<_>>().into_iter(),
            &mut self.viewpoints,
        );
        self.viewpoints.truncate(MAX_VIEWPOINTS);
        self.claims.clear();
        for wanted in plan.wanted.ranges() {
            let mut start = wanted.start;
            for kind in kinds_in(wanted, view.tables.len()) {
                let is_last = kind.index() + 1 == view.tables.len();
                let end = if is_last {
                    wanted.end
                } else {
                    wanted.end.min(kind.ids().end)
                };
                self.add_claims(claimant, start..end);
                start = end;
            }
            if start < wanted.end {
                self.claims.push(Claim {
                    ids: start..wanted.end,
                    strength: f32::INFINITY,
                    bits: 0.0,
                });
            }
        }
        self.claims.sort_unstable_by(|a, b| {
            a.strength
                .total_cmp(&b.strength)
                .then(b.ids.start.cmp(&a.ids.start))
        });
    }

    /// For ids that start in one kind.
    fn add_claims(&mut self, claimant: &Claimant<'_>, ids: IdRange) {
        let &Claimant {
            rules,
            priorities,
            view,
            plan,
            now,
            ..
        } = claimant;
        let kind = ids.start.kind();
        let (table, identity) = (view.table(kind), rules.identity(kind));
        let bits = self
            .costs
            .get(kind.index())
            .map_or(FIRST_BITS_PER_ROW, |it| it[0] / it[1]);
        let group = ((GROUP_BITS / bits).min(1e6) as usize)
            .max(table.len().div_ceil(MAX_GROUPS))
            .next_power_of_two();
        let priority = |place: usize| {
            let row = RowRef {
                table: table.table,
                index: table.index(place),
            };
            let factor = priorities.get(&row.id()).copied().unwrap_or(1.0);
            let is_placed = identity.has_transform && !self.viewpoints.is_empty();
            let pose = is_placed
                .then(|| world_pose(view.tables, row.id()))
                .flatten();
            let distances = pose
                .iter()
                .flat_map(|pose| self.viewpoints.iter().map(|it| it.distance(pose.position)));
            let distance = distances.reduce(f32::min).unwrap_or(0.0);
            factor * (HALF_DISTANCE / (HALF_DISTANCE + distance)).max(LEAST_SHARE_BY_DISTANCE)
        };
        let (mut start, mut place, last) = (ids.start, table.seek(ids.start), table.seek(ids.end));
        while start < ids.end {
            let next = (place + 1).next_multiple_of(group).min(last);
            let end = if next < last { table.id(next) } else { ids.end };
            // A group that the last server frame cut short goes on from there.
            let oldest = self.sent.runs(start..end).min_by_key(|run| run.1);
            let (from, sent) = oldest.map_or((start, now), |run| (run.0.start, run.1));
            if start < from {
                self.claims.push(Claim {
                    ids: start..from,
                    strength: 0.0,
                    bits: 0.0,
                });
                (start, place) = (from, table.seek(from));
            }
            let period = rules
                .refresh_period(kind)
                .filter(|_| plan.urgent.within(start..end).next().is_none());
            let arrived = claimant
                .acknowledged
                .runs(start..end)
                .map(|run| run.1)
                .min();
            let sent = arrived.filter(|_| sent < claimant.answered).unwrap_or(sent);
            let missed = now.since(sent) as f32 / period.unwrap_or(1) as f32;
            self.claims.push(Claim {
                ids: start..end,
                strength: identity.priority
                    * missed
                    * (place..next).map(priority).reduce(f32::max).unwrap_or(1.0),
                bits: bits * (next - place) as f32,
            });
            (start, place) = (end, next);
        }
    }

    /// The strongest claims that are likely to fit in so many bits, and at least one. Sending them in
    /// order of id saves headers.
    pub fn take(&mut self, bits: usize) -> Option<RangeSet> {
        let (mut ids, first) = (RangeSet::default(), self.claims.pop()?);
        // If they did not fit, the highest ids would lose out, however strong their claims.
        let (room, mut taken) = (0.6 * bits as f32, first.bits);
        ids.insert(first.ids);
        let fits = |more: f32, ids: &RangeSet| {
            more + HEADER_BITS * (ids.ranges().len() + 1) as f32 <= room
        };
        while let Some(claim) = self.claims.pop_if(|it| fits(taken + it.bits, &ids)) {
            taken += claim.bits;
            ids.insert(claim.ids);
        }
        Some(ids)
    }
}
