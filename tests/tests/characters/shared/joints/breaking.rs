//! Joints that break under a load.

use prediction_physics::ForceMode;

use super::*;

fn has_broken(scene: &Scene) -> bool {
    let weight = scene.get::<Weight>();
    assert_eq!(weight.breaks.len(), usize::from(weight.joint.is_broken()));
    weight.joint.is_broken()
}

#[test]
fn each_kind_breaks_just_under_a_weight_of_ten_newtons() {
    let kinds: [fn(IdentityId) -> PredictedJoint; 7] = [
        |it| PredictedJoint::ball(it, v(0.0, 1.0), ZERO),
        |it| PredictedJoint::fixed(it, v(0.7, 1.0), v(0.7, 0.0)),
        |it| hinge(it, v(0.0, 1.0), ZERO),
        |it| PredictedJoint::slider(it, v(0.0, 1.0), ZERO, Vector::X),
        |it| PredictedJoint::slider(it, ZERO, ZERO, Vector::Y).with_limits(-1.0, 1.0),
        |it| PredictedJoint::rope(it, ZERO, ZERO, 1.0),
        |it| PredictedJoint::spring(it, ZERO, ZERO, 0.9, 100.0, 10.0),
    ];
    for (index, kind) in kinds.into_iter().enumerate() {
        for (force, breaks) in [(9.5, true), (10.5, false)] {
            let mut scene = hung(v(0.0, -1.0), move |it| kind(it).with_break_force(force));
            scene.run(60);
            assert_eq!(has_broken(&scene), breaks, "kind {index} at {force} N");
            assert_eq!(scene.weight().position().y < -4.0, breaks);
        }
    }
}

#[test]
fn a_swing_loads_it_with_three_times_the_weight() {
    for (force, breaks) in [(28.0, true), (32.0, false)] {
        let mut scene = hung(v(1.0, 0.0), move |it| {
            PredictedJoint::ball(it, v(-1.0, 0.0), ZERO).with_break_force(force)
        });
        scene.run(120);
        assert_eq!(has_broken(&scene), breaks, "at {force} N");
    }
}

#[test]
fn a_blow_breaks_it_and_the_signal_comes_once() {
    let mut scene = hung(v(0.0, -1.0), |it| {
        let joint = PredictedJoint::fixed(it, v(0.0, 1.0), ZERO);
        joint.with_break_force(120.0).with_tag(7)
    });
    // Within a sixtieth of a second, these are 90 N and 150 N.
    for (impulse, breaks) in [(1.5, false), (2.5, true)] {
        scene.run(60);
        scene.edit_weight(|it| it.body.add_force(v(impulse, 0.0), ForceMode::Impulse));
        scene.run(20);
        assert_eq!(has_broken(&scene), breaks);
    }
    let (id, expected) = (scene.id::<Weight>(), [(scene.id::<Hook>(), 7)]);
    assert_eq!(scene.get::<Weight>().breaks, expected);

    scene.edit_weight(|it| {
        it.body.set_position(v(0.0, -1.0));
        it.body.set_velocity(ZERO);
        it.joint.set_broken(false);
    });
    scene.run(60);
    assert_near(scene.weight().position(), v(0.0, -1.0), 0.002);
    assert_eq!(
        scene.0.server().current::<Weight>(id).unwrap().breaks,
        expected
    );
    scene.finish();
}

#[test]
fn a_thrown_body_breaks_it_only_if_it_is_fast() {
    for (speed, breaks) in [(2.0, false), (9.0, true)] {
        let mut scene = Scene::of(joint_game, move |world| {
            let joint = PredictedJoint::fixed(hook(world, ZERO), ZERO, ZERO);
            world.spawn(Part::at(ZERO).tied(joint.with_break_force(200.0)));
            let thrown =
                |it: PredictedRigidbody| it.with_gravity_scale(0.0).with_velocity(v(speed, 0.0));
            world.spawn(Part::at(v(-1.5, 0.0)).with(thrown));
        });
        scene.run(60);
        assert_eq!(has_broken(&scene), breaks, "at {speed} m/s");
    }
}

#[test]
fn a_rope_snaps_when_it_stops_a_fall_but_not_while_the_floor_does() {
    for (length, breaks) in [(1.0, true), (4.0, false)] {
        let mut scene = Scene::of(joint_game, move |world| {
            world.spawn(Block::floor());
            let rope = PredictedJoint::rope(hook(world, v(0.0, 2.0)), ZERO, ZERO, length);
            world.spawn(Part::at(v(0.0, 2.0)).tied(rope.with_break_force(100.0)));
        });
        scene.run(90);
        assert_eq!(has_broken(&scene), breaks, "of {length} m");
        assert_about(scene.weight().position().y, 0.2, 0.01);
        scene.finish();
    }
}
