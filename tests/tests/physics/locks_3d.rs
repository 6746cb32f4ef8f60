//! Locks on bodies whose inertia is not symmetric about the free axis.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::TestNet;

use crate::dim3::shared::game::*;

#[predicted]
struct Car {
    #[module]
    body: PredictedRigidbody,
    #[module]
    parts: [PredictedCollider; 2],
    torque: Vec3,
}

#[identity]
impl PredictedIdentity for Car {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.body.add_torque(self.torque, ForceMode::Force);
    }
}

/// Runs a car for ten seconds, and shows `check` its body on the server and on a late client.
fn drive(body: PredictedRigidbody, torque: Vec3, check: impl Fn(&PredictedRigidbody)) {
    let mut net = TestNet::new(|| game().identity::<Car>(), link()).unwrap();
    spawn(&mut net, floor());
    let cabin = PredictedCollider::cuboid(Vec3::new(0.8, 0.3, 0.8));
    let parts = [
        PredictedCollider::cuboid(Vec3::new(0.9, 0.3, 2.0)),
        cabin.with_offset(Vec3::new(0.1, 0.6, -0.8)),
    ];
    let body = body.at(Vec3::Y * 2.5);
    let id = spawn(
        &mut net,
        Car {
            body,
            parts,
            torque,
        },
    );
    let client = net.connect().unwrap();
    for _ in 0..600 {
        net.run_ticks(1).unwrap();
        for peer in [net.server(), net.client(client)] {
            check(&peer.current::<Car>(id).unwrap().body);
        }
    }
}

const LOCKS: [AxisLocks; 3] = [
    AxisLocks::ROTATION_X,
    AxisLocks::ROTATION_Y,
    AxisLocks::ROTATION_Z,
];

#[test]
fn a_body_with_one_free_axis_turns_about_that_alone() {
    for (free, axis) in Vec3::AXES.into_iter().enumerate() {
        for (gravity, spin, torque) in [(0.0, 5.0, 0.0), (1.0, 40.0, 0.0), (1.0, 0.0, 20.0)] {
            for start in [Quat::IDENTITY, askew()] {
                let body = PredictedRigidbody::dynamic()
                    .with_rotation(start)
                    .with_locks(LOCKS[(free + 1) % 3] | LOCKS[(free + 2) % 3])
                    .with_gravity_scale(gravity)
                    .with_angular_velocity(Vec3::splat(spin));
                drive(body, Vec3::splat(torque), |body| {
                    let tilt = (body.rotation() * start.inverse() * axis).distance(axis);
                    assert!(tilt.to_degrees() < 0.05, "{axis} {spin} {torque}: {body:?}");
                });
            }
        }
    }
}

#[test]
fn a_body_never_spins_about_its_one_locked_axis() {
    for (index, lock) in LOCKS.into_iter().enumerate() {
        let body = PredictedRigidbody::dynamic()
            .with_rotation(askew())
            .with_locks(lock)
            .with_angular_velocity(Vec3::splat(6.0));
        drive(body, Vec3::ONE, |body| {
            let still = body.angular_velocity().cmpeq(Vec3::ZERO);
            assert!(still.test(index), "{lock:?}: {body:?}");
        });
    }
}

#[test]
fn a_body_that_is_unlocked_wobbles_again() {
    let mut net = net();
    let state = PredictedRigidbody::dynamic()
        .with_gravity_scale(0.0)
        .with_locks(AxisLocks::ROTATION_X | AxisLocks::ROTATION_Z)
        .with_rotation(askew())
        .with_angular_velocity(Vec3::Y * 5.0);
    let plank = PredictedCollider::cuboid(Vec3::new(0.2, 0.5, 2.0));
    let id = spawn(&mut net, prop(state, plank));
    net.run_ticks(10).unwrap();
    assert_eq!(body(net.server(), id).angular_velocity(), Vec3::Y * 5.0);
    edit(&mut net, id, |it: &mut Prop| {
        it.body.set_locks(AxisLocks::NONE)
    });
    net.run_ticks(10).unwrap();
    let spin = body(net.server(), id).angular_velocity();
    assert!(spin.with_y(0.0).length() > 0.5, "{spin}");
}
