//! How exactly poses are sent.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use crate::game::{Drifter, Rig, game};

const PLACE: Vec3 = Vec3::new(12.345_678, -0.000_437, 41.987_65);

fn turned() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 1.234)
}

fn drifter(accuracy: FloatAccuracy, velocity: Vec3) -> Drifter {
    Drifter {
        transform: PredictedTransform::at(PLACE)
            .with_rotation(turned())
            .with_accuracy(accuracy),
        ..Drifter::moving(velocity)
    }
}

#[test]
fn each_accuracy_arrives_within_its_step_and_the_server_keeps_every_bit() {
    let steps = [
        (FloatAccuracy::Full, 0.0, 0.0),
        (FloatAccuracy::Medium, 0.000_501, 0.001),
        (FloatAccuracy::Low, 0.016, 0.002),
    ];
    for (accuracy, metres, parts) in steps {
        let mut rig = Rig::new();
        let id = rig.spawn(drifter(accuracy, Vec3::ZERO), |it| it);
        let sent = rig.client().verified::<Drifter>(id).unwrap().transform;
        let error = (sent.position() - PLACE).abs().max_element();
        assert!(error <= metres, "{accuracy:?}: {error}");
        assert_eq!(error == 0.0, accuracy == FloatAccuracy::Full);
        let rotation = sent.rotation();
        assert!(rotation.abs_diff_eq(turned(), parts) || rotation.abs_diff_eq(-turned(), parts));
        let own = rig.net.server().current::<Drifter>(id).unwrap().transform;
        assert_eq!((own.position(), own.rotation()), (PLACE, turned()));
    }
}

#[test]
fn a_slow_mover_keeps_moving_and_is_not_replayed_for_rounding() {
    let mut rig = Rig::new();
    let id = rig.spawn(drifter(FloatAccuracy::Medium, Vec3::Y * 0.006), |it| it);
    let before = rig.rollbacks();
    rig.run(600);
    assert_eq!(rig.rollbacks(), before);
    assert!(rig.simulated(id).position().y > 0.06);
    rig.net.assert_converged();
}

#[test]
fn accuracy_can_change_while_packets_are_lost() {
    let mut net = TestNet::new(game, Link::default().loss(0.2).seed(3)).unwrap();
    let client = net.connect().unwrap();
    let state = drifter(FloatAccuracy::Full, Vec3::new(0.7, 0.3, -1.1));
    let id = net
        .server_mut()
        .with_world(|world| world.spawn(state).id())
        .unwrap();
    let mut truth = std::collections::BTreeMap::new();
    for round in 0..300 {
        let all = [
            FloatAccuracy::Medium,
            FloatAccuracy::Low,
            FloatAccuracy::Full,
        ];
        let change = |world: &mut ServerWorld| {
            let transform = &mut world.get_mut::<Drifter>(id).unwrap().transform;
            *transform = transform.with_accuracy(all[round / 23 % 3]);
        };
        net.server_mut().with_world(change).unwrap();
        net.run_ticks(1).unwrap();
        let server = net.server();
        truth.insert(
            server.local_tick(),
            server.current::<Drifter>(id).unwrap().transform,
        );
        if let Ok(sent) = net.client(client).verified::<Drifter>(id) {
            let truth = truth[&net.client(client).verified_server_tick()];
            let step =
                [0.000_501, 0.016, 0.0][all.iter().position(|it| *it == truth.accuracy()).unwrap()];
            assert_eq!(sent.transform.accuracy(), truth.accuracy());
            assert!(
                sent.transform
                    .position()
                    .abs_diff_eq(truth.position(), step),
                "{round}"
            );
        }
    }
    assert_eq!(net.client(client).stats().bad_packets, 0);
}

#[test]
fn a_pose_that_is_not_finite_is_refused() {
    let mut transform = PredictedTransform::at(PLACE).with_rotation(turned());
    transform.set_position(Vec3::new(f32::NAN, 0.0, 0.0));
    transform.set_rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0));
    transform.set_rotation(Quat::from_xyzw(f32::INFINITY, 0.0, 0.0, 1.0));
    assert_eq!(
        (transform.position(), transform.rotation()),
        (PLACE, turned())
    );
}

#[test]
fn a_second_transform_is_an_error_that_names_the_field() {
    #[predicted]
    struct Twins {
        #[module]
        left: PredictedTransform,
        #[module]
        right: PredictedTransform,
    }
    #[identity]
    impl PredictedIdentity for Twins {}

    let error = TestNet::new(|| game().identity::<Twins>(), Link::default())
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .contains("`Twins` has a second transform in `right`"),
        "{error}"
    );
}
