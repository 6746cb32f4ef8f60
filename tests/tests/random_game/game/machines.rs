//! Joints, cars and hitboxes.

use prediction::Random;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::commands::{change_modules, emit_note, in_chaos, props_and_pawns};
use super::states::{Car, Flail, Poke};
use super::view_log;
use crate::random::Draw;

/// Nothing else is in it.
pub const FLAIL_LAYER: u32 = 1 << 5;

pub fn new_car(body: PredictedRigidbody) -> Car {
    let mut vehicle = PredictedVehicle::new(body.with_mass(20.0)).with_top_speed(5.0);
    for x in [-0.5, 0.5] {
        let wheel = |z| VehicleWheel::new(Vec3::new(x, -0.1, z), 0.2, 0.3);
        vehicle = vehicle.with_wheel(wheel(-0.7).with_steering(30.0));
        vehicle = vehicle.with_wheel(wheel(0.7).with_drive(40.0));
    }
    Car {
        vehicle,
        chassis: PredictedCollider::cuboid(Vec3::new(0.5, 0.2, 0.9)),
        rollback: ColliderRollback::default(),
    }
}

#[identity]
impl PredictedIdentity for Car {
    fn simulate(&mut self, sim: &mut Sim) {
        let mut random = sim.random();
        if !in_chaos(sim) {
            self.vehicle.set_throttle(0.0);
            self.vehicle.set_brake(1.0);
        } else if random.chance(2.0 * sim.delta()) {
            self.vehicle.set_throttle(random.range(-1.0..1.0));
            self.vehicle.set_steering(random.range(-1.0..1.0));
        }
        if self.vehicle.body().position().y < -20.0 {
            sim.despawn(sim.id());
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        change_modules(poke, sim, false);
    }

    #[on]
    fn snapped(&mut self, _: &JointBroken, sim: &mut Sim) {
        emit_note(sim, 5);
    }

    fn on_appeared(&self, view: &mut View) {
        view_log::appeared(view);
    }

    fn on_disposed(&self, view: &mut View) {
        view_log::disposed(view);
    }
}

impl Flail {
    pub fn head_at(angle: f32) -> Vec3 {
        Quat::from_rotation_y(angle) * Vec3::X
    }
}

#[module(dynamic)]
impl PredictedModule for Flail {
    fn simulate(&mut self, sim: &mut Sim) {
        assert_eq!(self.head.offset(), Self::head_at(self.angle));
        if in_chaos(sim) {
            self.angle += 3.0 * sim.delta();
        }
    }

    fn derive(&mut self) {
        let head = PredictedHitbox::ball(0.3).with_layers(FLAIL_LAYER);
        self.head = head.with_offset(Self::head_at(self.angle));
    }
}

/// Adds or disposes of a joint or a flail.
pub fn change_machines(sim: &mut Sim) {
    let mut random = sim.random();
    match random.range(0..8u32) {
        0..4 => {
            if let Some(other) = random.any_of(&props_and_pawns(sim)) {
                let joint = new_joint(other, sim, &mut random);
                sim.add_module(joint);
            }
        }
        4 => _ = sim.dispose_module::<PredictedJoint>(),
        5 | 6 => {
            let (angle, head) = (random.range(0.0..6.0), PredictedHitbox::default());
            sim.add_module(Flail { angle, head });
        }
        _ => _ = sim.dispose_module::<Flail>(),
    }
}

/// It starts at rest. Joints that fight each other break, so that the world can fall asleep.
fn new_joint(other: IdentityId, sim: &Sim, random: &mut Random) -> PredictedJoint {
    let [own, far] = [sim.id(), other].map(|id| sim.world_pose(id).unwrap_or_default());
    let (anchor, within) = (random.point(0.5), far.inverse() * own);
    let other_anchor = within.position + within.rotation * anchor;
    let joint = match random.range(0..6u32) {
        0 => PredictedJoint::ball(other, anchor, other_anchor),
        1 => PredictedJoint::fixed(other, anchor, other_anchor),
        2 => PredictedJoint::hinge(other, anchor, other_anchor, Vec3::X).with_servo(1.0, 2.0, 50.0),
        3 => PredictedJoint::slider(other, anchor, other_anchor, Vec3::Z).with_limits(-1.0, 1.0),
        4 => PredictedJoint::rope(other, anchor, other_anchor, 2.0),
        _ => PredictedJoint::spring(other, anchor, other_anchor, 1.0, 30.0, 5.0),
    };
    let joint = joint.with_rest_rotation(within.rotation);
    joint.with_break_force(random.range(20.0..400.0))
}
