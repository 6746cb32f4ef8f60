//! The offsets between simulated poses and drawn ones.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use crate::ids::IdentityId;
use crate::settings::Fade;
use crate::stats::Stats;
use crate::world::builtin::Pose;
use crate::world::{RowRef, Rules};

/// Offsets below these, in metres and degrees, are over.
const GONE: [f32; 2] = [1e-4, 1e-2];
/// A gap closes at no more than this share of the speed that opened it, so motion never reverses.
const GAP_SPEED: f32 = 0.5;

/// A change in an identity's drawn pose that is not motion.
pub(super) struct Jump {
    pub id: IdentityId,
    pub from: Pose,
    pub to: Pose,
    pub resets: u8,
    pub kind: JumpKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum JumpKind {
    /// Smoothed if it lies within the thresholds.
    Error,
    /// One step of soft correction. The steps add up, so none is too small to smooth.
    SoftStep,
    /// Beyond the thresholds of soft correction.
    Snap,
    /// The motion of so many seconds, as between two timelines. It is no error to snap at.
    Gap(f32),
}

impl Jump {
    fn turn(&self) -> Quat {
        if self.from.rotation == self.to.rotation {
            return Quat::IDENTITY;
        }
        self.from.rotation * self.to.rotation.inverse()
    }

    /// In metres and degrees.
    pub fn size(&self) -> [f32; 2] {
        let metres = self.from.position.distance(self.to.position);
        [metres, to_degrees(self.turn()).length()]
    }

    /// Adds it to the statistics, if it is the correction of an error.
    pub fn count(&self, stats: &mut Stats) {
        let [metres, degrees] = self.size();
        let is_error = !matches!(self.kind, JumpKind::Gap(_));
        if is_error && is_visible([metres, degrees]) && (metres + degrees).is_finite() {
            stats.corrections += 1;
            stats.correction_metres += f64::from(metres);
            stats.correction_degrees += f64::from(degrees);
        }
    }
}

fn is_visible([metres, degrees]: [f32; 2]) -> bool {
    metres > GONE[0] || degrees > GONE[1]
}

/// The offset of a position, or that of a rotation as its axis scaled by degrees.
#[derive(Clone, Copy, Default)]
struct OffsetPart {
    error: Vec3,
    /// Kept apart from the error, since it neither snaps nor fades as fast.
    gap: Vec3,
    gap_speed: f32,
}

impl OffsetPart {
    fn size(&self) -> f32 {
        self.error.length() + self.gap.length()
    }

    /// `error` and `gap` are what each would become if it took in the jump, whose size is `step`.
    fn absorb(&mut self, fade: &Fade, kind: JumpKind, step: f32, [error, gap]: [Vec3; 2]) {
        let [least, most] = fade.thresholds;
        match kind {
            _ if !(error.length() + gap.length()).is_finite() => *self = Self::default(),
            JumpKind::Gap(seconds) if step > 0.0 => {
                let old_speed = self.gap_speed.min(fade.top_speed(self.gap.length()));
                self.gap_speed = old_speed.max(GAP_SPEED * step / seconds);
                self.gap = gap;
            }
            JumpKind::Gap(_) => {}
            JumpKind::Error if step < least => {}
            JumpKind::Snap => self.error = Vec3::ZERO,
            _ if error.length() > most => self.error = Vec3::ZERO,
            _ => self.error = error,
        }
    }
}

/// It is in the world's axes, so a change of anchor leaves it as it is.
#[derive(Clone, Copy, Default)]
struct Offset {
    position: OffsetPart,
    rotation: OffsetPart,
    /// The identity's count of resets when it arose. It ends with the next.
    resets: u8,
}

impl Offset {
    fn parts<'a>(&mut self, rules: &'a Rules, id: IdentityId) -> [(&mut OffsetPart, &'a Fade); 2] {
        let settings = &rules.identity(id.kind()).smoothing;
        [
            (&mut self.position, &settings.position),
            (&mut self.rotation, &settings.rotation),
        ]
    }

    fn is_visible(&self) -> bool {
        is_visible([self.position.size(), self.rotation.size()])
    }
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
    pub fn apply(&self, row_ref: RowRef<'_>, pose: impl FnOnce() -> Pose) -> Option<Pose> {
        let offset = self.fading.get(&row_ref.id())?;
        (offset.resets == row_ref.meta().resets).then(|| {
            let (pose, shift, turn) = (pose(), offset.position, offset.rotation);
            let rotation = from_degrees(turn.gap) * from_degrees(turn.error) * pose.rotation;
            Pose::new(pose.position + shift.error + shift.gap, rotation)
        })
    }

    /// False if the identity has no offset and is not held.
    #[inline]
    pub fn affect(&self, id: IdentityId) -> bool {
        self.fading.contains_key(&id) || self.held.contains_key(&id)
    }

    pub fn has_gap(&self, id: IdentityId) -> bool {
        let gaps = |it: &Offset| [it.position, it.rotation].map(|part| part.gap.length());
        self.fading.get(&id).is_some_and(|it| is_visible(gaps(it)))
    }

    pub fn is_empty(&self) -> bool {
        self.fading.is_empty() && self.held.is_empty()
    }

    pub fn stop_fading(&mut self, id: IdentityId) {
        self.fading.remove(&id);
    }

    pub fn forget(&mut self, id: IdentityId) {
        self.stop_fading(id);
        self.held.remove(&id);
    }

    pub fn fade_errors(&mut self, rules: &Rules, seconds: f32) {
        self.fading.retain(|id, offset| {
            for (part, fade) in offset.parts(rules, *id) {
                shrink(&mut part.error, |size| fade.after(size, seconds));
            }
            offset.is_visible()
        });
    }

    pub fn fade_gaps(&mut self, rules: &Rules, seconds: f32, waits: impl Fn(IdentityId) -> bool) {
        for (id, offset) in &mut self.fading {
            for (part, fade) in offset.parts(rules, *id) {
                if part.gap != Vec3::ZERO && !waits(*id) {
                    let speed = part.gap_speed;
                    shrink(&mut part.gap, |size| {
                        fade.limited_after(size, seconds, speed)
                    });
                }
            }
        }
    }

    pub fn absorb(&mut self, rules: &Rules, jump: Jump) {
        let settings = &rules.identity(jump.id.kind()).smoothing;
        let [metres, degrees] = jump.size();
        if !settings.enabled || [metres, degrees] == [0.0; 2] {
            return;
        }
        let old = self.fading.get(&jump.id).copied();
        let mut offset = old
            .filter(|it| it.resets == jump.resets)
            .unwrap_or_default();
        offset.resets = jump.resets;

        let (part, shift) = (&mut offset.position, jump.from.position - jump.to.position);
        let shifted = [part.error + shift, part.gap + shift];
        part.absorb(&settings.position, jump.kind, metres, shifted);

        let part = &mut offset.rotation;
        let (error, gap) = (from_degrees(part.error), from_degrees(part.gap));
        let turn = error * jump.turn();
        let turned = [turn, gap * turn * error.inverse()].map(to_degrees);
        part.absorb(&settings.rotation, jump.kind, degrees, turned);

        if offset.is_visible() {
            self.fading.insert(jump.id, offset);
        } else {
            self.fading.remove(&jump.id);
        }
    }
}

fn shrink(offset: &mut Vec3, new_size: impl FnOnce(f32) -> f32) {
    if *offset != Vec3::ZERO {
        *offset = offset.normalize_or_zero() * new_size(offset.length());
    }
}

fn from_degrees(axis: Vec3) -> Quat {
    Quat::from_scaled_axis(axis * 1f32.to_radians())
}

/// The shorter way round.
fn to_degrees(rotation: Quat) -> Vec3 {
    let rotation = rotation.normalize();
    let rotation = if rotation.w < 0.0 {
        -rotation
    } else {
        rotation
    };
    rotation.to_scaled_axis() * 1f32.to_degrees()
}
