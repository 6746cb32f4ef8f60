//! A chain that the server knocks about, as clients simulate and draw it.

use std::time::Duration;

use prediction::Random;
use prediction::testing::{SyncTest, TestNet};
use prediction_physics::ForceMode;

use super::*;

const LINKS: usize = 10;
const HALF: f32 = 0.25;

fn chain_game(policy: PredictionPolicy, accuracy: FloatAccuracy) -> Game {
    joint_game().on_start(move |world| {
        let (mut other, mut anchor) = (hook(world, ZERO), ZERO);
        for index in 0..LINKS {
            let at = v(0.0, -HALF * (1.0 + 2.0 * index as f32));
            let mut part =
                Part::at(at).with(|it| it.with_accuracy(accuracy).with_linear_damping(0.5));
            part.collider = PredictedCollider::capsule(0.15, 0.08);
            let link = part.tied(PredictedJoint::ball(other, v(0.0, HALF), anchor));
            (other, anchor) = (world.spawn(link).policy(policy).id(), v(0.0, -HALF));
        }
    })
}

/// The widest gap between a joint's anchors, as simulated and as drawn.
fn gaps(peer: &PredictionManager) -> [f32; 2] {
    let simulated = |id| {
        peer.module_of::<PredictedTransform>(id)
            .ok()
            .map(|it| it.pose())
    };
    let drawn = |id| {
        let mut transforms = peer.view_modules::<PredictedTransform>();
        transforms.find(|it| it.id() == id).map(|it| it.pose())
    };
    let widest = |pose: &dyn Fn(IdentityId) -> Option<Pose>| {
        let gaps = peer.ids::<Weight>().into_iter().filter_map(|id| {
            let joint = &peer.current::<Weight>(id).unwrap().joint;
            let [own, other] = joint.world_anchors(pose(id)?, pose(joint.other())?);
            Some(own.distance(other))
        });
        gaps.fold(0.0, f32::max)
    };
    [widest(&simulated), widest(&drawn)]
}

fn knock(world: &mut ServerWorld, random: &mut Random) {
    let id = world.ids::<Weight>()[random.range(0..LINKS as u32) as usize];
    let blow = Vector::from_array(std::array::from_fn(|_| random.range(-10.0..10.0)));
    let body = &mut world.get_mut::<Weight>(id).unwrap().body;
    body.add_force(blow, ForceMode::Impulse);
}

/// Over a host, a client with 10% loss, and one that joins in mid-swing.
fn widest_gaps(policy: PredictionPolicy, accuracy: FloatAccuracy) -> [f32; 2] {
    let lossy = link().loss(0.1).seed(11);
    let mut net = TestNet::hosted(move || chain_game(policy, accuracy), lossy).unwrap();
    let (mut clients, mut random) = (vec![net.connect().unwrap()], Random::from_seed(4));
    let (mut widest, mut swing) = ([0.0f32; 2], 0.0f32);
    for frame in 0..900 {
        if frame % 45 == 0 {
            net.server_mut()
                .with_world(|it| knock(it, &mut random))
                .unwrap();
        }
        if frame == 290 {
            clients.push(net.connect().unwrap());
        }
        net.run_frame(Duration::from_millis(11)).unwrap();
        for peer in clients
            .iter()
            .map(|it| net.client(*it))
            .chain([net.server()])
        {
            let now = gaps(peer);
            widest = [0, 1].map(|it| widest[it].max(now[it]));
        }
        let drawn = clients.last().map(|it| net.client(*it).view::<Weight>());
        let reach = drawn
            .into_iter()
            .flatten()
            .map(|it| it.body.position().x.abs());
        swing = reach.fold(if frame < 300 { 0.0 } else { swing }, f32::max);
    }
    assert!(swing > 0.5, "the joiner saw it swing by {swing} m");
    net.run_ticks(1500).unwrap();
    net.assert_converged();
    println!("{policy:?}, {accuracy:?}: simulated and drawn gaps of {widest:.4?} m");
    widest
}

#[test]
fn a_knocked_chain_holds_within_five_centimetres_under_every_policy() {
    use PredictionPolicy::{FullPrediction, PredictedIfOwned, ServerRelay, SoftCorrection};
    let cases = [
        FullPrediction,
        ServerRelay,
        SoftCorrection,
        PredictedIfOwned,
    ];
    let gaps = cases.map(|policy| widest_gaps(policy, FloatAccuracy::Medium));
    let exact = widest_gaps(FullPrediction, FloatAccuracy::Full);
    assert!(gaps.iter().flatten().chain(&exact).all(|it| *it <= 0.05));
}

#[test]
fn a_chain_replays_bit_for_bit() {
    let game = || {
        let game = chain_game(PredictionPolicy::FullPrediction, FloatAccuracy::Full);
        game.on_join(|world, _| knock(world, &mut Random::from_seed(1)))
    };
    SyncTest::new(game).players(2).run_ticks(200).unwrap();
}

#[test]
fn a_chain_at_rest_sleeps_for_a_joiner_and_causes_no_replays() {
    let game = || chain_game(PredictionPolicy::FullPrediction, FloatAccuracy::Medium);
    let mut net = TestNet::new(game, link()).unwrap();
    net.run_ticks(90).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(30).unwrap();
    let rollbacks = net.client(client).stats().rollbacks;
    net.run_ticks(120).unwrap();
    let client = net.client(client);
    assert_eq!(
        client
            .view::<Weight>()
            .filter(|it| it.body.is_sleeping())
            .count(),
        LINKS
    );
    assert_eq!(client.stats().rollbacks, rollbacks);
}
