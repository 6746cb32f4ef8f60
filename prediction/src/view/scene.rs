//! Finds the two states between which each identity is drawn. Blending waits until it is read.

use std::any::{Any, TypeId};

use super::announcer::{Announced, watches_modules};
use super::deferred::Deferred;
use super::offsets::Offsets;
use super::viewed::Viewed;
use crate::codec::{Data, Options};
use crate::ids::{IdentityId, Kind, ModuleId, PlayerId, Tick};
use crate::world::builtin::{Pose, PredictedTransform};
use crate::world::{
    AnyModule, AnyRow, Context, History, MAX_POSE_DEPTH, PredictedIdentity, PredictedModule,
    RowRef, Search, Table, VerifiedStates, posed, slice,
};

#[derive(Clone, Copy)]
pub(crate) struct Timelines<'a> {
    pub history: &'a History,
    pub head: Tick,
    /// Predicted identities are shown this far from the tick before the head to the head.
    pub fraction: f64,
    /// On a client, server frames and the time at which relayed identities are shown.
    pub relayed: Option<(&'a VerifiedStates, f64)>,
}

impl Timelines<'_> {
    /// The fractional ticks at which predicted and relayed identities are shown.
    pub fn times(self) -> [f64; 2] {
        let predicted = (self.head.as_f64() - 1.0 + self.fraction).max(0.0);
        [predicted, self.relayed.map_or(predicted, |it| it.1)]
    }
}

/// One identity, `t` of the way from one state to the next.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub from: Option<RowRef<'a>>,
    pub to: RowRef<'a>,
    pub t: f32,
    /// Its roster entry, and its list of modules.
    pub listed: RowRef<'a>,
}

/// Whether two states of an identity may be blended: not across a reset, nor between spaces.
fn is_continuous(from: RowRef<'_>, to: RowRef<'_>) -> bool {
    from.meta().resets == to.meta().resets && from.carrier() == to.carrier()
}

impl<'a> Sample<'a> {
    fn pose(&self) -> Pose {
        let pose = |entry: RowRef<'_>| entry.row().transform().map(PredictedTransform::pose);
        let to = pose(self.to).unwrap_or_default();
        let blend = |from: Pose| from.blend(&to, self.t, &Options::NONE);
        self.from.and_then(pose).map_or(to, blend)
    }

    #[inline]
    fn between(from: Option<RowRef<'a>>, to: RowRef<'a>, t: f32) -> Self {
        Self {
            from: from.filter(|from| is_continuous(*from, to)),
            to,
            t,
            listed: to,
        }
    }

    #[inline]
    fn viewed<T>(&self, state: T, player: Option<PlayerId>) -> Viewed<T> {
        Viewed {
            state,
            id: self.listed.id(),
            owner: self.listed.meta().owner,
            player,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub context: &'a Context,
    pub timelines: Timelines<'a>,
    pub(super) deferred: &'a Deferred,
    pub(super) offsets: &'a Offsets,
    pub(super) announced: &'a Announced,
    pub player: Option<PlayerId>,
}

impl<'a> Scene<'a> {
    fn table(self, tick: Tick, kind: Kind) -> Option<&'a Table> {
        self.timelines.history.get(tick)?.get(kind.index())
    }

    /// The identities of a kind at the head, on the predicted timeline whatever their policy.
    fn predicted(self, kind: Kind) -> impl Iterator<Item = Sample<'a>> {
        let head = self.timelines.head;
        let previous = self.table(head - 1, kind);
        let tables = self.table(head, kind).into_iter();
        let entries = tables
            .flat_map(|table| (0..table.roster.len()).map(move |index| RowRef { table, index }));
        entries.map(move |entry| self.since(previous, entry))
    }

    /// Visits those that may have changed in the last tick, or may differ from `other`.
    pub fn each_changed(
        self,
        kind: Kind,
        other: Option<&Table>,
        mut visit: impl FnMut(Sample<'a>),
    ) {
        let head = self.timelines.head;
        let (Some(table), previous) = (self.table(head, kind), self.table(head - 1, kind)) else {
            return;
        };
        for index in 0..table.roster.len() {
            let same = |other| table.is_unchanged_in(other, index);
            if !(previous.is_some_and(same) && other.is_none_or(same)) {
                visit(self.since(previous, RowRef { table, index }));
            }
        }
    }

    pub fn predicted_of(self, id: IdentityId) -> Option<Sample<'a>> {
        let head = self.timelines.head;
        let entry = RowRef::find(self.timelines.history.get(head)?, id)?;
        Some(self.since(self.table(head - 1, id.kind()), entry))
    }

    fn since(self, previous: Option<&'a Table>, entry: RowRef<'a>) -> Sample<'a> {
        let from = previous.and_then(|table| entry.counterpart(table));
        Sample::between(from, entry, self.timelines.fraction as f32)
    }

    /// Moves a predicted sample to the timeline that its identity is shown on.
    fn shown(self, sample: Sample<'a>) -> Option<Sample<'a>> {
        let (id, listed) = (sample.to.id(), sample.to);
        let relayed = self.context.shows_relayed(id, listed.meta());
        let moved = relayed.then(|| self.relayed(id)).flatten();
        (!self.deferred.is_waiting(id)).then(|| moved.map_or(sample, |it| Sample { listed, ..it }))
    }

    pub fn relayed(self, id: IdentityId) -> Option<Sample<'a>> {
        let (verified, time) = self.timelines.relayed?;
        match verified.around(id, time) {
            [Some((start, from)), Some((end, to))] if is_continuous(from, to) => {
                let t = (time - start.as_f64()) / end.since(start) as f64;
                Some(Sample::between(Some(from), to, t as f32))
            }
            [before, after] => Some(Sample::between(None, before.or(after)?.1, 1.0)),
        }
    }

    /// A despawned identity that the relayed view still shows. It keeps the modules that it had last.
    fn lingering(self, id: IdentityId) -> Option<Sample<'a>> {
        let (_, listed) = self.timelines.relayed?.0.appearances(id).next_back()?;
        self.relayed(id).map(|it| Sample { listed, ..it })
    }

    pub fn sample_of(self, id: IdentityId) -> Option<Sample<'a>> {
        match self.predicted_of(id) {
            Some(sample) => self.shown(sample),
            None if self.deferred.lingering().any(|held| held == id) => self.lingering(id),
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
        self.pose_within(id, MAX_POSE_DEPTH)
    }

    fn pose_within(self, id: IdentityId, depth: usize) -> Option<Pose> {
        let sample = self
            .sample_of(id)
            .filter(|it| it.to.row().transform().is_some())?;
        Some(
            self.adjusted_within(sample, depth.checked_sub(1)?)
                .unwrap_or_else(|| sample.pose()),
        )
    }

    /// The pose to draw, if it is held, smoothed or relative, and so not simply the blended one.
    pub fn adjusted(self, sample: Sample<'_>) -> Option<Pose> {
        self.adjusted_within(sample, MAX_POSE_DEPTH)
    }

    fn adjusted_within(self, sample: Sample<'_>, depth: usize) -> Option<Pose> {
        let transform = sample.to.row().transform()?;
        if let Some(held) = self.offsets.held.get(&sample.to.id()) {
            return Some(*held);
        }
        let smoothed = self.offsets.apply(sample.to, || sample.pose());
        let parent = sample.to.meta().parent.filter(|_| transform.is_relative());
        match parent.and_then(|parent| self.pose_within(parent, depth)) {
            Some(parent) => Some(parent * smoothed.unwrap_or_else(|| sample.pose())),
            None => smoothed,
        }
    }

    #[inline]
    pub fn identity<T: PredictedIdentity>(self, sample: Sample<'_>) -> Viewed<T> {
        let to = &sample.to.typed::<T>().state;
        let state = match sample.from {
            Some(from) => from.typed::<T>().state.interpolate(to, sample.t),
            None => to.duplicate(),
        };
        sample.viewed(posed(state, self.adjusted(sample)), self.player)
    }

    pub fn identities<T: PredictedIdentity>(self, kind: Kind) -> impl Iterator<Item = Viewed<T>> {
        let head = self.timelines.head;
        // In the usual render frame the rows of both ticks line up, and no row needs a look-up.
        let aligned = self.table(head - 1, kind).zip(self.table(head, kind));
        let aligned = aligned.filter(|(from, to)| {
            let predicted = self.context.client.is_none() || to.roster.all_predicted();
            let placed = self.context.rules.identity(kind).has_transform;
            let relative = placed && to.roster.has_children();
            from.shares_roster(to) && !relative && predicted && self.deferred.is_empty()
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
                let (previous, entry) = (self.table(head - 1, kind), RowRef { table, index });
                return Some(self.identity(self.since(previous, entry)));
            }
            Some(Viewed {
                state: from.state.interpolate(&to.state, t),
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

    /// Every module of a type in one identity, static ones first.
    pub fn modules<M: PredictedModule>(self, sample: Sample<'a>) -> Vec<Viewed<M>> {
        let mut viewed = Vec::new();
        let mut add = |from: Option<Vec<&M>>, to: Vec<&M>, pose| {
            for (place, to) in to.into_iter().enumerate() {
                let state = match from.as_ref().and_then(|from| from.get(place)) {
                    Some(from) => from.interpolate(to, sample.t),
                    None => to.duplicate(),
                };
                viewed.push(sample.viewed(posed(state, pose), self.player));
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
