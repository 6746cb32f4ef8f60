//! What a client gets of a body, and what it does with that.

use prediction::SoftCorrection;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

fn floating(x: f32, y: f32) -> Prop {
    let Prop { body, collider, .. } = cube(x, y);
    prop(body.with_gravity_scale(0.0), collider)
}

fn spawn_as(net: &mut TestNet, state: Prop, policy: PredictionPolicy) -> IdentityId {
    server(net, |world| world.spawn(state).policy(policy).id())
}

#[test]
fn accuracy_rounds_the_velocities_that_are_sent_and_not_the_servers() {
    for (accuracy, linear, angular) in [
        (FloatAccuracy::Full, 3.456_789, 1.234_567),
        (FloatAccuracy::Medium, 3.46, 1.23),
        // The nearest half floats.
        (FloatAccuracy::Low, 1770.0 / 512.0, 1264.0 / 1024.0),
    ] {
        let mut net = net();
        let client = net.connect().unwrap();
        let state = floating(0.0, 0.0).body.with_accuracy(accuracy);
        let state = state
            .with_velocity(v(3.456_789, 0.0))
            .with_angular_velocity(about_z(1.234_567));
        let id = spawn(&mut net, prop(state, PredictedCollider::ball(0.5)));
        net.run_ticks(20).unwrap();
        let sent = &net.client(client).verified::<Prop>(id).unwrap().body;
        assert_near(sent.velocity(), v(linear, 0.0), 1e-6);
        assert!((spin(sent) - angular).abs() < 2e-5, "{sent:?}");
        assert_eq!(body(net.server(), id).velocity(), v(3.456_789, 0.0));
    }
}

#[test]
fn a_soft_body_takes_up_a_new_velocity_at_the_velocity_rate() {
    for rate in [2.0f32, 30.0] {
        let soft = SoftCorrection::default().velocity_rate(rate);
        let mut net = TestNet::new(move || game().soft_correction(soft), link()).unwrap();
        let client = net.connect().unwrap();
        let mut state = floating(0.0, 0.0);
        state.body.set_velocity(v(0.0, 1.0));
        let id = spawn_as(&mut net, state, PredictionPolicy::SoftCorrection);
        net.run_ticks(30).unwrap();
        edit(&mut net, id, |it: &mut Prop| {
            it.body.set_velocity(v(4.0, 1.0))
        });
        let speeds = (0..20).map(|_| {
            net.run_ticks(1).unwrap();
            body(net.client(client), id).velocity().x
        });
        let speeds: Vec<_> = speeds.filter(|it| *it != 0.0).collect();
        for steps in [1, 10] {
            let expected = 4.0 * (1.0 - (-rate * steps as f32 / 60.0).exp());
            assert!((speeds[steps - 1] - expected).abs() < 0.01, "{speeds:?}");
        }
    }
}

/// Does all that it can to another body, on clients alone.
#[predicted]
struct Meddler(IdentityId);

struct Meddles(bool);

#[identity]
impl PredictedIdentity for Meddler {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.resource::<Meddles>().0
            && let Ok(body) = sim.module_of_mut::<PredictedRigidbody>(self.0)
        {
            body.add_force(v(9.0, 0.0), ForceMode::Impulse);
            body.set_position(v(5.0, 5.0));
            body.move_rotation(degrees(30.0));
            body.set_kinematic(true);
        }
    }
}

#[test]
fn a_relayed_body_takes_no_write_from_a_client() {
    let meddling = |on| game().identity::<Meddler>().resource(Meddles(on));
    for (policy, dropped) in [
        (PredictionPolicy::ServerRelay, true),
        (PredictionPolicy::FullPrediction, false),
    ] {
        let mut net = TestNet::new(move || meddling(false), link()).unwrap();
        let client = net
            .connect_with(meddling(true), Default::default())
            .unwrap();
        let id = spawn_as(&mut net, floating(1.0, 2.0), policy);
        spawn(&mut net, Meddler(id));
        net.run_ticks(20).unwrap();
        let [own, truth] = [net.client(client), net.server()].map(|it| {
            let body = body(it, id);
            (
                body.transform().pose(),
                body.velocity(),
                body.is_kinematic(),
            )
        });
        assert_eq!(own == truth, dropped, "{own:?} and {truth:?}");
    }
}

#[test]
fn a_relayed_body_that_moves_causes_a_replay_though_only_physics_read_it() {
    let mut net = net();
    let client = net.connect().unwrap();
    let relayed = spawn_as(&mut net, floating(9.0, 0.0), PredictionPolicy::ServerRelay);
    spawn(&mut net, floating(0.0, 0.0));
    net.run_ticks(90).unwrap();
    let before = net.client(client).stats().rollbacks;
    net.run_ticks(10).unwrap();
    assert_eq!(net.client(client).stats().rollbacks, before);
    edit(&mut net, relayed, |it: &mut Prop| {
        it.body.set_position(v(7.0, 0.0))
    });
    net.run_ticks(10).unwrap();
    assert!(net.client(client).stats().rollbacks > before);
}

#[test]
fn the_transform_inside_a_body_is_found_by_look_ups_and_smoothed() {
    let mut net = net();
    let client = net.connect().unwrap();
    let id = spawn(&mut net, floating(1.0, 0.0));
    net.run_ticks(90).unwrap();
    server(&mut net, |world| {
        let transform = world.module_of_mut::<PredictedTransform>(id).unwrap();
        assert_eq!(transform.position(), Vec3::X);
        transform.set_position(Vec3::X * 2.0);
    });
    net.run_ticks(10).unwrap();
    let client = net.client(client);
    assert_eq!(body(client, id).position(), v(2.0, 0.0));
    let drawn = client.view_of::<Prop>(id).unwrap().body.position().x;
    assert!((1.05..1.9).contains(&drawn), "{drawn}");
}
