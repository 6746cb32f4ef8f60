//! Enter, stay and exit.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

fn bouncy(x: f32, y: f32, accuracy: FloatAccuracy) -> Ball {
    let mut ball = ball(x, y);
    ball.body = ball.body.with_accuracy(accuracy);
    ball.collider.set_restitution(1.6);
    ball
}

#[test]
fn verified_bounces_equal_the_servers_on_every_client_at_ten_percent_loss() {
    for accuracy in [FloatAccuracy::Full, FloatAccuracy::Medium] {
        let mut net = TestNet::new(game, link().loss(0.1)).unwrap();
        let clients = [(); 3].map(|()| net.connect().unwrap());
        spawn(&mut net, floor());
        spawn(&mut net, Noise(0));
        let id = spawn(&mut net, bouncy(0.0, 4.0, accuracy));
        let (mut truth, mut seen) = (Vec::<Bounce>::new(), [(); 3].map(|()| Vec::<Bounce>::new()));
        for _ in 0..900 {
            net.run_ticks(1).unwrap();
            truth.extend(net.server().verified_events::<Bounce>());
            for (seen, client) in seen.iter_mut().zip(clients) {
                seen.extend(net.client(client).verified_events::<Bounce>());
            }
        }
        assert!(truth.len() >= 8, "{} bounces", truth.len());
        let bounces = truth.len() as u32;
        for (seen, client) in seen.iter().zip(clients) {
            assert_eq!(*seen, truth);
            assert_eq!(
                tally(net.client(client), id).collisions,
                (bounces, bounces - 1)
            );
        }
    }
}

#[test]
fn a_collision_reports_both_sides_the_point_the_speed_and_the_impulse() {
    let mut net = TestNet::new(
        || game_with(Physics::default().gravity(Vector::ZERO)),
        link(),
    )
    .unwrap();
    let ground = spawn(
        &mut net,
        zone(
            0.0,
            -0.5,
            floor().collider.with_tag(7).with_restitution(1.0),
        ),
    );
    let mut falling = ball(3.0, 1.01);
    falling.body = falling.body.with_mass(2.0).with_velocity(v(0.0, -3.0));
    falling.collider = falling.collider.with_tag(9).with_restitution(1.0);
    let id = spawn(&mut net, falling);
    let mut bounces = Vec::<Bounce>::new();
    for _ in 0..40 {
        net.run_ticks(1).unwrap();
        bounces.extend(net.server().events::<Bounce>());
    }
    let [own, other] = bounces[..] else {
        panic!("{bounces:?}")
    };
    assert_eq!(
        (own.other, own.tags, other.other, other.tags),
        (ground, (9, 7), id, (7, 9))
    );
    for (bounce, sign) in [(own, 1.0), (other, -1.0)] {
        assert_near(bounce.point, v(3.0, 0.0), 0.01);
        assert_near(bounce.normal, v(0.0, sign), 1e-4);
        assert_near(bounce.relative_velocity, v(0.0, 3.0 * sign), 1e-3);
        assert_near(bounce.impulse, v(0.0, 12.0 * sign), 0.6);
    }
}

#[test]
fn both_sides_of_a_trigger_get_one_enter_and_one_exit() {
    let mut net = net();
    let client = net.connect().unwrap();
    spawn(&mut net, Noise(0));
    let gate = spawn(
        &mut net,
        zone(0.0, 0.0, PredictedCollider::ball(1.0).sensor()),
    );
    let id = spawn(&mut net, ball(0.0, 4.0));
    net.run_ticks(120).unwrap();
    for manager in [net.server(), net.client(client)] {
        for id in [gate, id] {
            assert_eq!(
                (tally(manager, id).triggers, tally(manager, id).collisions),
                ((1, 1), (0, 0))
            );
        }
    }
}

#[test]
fn a_late_joiner_gets_no_enter_for_an_old_contact_but_gets_its_exit_on_a_despawn() {
    let mut net = net();
    let ground = spawn(&mut net, floor());
    let mut resting = ball(0.0, 0.5);
    resting.body = resting.body.with_accuracy(FloatAccuracy::Low);
    let id = spawn(&mut net, resting);
    let gate = spawn(
        &mut net,
        zone(0.0, 1.4, PredictedCollider::ball(0.5).sensor()),
    );
    net.run_ticks(120).unwrap();
    let client = net.connect().unwrap();
    let replays = net.client(client).stats().rollbacks;
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        let tally = tally(net.client(client), id);
        assert_eq!((tally.collisions, tally.triggers), ((1, 0), (1, 0)));
    }
    assert_eq!(net.client(client).stats().rollbacks, replays);

    server(&mut net, |world| [ground, gate].map(|it| world.despawn(it)));
    net.run_ticks(30).unwrap();
    for manager in [net.server(), net.client(client)] {
        assert_eq!(
            (tally(manager, id).collisions, tally(manager, id).triggers),
            ((1, 1), (1, 1))
        );
    }
}

#[test]
fn a_sensor_that_appears_around_a_sleeper_is_entered_and_left_when_disabled() {
    let mut net = net();
    spawn(&mut net, floor());
    spawn(&mut net, cube(0.0, 0.5));
    net.run_ticks(120).unwrap();
    let gate = spawn(
        &mut net,
        zone(0.0, 1.2, PredictedCollider::ball(0.5).sensor()),
    );
    net.run_ticks(5).unwrap();
    assert_eq!(tally(net.server(), gate).triggers, (1, 0));
    edit(&mut net, gate, |it: &mut Zone| {
        it.collider.set_enabled(false)
    });
    net.run_ticks(2).unwrap();
    assert_eq!(tally(net.server(), gate).triggers, (1, 1));
}

#[test]
fn a_handler_in_a_dynamic_module_gets_a_stay_every_tick_even_in_sleep() {
    let mut net = net();
    spawn(&mut net, floor());
    spawn(
        &mut net,
        wall(0.0, 1.0, PredictedCollider::ball(0.3).sensor()),
    );
    let id = spawn(&mut net, ball(0.0, 0.5));
    let client = net.connect().unwrap();
    net.run_ticks(120).unwrap();
    server(&mut net, |world| world.signal(id, Attach::Stays));
    net.run_ticks(50).unwrap();
    assert!(body(net.server(), id).is_sleeping());
    let stays = server(&mut net, |world| {
        world
            .module_of::<Stays>(id)
            .map(|it| (it.collisions, it.triggers))
    });
    assert_eq!(stays.unwrap(), (50, 50));
    let replays = net.client(client).stats().rollbacks;
    net.assert_converged();
    assert_eq!(net.client(client).stats().rollbacks, replays);
}

#[test]
fn the_event_mask_and_the_collision_mask_select() {
    let mut net = net();
    spawn(&mut net, wall(0.0, -0.5, floor().collider.with_layers(2)));
    let [mut exits, mut deaf, mut ghost] =
        [0.0, 3.0, 6.0].map(|x| bouncy(x, 1.5, FloatAccuracy::Full));
    exits.collider.set_events(ContactEvents::COLLISION_EXIT);
    deaf.collider.set_events(ContactEvents::TRIGGERS);
    ghost.collider.set_collision_mask(!2);
    let [exits, deaf, ghost] = [exits, deaf, ghost].map(|it| spawn(&mut net, it));
    net.run_ticks(50).unwrap();
    assert_eq!(
        [exits, deaf, ghost].map(|id| tally(net.server(), id).collisions),
        [(0, 1), (0, 0), (0, 0)]
    );
    assert!(body(net.server(), deaf).position().y > 0.5);
    assert!(body(net.server(), ghost).position().y < -1.0);
}
