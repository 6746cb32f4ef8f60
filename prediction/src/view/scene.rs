//! What is in view, and where it is drawn. Blending waits until it is read.

use std::any::{Any, TypeId};

use super::anchor::{Anchor, AnchorLink};
use super::announcer::{Announced, watches_modules};
use super::deferred::Deferred;
use super::offsets::Offsets;
use super::timelines::{Sample, Timelines};
use super::viewed::Viewed;
use crate::ids::{IdentityId, Kind, ModuleId, PlayerId};
use crate::world::builtin::{Pose, PredictedTransform};
use crate::world::{
    AnyModule, AnyRow, Context, MAX_POSE_DEPTH, PredictedIdentity, PredictedModule, QueryCaches,
    RowRef, Search, posed, shown, slice,
};

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub context: &'a Context,
    pub timelines: Timelines<'a>,
    pub(super) deferred: &'a Deferred,
    pub(super) offsets: &'a Offsets,
    pub(super) announced: &'a Announced,
    pub(super) query_caches: &'a QueryCaches,
    pub player: Option<PlayerId>,
    /// Whether what a joint ties is moved to meet the other end.
    pub(super) follows_ties: bool,
}

impl<'a> Scene<'a> {
    /// The identities of a kind at the head, on the predicted timeline whatever their policy.
    fn predicted(self, kind: Kind) -> impl Iterator<Item = Sample<'a>> {
        let previous = self.timelines.table(1, kind);
        let tables = self.timelines.table(0, kind).into_iter();
        let row_refs = tables
            .flat_map(|table| (0..table.roster.len()).map(move |index| RowRef { table, index }));
        row_refs.map(move |row_ref| self.timelines.since(previous, row_ref))
    }

    /// Moves a predicted sample to the timeline that its identity is shown on.
    fn shown(self, sample: Sample<'a>) -> Option<Sample<'a>> {
        let (id, listed) = (sample.listed.id(), sample.listed);
        let relayed = self.context.shows_relayed(id, listed.meta());
        let moved = relayed.then(|| self.timelines.relayed(id)).flatten();
        (!self.deferred.is_waiting(id)).then(|| moved.map_or(sample, |it| Sample { listed, ..it }))
    }

    /// A despawned identity that the relayed view still shows. It keeps the modules that it had last.
    fn lingering(self, id: IdentityId) -> Option<Sample<'a>> {
        let (_, listed) = self.timelines.relayed?.0.appearances(id).next_back()?;
        self.timelines.relayed(id).map(|it| Sample { listed, ..it })
    }

    pub fn sample_of(self, id: IdentityId) -> Option<Sample<'a>> {
        match self.timelines.predicted(id) {
            Some(sample) => self.shown(sample),
            None if self.deferred.is_lingering(id) && !self.deferred.is_waiting(id) => {
                self.lingering(id)
            }
            None => None,
        }
    }

    /// Everything of a kind that is in view.
    pub fn samples(self, kind: Kind) -> impl Iterator<Item = Sample<'a>> {
        let lingering = self
            .deferred
            .lingering()
            .filter(move |id| id.kind() == kind);
        let present = self
            .predicted(kind)
            .filter_map(move |sample| self.shown(sample));
        present.chain(lingering.filter_map(move |id| self.lingering(id)))
    }

    /// Where an identity's transform is drawn.
    pub fn pose_of(self, id: IdentityId) -> Option<Pose> {
        self.pose_within(self.sample_of(id)?, MAX_POSE_DEPTH)
    }

    pub(super) fn pose_within(self, sample: Sample<'_>, depth: usize) -> Option<Pose> {
        sample.to.row().transform()?;
        let adjusted = self.adjusted_within(sample, depth.checked_sub(1)?);
        Some(adjusted.unwrap_or_else(|| sample.pose()))
    }

    /// The pose to draw, if it is held, smoothed, tied or on an anchor, and so not simply the blended one.
    pub fn adjusted(self, sample: Sample<'_>) -> Option<Pose> {
        self.adjusted_within(sample, MAX_POSE_DEPTH)
    }

    fn adjusted_within(self, sample: Sample<'_>, depth: usize) -> Option<Pose> {
        sample.to.row().transform()?;
        if let Some(held) = self.offsets.held.get(&sample.to.id()) {
            return Some(*held);
        }
        let anchor = self.anchor_within(sample, depth).filter(Anchor::has_effect);
        let placed = anchor.map(|it| it.place(sample.pose()));
        let unsmoothed = || placed.unwrap_or_else(|| sample.pose());
        let smoothed = self.offsets.apply(sample.to, unsmoothed).or(placed);
        if !self.follows_ties {
            return smoothed;
        }
        let pose = smoothed.unwrap_or_else(|| sample.pose());
        let shift = self.shift_to_ties(sample, pose).filter(|it| it.is_finite());
        shift
            .map(|it| Pose::new(pose.position + it, pose.rotation))
            .or(smoothed)
    }

    pub(super) fn anchor(self, sample: Sample<'_>) -> Option<Anchor> {
        self.anchor_within(sample, MAX_POSE_DEPTH)
    }

    fn anchor_within(self, sample: Sample<'_>, depth: usize) -> Option<Anchor> {
        let simulated = |id, relayed| self.timelines.simulated(id, relayed);
        if let Some(id) = sample.to.carrier() {
            let drawn = match self.sample_of(id) {
                Some(shown) => self.pose_within(shown, depth)?,
                // It may come or go on the other timeline, a round trip sooner or later.
                None => simulated(id, sample.relayed)?.pose,
            };
            let link = AnchorLink::Carrier;
            return Some(Anchor { id, drawn, link });
        }
        // At a server frame's own tick, it must not matter whether the next frame has come.
        let start = sample.from.filter(|_| sample.relayed && sample.t == 0.0);
        let ground = start.unwrap_or(sample.to).ground(&self.context.rules)?;
        let (id, shown) = (ground.id, self.sample_of(ground.id)?);
        let under = simulated(id, sample.relayed)?;
        // A teleport leaves riders behind, also those that are drawn before it.
        if shown.relayed != sample.relayed && simulated(id, shown.relayed)?.resets != under.resets {
            return None;
        }
        let link = AnchorLink::Ground {
            simulated: under.pose,
            ground,
        };
        let drawn = self.pose_within(shown, depth)?;
        Some(Anchor { id, drawn, link })
    }

    /// Whether any ground may be drawn elsewhere than its riders' timeline has it.
    fn may_shift_riders(self) -> bool {
        let mut kinds = self.context.rules.kinds();
        let mixed = |kind| {
            let table = self.timelines.table(0, kind);
            table.is_some_and(|it| !it.roster.all_predicted())
        };
        !self.offsets.is_empty() || (self.context.client.is_some() && kinds.any(mixed))
    }

    #[inline]
    fn viewed<T>(self, sample: Sample<'_>, state: T) -> Viewed<T> {
        Viewed {
            state,
            id: sample.listed.id(),
            owner: sample.listed.meta().owner,
            player: self.player,
        }
    }

    #[inline]
    pub fn identity<T: PredictedIdentity>(self, sample: Sample<'_>) -> Viewed<T> {
        let to = &sample.to.typed::<T>().state;
        let state = match sample.from {
            Some(from) => from.typed::<T>().state.interpolate(to, sample.t),
            None => to.duplicate(),
        };
        self.viewed(sample, shown(state, self.adjusted(sample)))
    }

    pub fn identities<T: PredictedIdentity>(self, kind: Kind) -> impl Iterator<Item = Viewed<T>> {
        let (timelines, identity) = (self.timelines, self.context.rules.identity(kind));
        // In the usual render frame the rows of both ticks line up, and no row needs a look-up.
        let aligned = timelines.table(1, kind).zip(timelines.table(0, kind));
        let aligned = aligned.filter(|(from, to)| {
            let predicted = self.context.client.is_none() || to.roster.all_predicted();
            let anchored = (identity.has_transform && to.roster.has_children())
                || (identity.ground.is_some() && self.may_shift_riders());
            let mut ties = self.context.rules.ties.iter();
            let tied =
                ties.any(|it| identity.has_transform && self.context.rules.may_hold(kind, it.0));
            from.shares_roster(to) && !anchored && !tied && predicted && self.deferred.is_empty()
        });
        let (t, player) = (self.timelines.fraction as f32, self.player);
        let mut quick = aligned.map(|(from, table)| {
            let rows = slice::<T>(from.rows()).iter().zip(slice::<T>(table.rows()));
            let listed = table.roster.ids().iter().zip(table.roster.metas());
            (table, rows.zip(listed).enumerate())
        });
        let mut samples = self.samples(kind);
        std::iter::from_fn(move || {
            let Some((table, rows)) = &mut quick else {
                return samples.next().map(|sample| self.identity(sample));
            };
            let (index, ((from, to), (id, meta))) = rows.next()?;
            if PredictedTransform::within(&to.state).is_some() && self.offsets.affect(*id) {
                let (previous, row_ref) = (timelines.table(1, kind), RowRef { table, index });
                return Some(self.identity(timelines.since(previous, row_ref)));
            }
            Some(Viewed {
                state: shown(from.state.interpolate(&to.state, t), None),
                id: *id,
                owner: meta.owner,
                player,
            })
        })
    }

    /// An identity's dynamic modules that are in view, each in the newest state that is known. If
    /// hooks are told of modules, it is just those that they have been told of.
    pub fn dynamic_modules(
        self,
        sample: Sample<'a>,
    ) -> impl Iterator<Item = (ModuleId, &'a dyn AnyModule)> {
        let listed = sample.listed.row().modules();
        let shown = match watches_modules(self.context) {
            true => self.announced.get(&sample.listed.id()),
            false => Some(listed),
        };
        let all = shown.into_iter().flat_map(|it| it.iter());
        all.map(move |(id, module)| (id, listed.get(id).unwrap_or(module)))
    }

    /// Passes on an identity as it is drawn, with the dynamic modules that are in view.
    pub(super) fn with_drawn_row(
        self,
        sample: Sample<'a>,
        pose: Option<Pose>,
        use_row: &mut dyn FnMut(&dyn AnyRow),
    ) {
        let ends = [sample.from.unwrap_or(sample.to), sample.to].map(RowRef::row);
        ends[1].with_blend(
            ends[0],
            sample.t,
            pose,
            &mut self.dynamic_modules(sample),
            use_row,
        );
    }

    /// Every module of a type in one identity, static ones first.
    pub fn modules<M: PredictedModule>(self, sample: Sample<'a>) -> Vec<Viewed<M>> {
        let mut viewed = Vec::new();
        // A derived module follows from the blend of what holds it.
        if self.context.rules.derives(sample.to.id().kind()) {
            let pose = self.adjusted(sample);
            self.with_drawn_row(sample, pose, &mut |row| {
                let found = all::<M>(row).into_iter();
                viewed.extend(found.map(|it| self.viewed(sample, it.duplicate())));
            });
            return viewed;
        }
        let mut add = |from: Option<Vec<&M>>, to: Vec<&M>, pose| {
            for (place, to) in to.into_iter().enumerate() {
                let state = match from.as_ref().and_then(|from| from.get(place)) {
                    Some(from) => from.interpolate(to, sample.t),
                    None => to.duplicate(),
                };
                viewed.push(self.viewed(sample, posed(state, pose)));
            }
        };
        let (from, to) = (sample.from.map(RowRef::row), sample.to.row());
        add(
            from.map(static_modules),
            static_modules(to),
            self.adjusted(sample),
        );
        for (id, listed) in self.dynamic_modules(sample) {
            let from = from.and_then(|row| row.modules().get(id));
            add(
                from.map(all),
                all(to.modules().get(id).unwrap_or(listed)),
                None,
            );
        }
        viewed
    }
}

fn all<M: 'static>(place: &(impl Search + ?Sized)) -> Vec<&M> {
    let mut found = Vec::new();
    let mut add = |module| found.extend(<dyn Any>::downcast_ref::<M>(module));
    place.find(TypeId::of::<M>(), &mut add);
    found
}

fn static_modules<M: 'static>(row: &dyn AnyRow) -> Vec<&M> {
    let mut found = all::<M>(row);
    found.truncate(found.len() - all::<M>(row.modules()).len());
    found
}
