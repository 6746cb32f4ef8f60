//! The offsets between simulated poses and drawn ones.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use crate::ids::IdentityId;
use crate::world::builtin::Pose;
use crate::world::{RowRef, Rules};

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
    pub fn apply(&self, entry: RowRef<'_>, pose: impl FnOnce() -> Pose) -> Option<Pose> {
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
    pub id: IdentityId,
    pub from: Pose,
    pub to: Pose,
    pub resets: u8,
    pub between_timelines: bool,
}
