//! What each setting of a body or collider does in the step.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

fn weightless() -> PredictedRigidbody {
    PredictedRigidbody::dynamic().with_gravity_scale(0.0)
}

fn after_a_second(state: PredictedRigidbody) -> PredictedRigidbody {
    let mut net = net();
    let id = spawn(&mut net, prop(state, PredictedCollider::ball(0.5)));
    net.run_ticks(61).unwrap();
    body(net.server(), id).clone()
}

#[test]
fn angular_damping_slows_a_spin() {
    let spinning = || weightless().with_angular_velocity(about_z(2.0));
    assert!((spin(&after_a_second(spinning())) - 2.0).abs() < 1e-3);
    let damped = after_a_second(spinning().with_angular_damping(1.0));
    assert!((spin(&damped) - 2.0 * (-1.0f32).exp()).abs() < 0.02);
}

#[test]
fn it_turns_about_a_centre_of_mass_that_is_given() {
    let state = weightless()
        .with_center_of_mass(v(2.0, 0.0))
        .with_angular_velocity(about_z(std::f32::consts::FRAC_PI_2));
    assert_near(after_a_second(state).position(), v(2.0, -2.0), 0.01);
}

#[test]
fn a_body_that_may_not_sleep_stays_awake_and_a_woken_one_falls() {
    assert!(after_a_second(weightless()).is_sleeping());
    assert!(!after_a_second(weightless().with_can_sleep(false)).is_sleeping());

    let wakers: [fn(&mut PredictedRigidbody); 2] =
        [PredictedRigidbody::wake_up, |it| it.set_can_sleep(false)];
    for wake in wakers {
        let mut net = net();
        let state = PredictedRigidbody::dynamic().asleep();
        let id = spawn(&mut net, prop(state, PredictedCollider::ball(0.5)));
        net.run_ticks(10).unwrap();
        assert_eq!(body(net.server(), id).position(), Vector::ZERO);
        edit(&mut net, id, |it: &mut Prop| wake(&mut it.body));
        net.run_ticks(60).unwrap();
        assert_near(body(net.server(), id).velocity(), v(0.0, -9.81), 1e-3);
    }
}

#[test]
fn turning_kinematic_stops_a_body_and_no_push_moves_it_after_that() {
    let mut net = net();
    let state = PredictedRigidbody::dynamic().with_angular_velocity(about_z(1.0));
    let id = spawn(&mut net, prop(state, PredictedCollider::ball(0.5)));
    net.run_ticks(10).unwrap();
    let pose = body(net.server(), id).transform().pose();
    edit(&mut net, id, |Prop { body, .. }: &mut Prop| {
        body.set_kinematic(true);
        body.set_velocity(v(1.0, 0.0));
        body.set_angular_velocity(about_z(1.0));
        let mode = ForceMode::Impulse;
        body.add_relative_force(v(1.0, 0.0), mode);
        body.add_torque(about_z(1.0), mode);
        body.add_relative_torque(about_z(1.0), mode);
        body.add_force_at_position(v(1.0, 0.0), v(0.0, 3.0), mode);
        body.add_explosion_force(9.0, v(1.0, 0.0), 0.0, mode);
        assert_eq!((body.velocity(), spin(body)), (Vector::ZERO, 0.0));
    });
    net.run_ticks(10).unwrap();
    assert_eq!(body(net.server(), id).transform().pose(), pose);
}

#[test]
fn the_move_calls_place_a_dynamic_body_at_once_and_give_it_no_speed() {
    let mut state = weightless();
    state.move_position(v(3.0, 4.0));
    state.move_rotation(degrees(90.0));
    for state in [state.clone(), after_a_second(state)] {
        assert_eq!(
            (state.position(), state.velocity()),
            (v(3.0, 4.0), Vector::ZERO)
        );
        let nose = state.transform().rotation() * prediction::math::Vec3::X;
        assert!((nose.y - 1.0).abs() < 1e-5, "{nose}");
    }
}

#[test]
fn a_slide_is_braked_by_the_mean_of_both_frictions() {
    for (ground, own) in [(0.0, 0.0), (0.1, 0.3), (0.5, 0.3)] {
        let mut net = net();
        spawn(
            &mut net,
            wall(0.0, -0.5, floor().collider.with_friction(ground)),
        );
        let Prop {
            body: state,
            collider,
            ..
        } = cube(0.0, 0.5);
        let state = prop(
            state.with_velocity(v(6.0, 0.0)),
            collider.with_friction(own),
        );
        let id = spawn(&mut net, state);
        net.run_ticks(61).unwrap();
        let expected = 6.0 - 9.81 * (ground + own) / 2.0;
        assert_near(body(net.server(), id).velocity(), v(expected, 0.0), 0.1);
    }
}

#[predicted]
struct Stool {
    #[module]
    body: PredictedRigidbody,
    #[module]
    legs: [PredictedCollider; 3],
    #[module]
    tally: Tally,
}

#[identity]
impl PredictedIdentity for Stool {}

#[test]
fn several_colliders_carry_one_body_and_each_reports_its_tag() {
    let mut net = TestNet::new(|| game().identity::<Stool>(), link()).unwrap();
    spawn(&mut net, floor());
    let leg = |x, y, tag| {
        let leg = PredictedCollider::capsule(0.3, 0.2);
        leg.with_offset(v(x, y)).with_tag(tag)
    };
    let stool = Stool {
        body: PredictedRigidbody::dynamic()
            .at(v(0.0, 1.6))
            .with_locks(AxisLocks::ROTATION),
        legs: [leg(-1.0, -1.0, 1), leg(0.0, 0.0, 2), leg(1.0, -1.0, 3)],
        tally: Tally::default(),
    };
    let id = spawn(&mut net, stool);
    let mut tags = Vec::new();
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        tags.extend(net.server().events::<Bounce>().map(|it| it.tags.0));
    }
    assert_eq!(tags, [1, 3]);
    let rest = net.server().current::<Stool>(id).unwrap().body.position();
    assert_near(rest, v(0.0, 1.5), 0.01);
}
