//! Transforms, and the two versions of glam.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use prediction::math::{Quat, Vec2, Vec3};
use prediction::prelude::*;
use prediction_bevy::prelude::*;
use prediction_physics::prelude::*;

use crate::game::{Car, Controls, game};
use crate::stage::{AppExt, Stage};

#[test]
fn a_transform_is_the_drawn_pose_of_the_same_frame_through_a_correction() {
    let mut stage = Stage::dedicated(game);
    let car = stage.client.own_car();
    let drive = |mut peer: ResMut<PredictionPeer>| {
        peer.set_input(Controls {
            speed: 3.0,
            honk: false,
        })
    };
    stage
        .client
        .add_systems(Update, drive.in_set(PredictionSystems::Input));
    for frame in 0..100 {
        if frame == 30 {
            stage.with_world(|world| {
                let transform = &mut world.get_mut::<Car>(car).unwrap().transform;
                transform.set_position(transform.position() + Vec3::Y);
            });
        }
        stage.run(1);
        let drawn = stage
            .client
            .peer()
            .view_of::<Car>(car)
            .unwrap()
            .transform
            .pose();
        assert_eq!(stage.client.component(car), Some(&drawn.to_bevy()));
    }
    assert!(stage.client.peer().stats().corrections > 0);
    let x = |app: &bevy_app::App| app.component::<Transform>(car).unwrap().translation.x;
    assert!(x(&stage.client) > x(&stage.server) && x(&stage.server) > 2.5);
}

#[test]
fn a_pose_that_comes_back_to_the_plane_is_drawn_there() {
    let mut stage = Stage::dedicated(game);
    let car = stage.client.own_car();
    stage.with_world(|world| {
        (world.get_mut::<Car>(car).unwrap().transform).set_position(Vec3::ZERO);
        world.reset_interpolation_of(car);
    });
    stage.run(30);
    let transform = stage.client.component::<Transform>(car).unwrap();
    assert_eq!(transform.translation, bevy_math::Vec3::ZERO);
}

#[predicted]
struct Wheel {
    #[module]
    body: PredictedRigidbody2D,
    #[module]
    collider: PredictedCollider2D,
}

#[identity]
impl PredictedIdentity for Wheel {}

#[test]
fn a_2d_body_falls_and_turns_and_keeps_the_layer_and_scale_of_its_sprite() {
    let mut stage = Stage::dedicated(|| game().plugin(Physics2d::default()).identity::<Wheel>());
    stage
        .client
        .add_observer(|it: On<IdentityAppeared>, mut commands: Commands| {
            let sprite = Transform::from_xyz(0.0, 0.0, 5.0).with_scale(bevy_math::Vec3::splat(2.0));
            commands.entity(it.entity).insert(sprite);
        });
    let body = PredictedRigidbody2D::dynamic()
        .at(Vec2::new(4.0, 0.0))
        .with_angular_velocity(90.0);
    let collider = PredictedCollider2D::ball(0.5);
    let wheel = stage.with_world(|world| world.spawn(Wheel { body, collider }).id());
    for _ in 0..100 {
        stage.run(1);
        if let Some(it) = stage.client.component::<Transform>(wheel) {
            assert_eq!(
                [it.translation.x, it.translation.z, it.scale.x],
                [4.0, 5.0, 2.0]
            );
        }
    }
    let transform = stage.client.component::<Transform>(wheel).unwrap();
    assert!(transform.translation.y < -4.0);
    assert!((transform.rotation * bevy_math::Vec3::X).y > 0.9);
}

#[test]
fn vectors_convert_both_ways() {
    assert_eq!(
        Vec3::new(1.0, 2.0, 3.0).to_bevy(),
        bevy_math::Vec3::new(1.0, 2.0, 3.0)
    );
    assert_eq!(
        bevy_math::Vec2::new(1.0, 2.0).to_prediction(),
        Vec2::new(1.0, 2.0)
    );
    assert_eq!(bevy_math::Dir3::NEG_Z.to_prediction(), Vec3::NEG_Z);
    let turn = Quat::from_rotation_y(1.0);
    assert_eq!(turn.to_bevy().to_prediction(), turn);
    assert!((turn.to_bevy() * bevy_math::Vec3::X).abs_diff_eq((turn * Vec3::X).to_bevy(), 1e-6));
}
