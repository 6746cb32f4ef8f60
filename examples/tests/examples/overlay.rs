//! What the window's keys change and its overlay plots, without the window.

use std::time::Duration;

use prediction::Replication;
use prediction::math::Vec3;
use prediction::testing::{Link, TestNet};
use prediction_examples::arena::Arena;
use prediction_examples::arena::game::{Ball, Controls, Crate, game};
use prediction_examples::arena::policies::{Policies, RemotePolicy};
use prediction_examples::conditions::{LinkConditions, Step};
use prediction_examples::net_graph::{NetGraph, SAMPLES, Sample};
use prediction_examples::run::{Convergence, Session, Settings};
use prediction_physics::PredictedRigidbody;

const FRAME: Duration = Duration::from_micros(16_667);

#[test]
fn the_net_graph_follows_the_link_and_measures_a_correction() {
    let mut conditions = LinkConditions::new(Link::default(), 100, 0.0);
    let mut net = TestNet::new(|| game(0, Replication::State), conditions.link()).unwrap();
    let (client, mut net_graph) = (net.connect().unwrap(), NetGraph::default());
    let run = |net: &mut TestNet, net_graph: &mut NetGraph, frames| {
        for _ in 0..frames {
            net.run_frame(FRAME).unwrap();
            net_graph.observe(net.client(client), FRAME, |it: &Ball| (it.position(), 0));
        }
        *net_graph.samples().back().unwrap()
    };
    let most = |net_graph: &NetGraph, value: fn(&Sample) -> f32| {
        net_graph
            .samples()
            .iter()
            .rev()
            .take(5)
            .map(value)
            .fold(0.0, f32::max)
    };

    let calm = run(&mut net, &mut net_graph, 240);
    assert!((100.0..140.0).contains(&calm.round_trip_ms), "{calm:?}");
    assert!(calm.down > 0.0 && calm.up > 0.0, "{calm:?}");
    assert!(
        calm.replay_depth == 0.0 && calm.correction_cm < 0.2,
        "{calm:?}"
    );

    let ball = net.server().ids::<Ball>()[0];
    let shove = net.server_mut().with_world(|world| {
        let body = world.module_of_mut::<PredictedRigidbody>(ball).unwrap();
        body.set_position(body.position() + Vec3::X * 0.5);
    });
    shove.unwrap();
    run(&mut net, &mut net_graph, 18);
    assert!((most(&net_graph, |it| it.correction_cm) - 50.0).abs() < 1.0);
    assert!((most(&net_graph, |it| it.replay_depth) - calm.lead).abs() <= 2.0);
    assert_eq!(net_graph.last_misprediction().unwrap().identity, ball);

    (0..3).for_each(|_| conditions.step_round_trip(Step::Up));
    net.set_link(client, conditions.link()).unwrap();
    let far = run(&mut net, &mut net_graph, 420);
    assert!((300.0..340.0).contains(&far.round_trip_ms), "{far:?}");
    assert!(far.lead > calm.lead + 10.0, "{far:?}");
    assert_eq!(net_graph.samples().len(), SAMPLES);
}

#[test]
fn conditions_step_from_any_value_and_stop_at_the_ends() {
    let mut conditions = LinkConditions::new(Link::default(), 120, 0.9);
    conditions.step_round_trip(Step::Down);
    conditions.step_loss(Step::Up);
    assert_eq!((conditions.round_trip_ms(), conditions.loss()), (100, 0.9));
    (0..9).for_each(|_| conditions.step_loss(Step::Down));
    assert_eq!(conditions.loss(), 0.0);
}

#[test]
fn each_remote_policy_takes_effect_and_converges() {
    for remote_policy in [
        RemotePolicy::Predicted,
        RemotePolicy::Soft,
        RemotePolicy::Relayed,
    ] {
        let mut session = Session::<Arena>::embedded(Settings {
            bots: 1,
            // It must get the policy too, though it joins after the change.
            late_join: Some(Duration::from_millis(200)),
            link: Link::default(),
            seed: 0,
            replication: Replication::State,
        })
        .unwrap();
        let Session::Embedded(embedded, _) = &mut session else {
            unreachable!()
        };
        let (crates, others) = (remote_policy, remote_policy);
        embedded.director().policies = Policies { crates, others };

        // Only what a client simulates gets ahead of the server frames.
        let (mut crate_led, mut ball_led) = (false, false);
        for frame in 0..180 {
            session.client().set_input(Controls {
                throw: frame == 60,
                ..Controls::default()
            });
            assert!(session.advance(FRAME).unwrap());
            let client = &*session.client();
            let leads = |now: Vec3, verified: Vec3| frame > 60 && now.distance(verified) > 0.1;
            for id in client.ids::<Crate>() {
                let states = [client.current::<Crate>(id), client.verified(id)];
                let [now, verified] = states.map(|it| it.unwrap().pose().position);
                crate_led |= leads(now, verified);
            }
            for ball in client.view::<Ball>().filter(|ball| !ball.is_owner()) {
                let states = [
                    client.current::<Ball>(ball.id()),
                    client.verified(ball.id()),
                ];
                let [now, verified] = states.map(|it| it.unwrap().position());
                ball_led |= leads(now, verified);
            }
        }
        let simulated = remote_policy != RemotePolicy::Relayed;
        assert_eq!([crate_led, ball_led], [simulated; 2], "{remote_policy:?}");
        if let Convergence::Diverged(why) = session.finish().unwrap().convergence {
            panic!("{remote_policy:?}: {why}");
        }
    }
}
