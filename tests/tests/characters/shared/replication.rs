//! What clients predict.

use prediction::testing::{SyncTest, TestNet};

use super::game::*;

fn course(accuracy: FloatAccuracy) -> Game {
    let game = game().on_start(|world| {
        for x in -8..8 {
            world.spawn(Block::new(v(x as f32, -0.5), 0.5, 0.5));
        }
        world.spawn(Block::new(v(2.0, 0.0), 0.5, 0.25));
        world.spawn(Block::slope(4.0, 30.0));
        world.spawn(Block::slope(-3.0, -60.0));
    });
    game.on_join(move |world, join| {
        let mut walker = Walker::new(-(world.ids::<Walker>().len() as f32), 0.0);
        walker.character = walker.character.with_accuracy(accuracy);
        world.spawn(walker).owner(join.player());
    })
}

fn stick(tick: u64) -> Stick {
    Stick {
        walk: v(if tick % 300 < 130 { 4.0 } else { -4.0 }, 0.0),
        jump: tick % 97 == 50,
    }
}

#[test]
fn a_lone_exact_client_on_static_ground_never_replays() {
    let mut net = TestNet::new(|| course(FloatAccuracy::Full), link()).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(60).unwrap();
    let (id, joining) = (
        net.server().ids::<Walker>()[0],
        net.client(client).stats().rollbacks,
    );
    let (mut left, mut right) = (0.0f32, 0.0f32);
    for tick in 0..900 {
        net.client_mut(client).set_input(stick(tick));
        net.run_ticks(1).unwrap();
        let x = net
            .server()
            .current::<Walker>(id)
            .unwrap()
            .character
            .position()
            .x;
        (left, right) = (left.min(x), right.max(x));
    }
    assert!(left < -2.5 && right > 5.0, "from {left} to {right}");
    let stats = net.client(client).stats();
    assert_eq!(stats.rollbacks, joining, "{:?}", stats.last_misprediction);
}

#[test]
fn a_crowd_replays_bit_for_bit() {
    SyncTest::new(|| course(FloatAccuracy::Full))
        .players(3)
        .inputs(|tick, _, random| stick(tick + random.range(0..60u64)))
        .run_ticks(300)
        .unwrap();
}

#[test]
fn players_who_jostle_on_a_lossy_link_converge() {
    for accuracy in [FloatAccuracy::Full, FloatAccuracy::Medium] {
        let mut net = TestNet::new(move || course(accuracy), link().loss(0.1).seed(5)).unwrap();
        let clients = [net.connect().unwrap(), net.connect().unwrap()];
        for tick in 0..400 {
            for (client, lead) in clients.into_iter().zip([150, 0]) {
                net.client_mut(client).set_input(stick(tick + lead));
            }
            net.run_ticks(1).unwrap();
        }
        for client in clients {
            assert!(net.client(client).stats().rollbacks > 2);
            net.client_mut(client).set_input(Stick::default());
        }
        net.run_ticks(120).unwrap();
        net.assert_converged();
    }
}

#[test]
fn an_exact_walker_comes_to_rest_on_ground_that_is_sent_rounded() {
    for height in [5.3013, 9.7121] {
        let mut scene = Scene::new(move |world| {
            let mut ground = Block::new(v(0.0, height - 0.5), 2.0, 0.5);
            ground.transform = ground.transform.with_accuracy(FloatAccuracy::Low);
            world.spawn(ground);
            let above = v(0.0, height + STANDING + 0.1);
            world.spawn(Walker::new(0.0, 0.0).with(|it| it.character.set_position(above)));
        });
        scene.run(30);
        assert_near(scene.walker().position(), v(0.0, height + STANDING), 0.001);
        scene.finish();
    }
}

#[test]
fn a_soft_projectile_blends_in_a_change_of_velocity() {
    let mut net = TestNet::new(game, link()).unwrap();
    let client = net.connect().unwrap();
    let shot = PredictedProjectile::new(Vector::ZERO, v(1.0, 0.0)).with_gravity_scale(0.0);
    let shot = Shot::new(shot.with_accuracy(FloatAccuracy::Medium));
    let spawn = |world: &mut ServerWorld| {
        world
            .spawn(shot)
            .policy(PredictionPolicy::SoftCorrection)
            .id()
    };
    let id = net.server_mut().with_world(spawn).unwrap();
    net.run_ticks(60).unwrap();
    let turn = |world: &mut ServerWorld| {
        world
            .get_mut::<Shot>(id)
            .unwrap()
            .projectile
            .set_velocity(v(3.0, 0.0))
    };
    net.server_mut().with_world(turn).unwrap();
    let mut speeds = Vec::new();
    for _ in 0..120 {
        net.run_ticks(1).unwrap();
        speeds.push(
            net.client(client)
                .current::<Shot>(id)
                .unwrap()
                .projectile
                .velocity()
                .x,
        );
    }
    assert!(
        speeds.iter().filter(|it| (1.1..2.9).contains(*it)).count() > 3,
        "{speeds:?}"
    );
    assert!((speeds[119] - 3.0).abs() < 0.02, "{speeds:?}");
}

#[test]
fn soft_ones_that_a_wall_keeps_from_where_the_servers_rest_get_there_within_two_seconds() {
    let mut net = TestNet::new(game, link()).unwrap();
    let client = net.connect().unwrap();
    let spawn = |world: &mut ServerWorld| {
        world.spawn(Block::floor());
        for x in [0.0, 10.0] {
            world.spawn(Block::new(v(x, 2.0), 0.4, 2.0));
        }
        let body = PredictedRigidbody::dynamic().at(v(8.7, 0.8));
        let soft = PredictionPolicy::SoftCorrection;
        [
            world.spawn(Walker::new(-0.9, 0.0)).policy(soft).id(),
            world
                .spawn(Body::dynamic(body, Vector::splat(0.8)))
                .policy(soft)
                .id(),
        ]
    };
    let [walker, body] = net.server_mut().with_world(spawn).unwrap();
    net.run_ticks(90).unwrap();
    let cross = |world: &mut ServerWorld| {
        let walker = world.get_mut::<Walker>(walker).unwrap();
        walker.character.set_position(v(0.9, STANDING));
        world
            .get_mut::<Body>(body)
            .unwrap()
            .body
            .set_position(v(11.3, 0.8));
    };
    net.server_mut().with_world(cross).unwrap();
    net.run_ticks(120).unwrap();
    let client = net.client(client);
    assert_near(
        client
            .view_of::<Walker>(walker)
            .unwrap()
            .character
            .position(),
        v(0.9, STANDING),
        0.05,
    );
    assert_near(
        client.view_of::<Body>(body).unwrap().body.position(),
        v(11.3, 0.8),
        0.05,
    );
    net.assert_converged();
}
