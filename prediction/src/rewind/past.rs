//! Where the hittable identities were at each recent tick.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::OnceLock;

use super::place::Place;
use crate::game::Rules;
use crate::ids::{Kind, Tick};
use crate::protocol::Verified;
use crate::world::{AnyRow, Context, Entry, Meta, Mode, Table, World, first};
use crate::{IdentityId, PredictedModule, PredictionPolicy, module, predicted};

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
    /// That of its [`pacer`].
    pub meta: Meta,
    pub place: Place,
    /// For its colliders as they were then.
    pub row: Box<dyn AnyRow>,
    /// Since when a client no longer simulates it. Its player's shots need a guess at its predicted
    /// place until their relayed time gets there.
    pub relayed_since: Option<Tick>,
}

/// What a target is made from. If `keep` is set, a layer that has the target keeps its own.
pub(super) struct Source<'a> {
    id: IdentityId,
    meta: Meta,
    place: Place,
    row: &'a dyn AnyRow,
    keep: bool,
    relayed_since: Option<Tick>,
}

impl<'a> Source<'a> {
    fn of(entry: Entry<'a>, pacer: Entry<'_>, place: Place, keep: bool) -> Self {
        Self {
            id: entry.id(),
            meta: *pacer.meta(),
            place,
            row: entry.row(),
            keep,
            relayed_since: None,
        }
    }
}

impl Target {
    pub fn as_source(&self) -> Source<'_> {
        Source {
            id: self.id,
            meta: self.meta,
            place: self.place,
            row: self.row.as_ref(),
            keep: false,
            relayed_since: self.relayed_since,
        }
    }
}

/// Where an engine keeps its search tree for a pair of layers. One for each dimension.
pub(super) type Caches = [OnceLock<Box<dyn Any + Send + Sync>>; 2];

/// The targets of one tick, sorted by id.
#[derive(Default)]
pub(super) struct Layer {
    pub targets: Vec<Target>,
    /// Whether any target may be relayed to anyone.
    pub has_policies: bool,
    /// For the sweeps that lead up to this layer, and away from it.
    pub arriving: Caches,
    pub leaving: Caches,
}

impl Layer {
    pub fn find(&self, id: IdentityId) -> Option<&Target> {
        let index = self.targets.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&self.targets[index])
    }

    /// Rewrites it from sources in order of id.
    pub fn fill<'a>(&mut self, sources: impl Iterator<Item = Source<'a>>) {
        let mut count = 0;
        for Source {
            id,
            meta,
            place,
            row,
            keep,
            relayed_since,
        } in sources
        {
            let stale = self.targets[count..].partition_point(|it| it.id < id);
            self.targets.drain(count..count + stale);
            match self.targets.get_mut(count).filter(|it| it.id == id) {
                Some(_) if keep => {}
                Some(target) => {
                    (target.meta, target.place) = (meta, place);
                    target.relayed_since = relayed_since;
                    target.row.assign(row);
                }
                None => {
                    let row = row.boxed();
                    self.targets.insert(
                        count,
                        Target {
                            id,
                            meta,
                            place,
                            row,
                            relayed_since,
                        },
                    );
                }
            }
            count += 1;
        }
        self.targets.truncate(count);
        self.has_policies = self
            .targets
            .iter()
            .any(|it| it.meta.policy != PredictionPolicy::FullPrediction);
        (self.arriving, self.leaving) = Default::default();
    }
}

/// Layers of consecutive ticks.
#[derive(Default)]
pub(super) struct Track {
    pub oldest: Tick,
    pub layers: VecDeque<Layer>,
    spare: Option<Layer>,
}

impl Track {
    fn next(&self) -> Tick {
        self.oldest + self.layers.len() as u64
    }

    /// The layer of a tick, to rewrite. A tick that is not adjacent starts the track anew.
    fn layer(&mut self, tick: Tick) -> &mut Layer {
        if tick < self.oldest || tick > self.next() {
            self.layers.clear();
            self.oldest = tick;
        }
        if tick == self.next() {
            self.layers.push_back(self.spare.take().unwrap_or_default());
        }
        let index = tick.since(self.oldest) as usize;
        if let Some(before) = index.checked_sub(1) {
            self.layers[before].leaving = Caches::default();
        }
        if let Some(after) = self.layers.get_mut(index + 1) {
            after.arriving = Caches::default();
        }
        &mut self.layers[index]
    }

    fn forget_before(&mut self, tick: Tick) {
        while self.oldest < tick && self.layers.len() > 1 {
            self.spare = self.layers.pop_front();
            self.oldest = self.oldest + 1;
        }
    }
}

#[derive(Default)]
pub(crate) struct Past {
    /// What this peer simulates.
    pub(super) simulated: Track,
    /// On a client, what is relayed to it, with lost ticks blended in as the view does.
    pub(super) relayed: Track,
}

pub(crate) fn is_hittable(rules: &Rules, kind: Kind) -> bool {
    rules.identity(kind).has_transform && rules.may_hold(kind, TypeId::of::<ColliderRollback>())
}

fn hittable<'a>(rules: &Rules, tables: &'a [Table]) -> impl Iterator<Item = Entry<'a>> {
    let marker = TypeId::of::<ColliderRollback>();
    let kinds = rules.kinds().filter(move |kind| is_hittable(rules, *kind));
    kinds.flat_map(move |kind: Kind| {
        let (table, always) = (
            &tables[kind.index()],
            rules.identity(kind).static_module(marker),
        );
        let entries = (0..table.roster.len()).map(move |index| Entry { table, index });
        entries.filter(move |it| always.is_some() || first::<ColliderRollback>(it.row()).is_some())
    })
}

/// Whose timeline a target is on. A passenger is drawn on its vehicle, whatever its own policy.
fn pacer<'a>(tables: &'a [Table], entry: Entry<'a>) -> Entry<'a> {
    entry.carriers(tables).last().unwrap_or(entry)
}

impl World {
    /// Records the tables as the state after `tick`.
    pub fn record_past(&mut self, tick: Tick) {
        if !self.rules().rewinds {
            return;
        }
        let mut track = std::mem::take(&mut self.context.past.simulated);
        let (context, tables) = (&self.context, &self.tables);
        let mut layer = std::mem::take(track.layer(tick));
        let index = tick.since(track.oldest) as usize;
        let previous = index.checked_sub(1).map(|index| &track.layers[index]);
        let reach = context.rules.settings.rewind_ticks();
        layer.fill(hittable(&context.rules, tables).filter_map(|entry| {
            let pacer = pacer(tables, entry);
            let (id, meta) = (pacer.id(), pacer.meta());
            let source = |keep| Source::of(entry, pacer, Place::of(tables, entry), keep);
            if context.mode(id, meta) != Mode::Relayed {
                return Some(source(context.is_frozen(id, meta)));
            }
            let since = previous?.find(entry.id())?.relayed_since.unwrap_or(tick);
            (tick.since(since) <= reach).then(|| Source {
                relayed_since: Some(since),
                ..source(false)
            })
        }));
        track.layers[index] = layer;
        self.context.past.simulated = track;
    }

    /// Records the relayed targets of the ticks that the relayed view, at `shown`, has yet to pass.
    pub fn record_relayed_past(&mut self, verified: &Verified, shown: Tick) {
        let Some(newest) = verified
            .newest()
            .filter(|_| self.rules().rewinds && !self.rules().is_deterministic())
        else {
            return;
        };
        let mut track = std::mem::take(&mut self.context.past.relayed);
        let first = if track.layers.is_empty() {
            shown
        } else {
            shown.min(track.next())
        };
        let first = first.max(newest - self.rules().settings.rewind_ticks());
        for tick in (first.0..=newest.0).map(Tick) {
            track
                .layer(tick)
                .fill(relayed_at(&self.context, verified, tick));
        }
        self.context.past.relayed = track;
    }

    /// Forgets what no query in `tick` or later can reach.
    pub fn forget_past_before(&mut self, tick: Tick) {
        let oldest = tick - self.rules().settings.rewind_ticks();
        self.context.past.simulated.forget_before(oldest);
        self.context.past.relayed.forget_before(oldest);
        self.context.delays.forget_before(tick);
    }
}

fn relayed_at<'a>(
    context: &'a Context,
    verified: &'a Verified,
    tick: Tick,
) -> impl Iterator<Item = Source<'a>> {
    // Outside what it covers, a frame has the roster of the one before: good enough for a list of ids.
    let frame = verified.newest_first().find(|it| it.tick <= tick);
    let listed = frame
        .into_iter()
        .flat_map(|it| hittable(&context.rules, &it.tables));
    listed.filter_map(move |listed| {
        let place = |(at, entry)| Some(Place::of(&verified.at(at)?.tables, entry));
        let [before, after] = verified.around(listed.id(), tick.as_f64());
        let (start, entry) = before?;
        let mut blended = place((start, entry))?;
        if let Some((end, next)) = after {
            let t = tick.since(start) as f32 / end.since(start) as f32;
            blended = blended.toward(&place((end, next))?, t);
        }
        let pacer = pacer(&verified.at(start)?.tables, entry);
        (context.mode(pacer.id(), pacer.meta()) == Mode::Relayed)
            .then(|| Source::of(entry, pacer, blended, false))
    })
}
