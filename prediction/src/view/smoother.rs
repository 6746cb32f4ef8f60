//! The offsets between simulated poses and drawn ones.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::scene::{Sample, Scene};
use crate::codec::{Data, Options};
use crate::game::Rules;
use crate::ids::Kind;
use crate::world::{Entry, Table};
use crate::{IdentityId, Pose};

/// Offsets below these, in metres and degrees, are over.
const GONE: (f32, f32) = (1e-4, 1e-2);

#[derive(Clone, Copy)]
struct Offset {
    position: Vec3,
    /// The axis, scaled by the angle in radians.
    rotation: Vec3,
    /// The identity's count of resets when it arose. It ends with the next.
    resets: u8,
}

/// What the view is told to do, as opposed to what it notes while the world changes.
#[derive(Default)]
pub(super) struct Offsets {
    fading: BTreeMap<IdentityId, Offset>,
    pub held: BTreeMap<IdentityId, Pose>,
}

impl Offsets {
    /// The offset pose, if there is an offset.
    #[inline]
    pub fn apply(&self, entry: Entry<'_>, pose: impl FnOnce() -> Pose) -> Option<Pose> {
        let offset = self.fading.get(&entry.id())?;
        (offset.resets == entry.meta().resets).then(|| {
            let pose = pose();
            let rotation = Quat::from_scaled_axis(offset.rotation) * pose.rotation;
            Pose::new(pose.position + offset.position, rotation)
        })
    }

    /// False if the identity is simply drawn at its blended pose.
    #[inline]
    pub fn affect(&self, id: IdentityId) -> bool {
        self.fading.contains_key(&id) || self.held.contains_key(&id)
    }

    pub fn forget(&mut self, id: IdentityId) {
        self.fading.remove(&id);
        self.held.remove(&id);
    }

    pub fn fade(&mut self, rules: &Rules, seconds: f32) {
        self.fading.retain(|id, offset| {
            let settings = &rules.identity(id.kind()).smoothing;
            let metres = settings.position.after(offset.position.length(), seconds);
            let degrees = settings
                .rotation
                .after(offset.rotation.length().to_degrees(), seconds);
            offset.position = offset.position.normalize_or_zero() * metres;
            offset.rotation = offset.rotation.normalize_or_zero() * degrees.to_radians();
            metres > GONE.0 || degrees > GONE.1
        });
    }

    pub fn absorb(&mut self, rules: &Rules, jump: Jump) {
        let settings = &rules.identity(jump.id.kind()).smoothing;
        let old = self
            .fading
            .remove(&jump.id)
            .filter(|it| it.resets == jump.resets);
        let (position, rotation) = old.map_or(Default::default(), |it| (it.position, it.rotation));
        let shift = jump.from.position - jump.to.position;
        let turn = jump.from.rotation * jump.to.rotation.inverse();
        let turned = shortest(Quat::from_scaled_axis(rotation) * turn);

        let limit =
            |old: Vec3, step: f32, total: Vec3, [least, most]: [f32; 2]| match total.length() {
                size if !size.is_finite() => Vec3::ZERO,
                // The two timelines are a known distance apart, which is no error to snap at.
                _ if jump.between_timelines => total,
                _ if step < least => old,
                size if size > most => Vec3::ZERO,
                _ => total,
            };
        let radians = settings.rotation.thresholds.map(f32::to_radians);
        let offset = Offset {
            position: limit(
                position,
                shift.length(),
                position + shift,
                settings.position.thresholds,
            ),
            rotation: limit(rotation, shortest(turn).length(), turned, radians),
            resets: jump.resets,
        };
        if settings.enabled && (offset.position, offset.rotation) != Default::default() {
            self.fading.insert(jump.id, offset);
        }
    }
}

fn shortest(rotation: Quat) -> Vec3 {
    let rotation = rotation.normalize();
    if rotation.w < 0.0 {
        -rotation
    } else {
        rotation
    }
    .to_scaled_axis()
}

/// A change in an identity's pose that is not motion.
pub(super) struct Jump {
    id: IdentityId,
    from: Pose,
    to: Pose,
    resets: u8,
    between_timelines: bool,
}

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
    let smoothed = |it: &crate::game::IdentityType| it.has_transform && it.smoothing.enabled;
    rules
        .kinds()
        .filter(move |kind| smoothed(rules.identity(*kind)))
}

impl JumpFinder {
    pub fn before_correction(&mut self, scene: Scene<'_>) {
        self.before.clear();
        for kind in smoothed_kinds(&scene.context.rules) {
            scene.each_stirred(kind, None, |sample| {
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
            scene.each_stirred(kind, Some(old), |sample| {
                let id = sample.to.id();
                let was_predicted = |it: &Entry<'_>| !scene.context.shows_relayed(id, it.meta());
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
