//! Poses that are relative to a parent.

use std::f32::consts::FRAC_PI_2;

use prediction::AccessError;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;

use crate::game::{Drifter, Plain, Rig};

fn hanging(at: Vec3) -> Drifter {
    let transform = PredictedTransform::at(at).relative();
    Drifter {
        transform,
        ..Drifter::default()
    }
}

#[test]
fn a_relative_pose_follows_its_parents_in_the_simulation_and_the_view() {
    let mut rig = Rig::new();
    let transform = PredictedTransform::default().with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let ship = rig.spawn(
        Drifter {
            transform,
            ..Drifter::moving(Vec3::Y)
        },
        |it| it,
    );
    let turret = rig.spawn(hanging(Vec3::X * 2.0), |it| it.parent(ship));
    let barrel = rig.spawn(hanging(Vec3::Z), |it| it.parent(turret));
    let observer = rig.spawn(
        Plain {
            watches: Some(barrel),
            ..Plain::default()
        },
        |it| it,
    );

    let expected = Vec3::new(1.0, 0.0, -2.0);
    let seen = rig.client().current::<Plain>(observer).unwrap().seen;
    assert!((seen - rig.simulated(ship).position()).abs_diff_eq(expected, 1e-5));
    assert_eq!(rig.simulated(barrel).position(), Vec3::Z);

    // It stays attached to the drawn parent, also while that is being smoothed.
    rig.edit(ship, |it| it.transform.set_position(Vec3::ONE));
    for _ in 0..20 {
        rig.run(1);
        let apart = rig.drawn(barrel).position() - rig.drawn(ship).position();
        assert!(apart.abs_diff_eq(expected, 1e-4), "{apart}");
    }
}

#[test]
fn a_world_pose_needs_a_transform_and_ignores_a_parent_without_one() {
    let mut rig = Rig::new();
    let plain = rig.spawn(Plain::default(), |it| it);
    let child = rig.spawn(hanging(Vec3::X), |it| it.parent(plain));
    assert_eq!(
        rig.server(|world| world.world_pose(plain)),
        Err(AccessError::NoModule)
    );
    assert_eq!(
        rig.server(|world| world.world_pose(child))
            .unwrap()
            .position,
        Vec3::X
    );
    assert_eq!(rig.drawn(child).position(), Vec3::X);
}

#[test]
fn attaching_does_not_blend_between_two_spaces() {
    let mut rig = Rig::new();
    let placed = |x| Drifter {
        transform: PredictedTransform::at(Vec3::X * x),
        ..Drifter::default()
    };
    let (hand, sword) = (
        rig.spawn(placed(3.0), |it| it),
        rig.spawn(placed(4.0), |it| it),
    );
    rig.server(|world| world.set_parent(sword, hand));
    rig.edit(sword, |it| {
        it.transform = PredictedTransform::at(Vec3::X).relative()
    });
    for _ in 0..60 {
        rig.net.run_frame(crate::game::TICK / 3).unwrap();
        let on_server = rig
            .net
            .server()
            .view_of::<Drifter>(sword)
            .unwrap()
            .transform;
        assert_eq!(
            [rig.drawn(sword), on_server].map(|it| it.position().x),
            [4.0; 2]
        );
    }
}
