//! Finds the changes in drawn poses that are not motion.

use super::offsets::Jump;
use super::scene::{Sample, Scene};
use crate::codec::{Data, Options};
use crate::ids::{IdentityId, Kind};
use crate::world::builtin::Pose;
use crate::world::{IdentityType, RowRef, Rules, Table};

/// The two poses that an identity is drawn between.
#[derive(Clone, Copy)]
struct Ends {
    from: Pose,
    to: Pose,
    t: f32,
    resets: u8,
    relative: bool,
}

impl Ends {
    fn of(sample: Sample<'_>) -> Option<Self> {
        let to = sample.to.row().transform()?;
        let from = sample.from.and_then(|entry| entry.row().transform());
        Some(Self {
            from: from.unwrap_or(to).pose(),
            to: to.pose(),
            t: sample.t,
            resets: sample.to.meta().resets,
            relative: to.is_relative(),
        })
    }

    fn jump_to(self, new: Self, id: IdentityId, between_timelines: bool) -> Option<Jump> {
        let unchanged = self.from == new.from && self.to == new.to && !between_timelines;
        let comparable = self.resets == new.resets && self.relative == new.relative;
        let pose = |ends: Self| ends.from.blend(&ends.to, ends.t, &Options::NONE);
        (comparable && !unchanged).then(|| Jump {
            id,
            from: pose(self),
            to: pose(new),
            resets: new.resets,
            between_timelines,
        })
    }
}

/// Finds the jumps that corrections and changes of policy make.
#[derive(Default)]
pub(super) struct JumpFinder {
    /// Those that were moving. Sorted by id.
    before: Vec<(IdentityId, Ends)>,
    /// Identities that have changed timelines, and whether they are now relayed.
    pub switched: Vec<(IdentityId, bool)>,
    pub found: Vec<Jump>,
}

fn smoothed_kinds(rules: &Rules) -> impl Iterator<Item = Kind> {
    let smoothed = |it: &IdentityType| it.has_transform && it.smoothing.enabled;
    rules
        .kinds()
        .filter(move |kind| smoothed(rules.identity(*kind)))
}

impl JumpFinder {
    pub fn before_correction(&mut self, scene: Scene<'_>) {
        self.before.clear();
        for kind in smoothed_kinds(&scene.context.rules) {
            scene.each_changed(kind, None, |sample| {
                let ends = Ends::of(sample).map(|ends| (sample.to.id(), ends));
                self.before.extend(ends);
            });
        }
    }

    /// `old` is the head as it was before.
    pub fn after_correction(&mut self, scene: Scene<'_>, old: &[Table]) {
        let mut before = self.before.drain(..).peekable();
        for kind in smoothed_kinds(&scene.context.rules) {
            let old = &old[kind.index()];
            scene.each_changed(kind, Some(old), |sample| {
                let id = sample.to.id();
                let was_predicted = |it: &RowRef<'_>| !scene.context.shows_relayed(id, it.meta());
                let Some(old) = sample.to.counterpart(old).filter(was_predicted) else {
                    return;
                };
                while before.next_if(|it| it.0 < id).is_some() {}
                let moving = before.next_if(|it| it.0 == id).map(|it| it.1);
                let (from, to) = (None, old);
                let old = moving.or_else(|| Ends::of(Sample { from, to, ..sample }));
                let relayed = scene.context.shows_relayed(id, sample.to.meta());
                let shown = relayed.then(|| scene.relayed(id)).flatten();
                let ends = old.zip(Ends::of(shown.unwrap_or(sample)));
                self.found
                    .extend(ends.and_then(|(old, new)| old.jump_to(new, id, relayed)));
                self.switched.retain(|it| *it != (id, true));
            });
        }
    }

    /// Takes the switches that no correction has accounted for.
    pub fn after_switches(&mut self, scene: Scene<'_>) {
        for (id, now_relayed) in self.switched.drain(..) {
            let ends = [scene.predicted_of(id), scene.relayed(id)].map(|it| Ends::of(it?));
            if let [Some(predicted), Some(relayed)] = ends {
                let (old, new) = if now_relayed {
                    (predicted, relayed)
                } else {
                    (relayed, predicted)
                };
                self.found.extend(old.jump_to(new, id, true));
            }
        }
    }
}
