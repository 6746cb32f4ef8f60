//! Finds the two states between which an identity is drawn, on either timeline.

use super::replaced::ReplacedTables;
use crate::codec::{Data, Options};
use crate::ids::{IdentityId, Kind, Tick};
use crate::world::builtin::{Pose, PredictedTransform};
use crate::world::{Context, History, MAX_POSE_DEPTH, RowRef, Table, VerifiedStates};

/// One identity, `t` of the way from one state to the next.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub from: Option<RowRef<'a>>,
    pub to: RowRef<'a>,
    pub t: f32,
    /// Its roster entry, and its list of modules.
    pub listed: RowRef<'a>,
    /// Whether the states are those of the relayed timeline.
    pub relayed: bool,
}

impl<'a> Sample<'a> {
    #[inline]
    fn of(state: RowRef<'a>, relayed: bool) -> Self {
        Self {
            from: None,
            to: state,
            t: 1.0,
            listed: state,
            relayed,
        }
    }

    /// The poses of its two states, if it has a transform.
    pub fn ends(&self) -> Option<[Pose; 2]> {
        let pose = |row_ref: RowRef<'_>| row_ref.row().transform().map(PredictedTransform::pose);
        let to = pose(self.to)?;
        Some([self.from.and_then(pose).unwrap_or(to), to])
    }

    /// The blended pose, in its carrier's space. Only the search for jumps looks beyond the ends.
    pub fn pose(&self) -> Pose {
        let [from, to] = self.ends().unwrap_or_default();
        if (0.0..=1.0).contains(&self.t) || from == to {
            return from.blend(&to, self.t, &Options::NONE);
        }
        Pose::new(
            from.position.lerp(to.position, self.t),
            from.rotation.slerp(to.rotation, self.t).normalize(),
        )
    }
}

/// Where the simulation has an identity in the world, at the time of one timeline.
#[derive(Clone, Copy)]
pub(super) struct SimulatedPose {
    pub pose: Pose,
    /// Its own resets of interpolation and its carriers'.
    pub resets: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Timelines<'a> {
    history: &'a History,
    /// Stands in for the history's last two ticks, to show them as they were before a correction.
    replaced: Option<&'a ReplacedTables>,
    pub head: Tick,
    /// Predicted identities are shown this far from the tick before the head to the head.
    pub fraction: f64,
    /// By how many ticks the clock is beyond that, while ticks are due.
    overdue: f64,
    /// On a client, server frames and the time at which relayed identities are shown.
    pub relayed: Option<(&'a VerifiedStates, f64)>,
}

impl<'a> Timelines<'a> {
    /// `since_head` is the time in ticks since the head fell due.
    pub fn new(
        history: &'a History,
        head: Tick,
        since_head: f64,
        relayed: Option<(&'a VerifiedStates, f64)>,
    ) -> Self {
        Self {
            history,
            replaced: None,
            head,
            fraction: since_head.clamp(0.0, 1.0),
            overdue: (since_head - 1.0).max(0.0),
            relayed,
        }
    }

    /// The fractional ticks at which predicted and relayed identities are shown.
    pub fn times(self) -> [f64; 2] {
        let predicted = (self.head.as_f64() - 1.0 + self.fraction).max(0.0);
        [predicted, self.relayed.map_or(predicted, |it| it.1)]
    }

    /// Both timelines, some ticks later.
    pub(super) fn shifted(self, ticks: f64) -> Self {
        Self {
            fraction: self.fraction + ticks,
            relayed: self.relayed.map(|(states, time)| (states, time + ticks)),
            ..self
        }
    }

    /// Takes the relayed time back to the moment that the head can show, while ticks are due.
    pub(super) fn in_step(self) -> Self {
        Self {
            overdue: 0.0,
            ..self.with_relayed_time(self.times()[1] - self.overdue)
        }
    }

    pub(super) fn with_relayed_time(self, time: f64) -> Self {
        let relayed = self.relayed.map(|(states, _)| (states, time));
        Self { relayed, ..self }
    }

    /// The same moment, as it was shown while another tick was the head.
    pub(super) fn with_head(self, head: Tick) -> Self {
        let fraction = self.fraction + (self.head.as_f64() - head.as_f64());
        Self {
            head,
            fraction,
            ..self
        }
    }

    pub(super) fn with_replaced(self, replaced: &'a ReplacedTables) -> Self {
        let replaced = Some(replaced);
        Self { replaced, ..self }
    }

    /// The predicted table of some ticks before the head.
    #[inline]
    pub(super) fn table(self, age: usize, kind: Kind) -> Option<&'a Table> {
        let replaced = self.replaced.and_then(|it| it.get(age, kind));
        replaced.or_else(|| self.history.get(self.head - age as u64)?.get(kind.index()))
    }

    /// An identity at the head, on the predicted timeline whatever its policy.
    pub(super) fn predicted(self, id: IdentityId) -> Option<Sample<'a>> {
        let row_ref = self.row(0, id)?;
        Some(self.since(self.table(1, id.kind()), row_ref))
    }

    fn row(self, age: usize, id: IdentityId) -> Option<RowRef<'a>> {
        let table = self.table(age, id.kind())?;
        let index = table.roster.find(id)?;
        Some(RowRef { table, index })
    }

    /// A row of the head, given the table before.
    ///
    /// Nothing is blended across a reset, nor between two spaces. Of two spaces, both timelines show
    /// the state that is carried, so that it does not stand still for a tick.
    #[inline]
    pub(super) fn since(self, previous: Option<&'a Table>, to: RowRef<'a>) -> Sample<'a> {
        let mut sample = Sample::of(to, false);
        let from = previous.and_then(|table| to.counterpart(table));
        let Some(from) = from.filter(|it| it.meta().resets == to.meta().resets) else {
            return sample;
        };
        match (from.carrier(), to.carrier()) {
            (old, new) if old == new => {
                (sample.from, sample.t) = (Some(from), self.fraction as f32)
            }
            (Some(old), None) if self.moves_on(old) => sample.to = from,
            _ => {}
        }
        sample
    }

    /// Whether an identity has come through the last tick with no despawn and no reset.
    fn moves_on(self, id: IdentityId) -> bool {
        let [now, before] = [0, 1].map(|age| self.row(age, id).map(|it| it.meta().resets));
        now.is_some() && now == before
    }

    /// An identity on the relayed timeline, whatever its policy.
    pub(super) fn relayed(self, id: IdentityId) -> Option<Sample<'a>> {
        let (verified, time) = self.relayed?;
        let [before, after] = verified.around(id, time);
        let mut sample = Sample::of(before.or(after)?.1, true);
        if let (Some((start, from)), Some((end, to))) = (before, after)
            && from.meta().resets == to.meta().resets
        {
            let t = ((time - start.as_f64()) / end.since(start) as f64) as f32;
            if from.carrier() == to.carrier() {
                (sample.from, sample.to, sample.t) = (Some(from), to, t);
            } else if to.carrier().is_some() && t > 0.0 {
                sample.to = to;
            }
        }
        Some(sample)
    }

    /// Whether an identity is relayed, and the relayed time has yet to reach its first state.
    pub(super) fn awaits_first_frame(self, context: &Context, id: IdentityId) -> bool {
        let row = self
            .row(0, id)
            .filter(|it| context.shows_relayed(id, it.meta()));
        let relayed = row.and(self.relayed);
        relayed.is_some_and(|(verified, time)| verified.around(id, time)[0].is_none())
    }

    /// With no offset, and with its carriers on the same timeline.
    pub(super) fn simulated(self, id: IdentityId, relayed: bool) -> Option<SimulatedPose> {
        let find = |id| {
            let sample = match relayed {
                true => self.relayed(id),
                false => self.predicted(id),
            };
            sample.filter(|it| it.to.row().transform().is_some())
        };
        let chain = std::iter::successors(find(id), |it| find(it.to.carrier()?));
        let links = chain.take(MAX_POSE_DEPTH).map(|it| SimulatedPose {
            pose: it.pose(),
            resets: it.to.meta().resets,
        });
        links.reduce(|carried, carrier| SimulatedPose {
            pose: carrier.pose * carried.pose,
            resets: carrier.resets.wrapping_add(carried.resets),
        })
    }
}
