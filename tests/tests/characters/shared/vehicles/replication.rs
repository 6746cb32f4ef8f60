//! What a driver predicts, and what others draw.

use std::time::Duration;

use prediction::testing::{Link, SyncTest, TestNet};
use prediction_tests::support::modes::is_deterministic;

use super::*;

fn rally(accuracy: FloatAccuracy, policy: PredictionPolicy) -> Game {
    let hills = dunes(|x, z| (x * 0.15).sin() * (z * 0.11).cos() + (x * 0.7 + z * 0.5).sin() * 0.1);
    let game = game_with(Physics::default().asset("dunes", hills)).identity::<Car>();
    let game = game.on_start(|world| _ = world.spawn(Block::asset("dunes")));
    game.on_join(move |world, join| {
        if world.ids::<Car>().is_empty() {
            let mut car = Car::new(v(0.0, 1.2), 8.0);
            *car.vehicle.body_mut() = car.vehicle.body().clone().with_accuracy(accuracy);
            car.vehicle.set_top_speed(Some(20.0));
            world.spawn(car).owner(join.player()).policy(policy);
        }
    })
}

fn pedals(tick: u64) -> Pedals {
    let brakes = tick % 500 > 420;
    Pedals {
        throttle: match tick % 1000 {
            _ if brakes => 0.0,
            ..500 => 1.0,
            _ => -0.7,
        },
        brake: f32::from(brakes),
        steering: (tick as f32 * 0.013).sin() * 0.6,
    }
}

#[test]
fn a_lone_driver_on_terrain_at_150_ms_sees_no_correction_over_five_centimetres() {
    for accuracy in [FloatAccuracy::Medium, FloatAccuracy::Full] {
        let link = Link::default().rtt(Duration::from_millis(150));
        let game = move || rally(accuracy, PredictionPolicy::FullPrediction);
        let mut net = TestNet::new(game, link).unwrap();
        let client = net.connect().unwrap();
        net.run_ticks(60).unwrap();
        let (id, start) = (net.server().ids::<Car>()[0], net.client(client).stats());
        let (mut corrected, mut largest, mut fastest) = (start.correction_metres, 0.0f64, 0.0f32);
        let bytes = |net: &TestNet| net.server().stats().bytes_by_type.last().unwrap().1;
        let bytes_before = bytes(&net);
        for tick in 0..1800 {
            net.client_mut(client).set_input(pedals(tick));
            net.run_ticks(1).unwrap();
            let total = net.client(client).stats().correction_metres;
            largest = largest.max(total - std::mem::replace(&mut corrected, total));
            let car = &net.server().current::<Car>(id).unwrap().vehicle;
            fastest = fastest.max(car.forward_speed());
            let up = car.body().transform().rotation() * lift(Vector::Y);
            assert!(up.y > 0.5, "it rolled over in tick {tick}");
        }
        let rollbacks = net.client(client).stats().rollbacks - start.rollbacks;
        let bytes = (bytes(&net) - bytes_before) as f32 / 1800.0;
        println!(
            "{accuracy:?}: up to {fastest:.1} m/s, {rollbacks} replays, a largest correction of \
             {largest:.4} m, {bytes:.1} bytes a tick"
        );
        assert!(fastest > 12.0 && largest <= 0.05);
        assert!(accuracy == FloatAccuracy::Full || bytes < 24.0);

        let brake = 1.0;
        net.client_mut(client).set_input(Pedals {
            brake,
            ..Pedals::default()
        });
        net.run_ticks(400).unwrap();
        net.assert_converged();
        let rollbacks = net.client(client).stats().rollbacks;
        net.run_ticks(120).unwrap();
        assert!(
            net.client(client)
                .current::<Car>(id)
                .unwrap()
                .vehicle
                .body()
                .is_sleeping()
        );
        assert_eq!(net.client(client).stats().rollbacks, rollbacks);
    }
}

#[test]
fn a_drive_replays_bit_for_bit() {
    SyncTest::new(|| rally(FloatAccuracy::Medium, PredictionPolicy::FullPrediction))
        .players(1)
        .inputs(|tick, _, _| pedals(tick))
        .run_ticks(500)
        .unwrap();
}

#[test]
fn a_late_joiner_draws_wheels_that_turn_evenly_under_every_policy() {
    use PredictionPolicy::{FullPrediction, ServerRelay, SoftCorrection};
    for policy in [FullPrediction, ServerRelay, SoftCorrection] {
        let game = move || {
            // Between two server frames, a wheel makes most of a turn.
            let game = car_game().send_rate(if is_deterministic() { 60 } else { 15 });
            game.on_start(move |world| {
                world.spawn(plain());
                let mut car = Car::new(v(-400.0, RIDE_HEIGHT), 0.0);
                car.vehicle.body_mut().set_velocity(v(24.5, 0.0));
                car.vehicle.set_top_speed(Some(25.0));
                car.vehicle.set_throttle(1.0);
                world.spawn(car).policy(policy);
            })
        };
        let mut net = TestNet::new(game, link()).unwrap();
        net.run_ticks(90).unwrap();
        let client = net.connect().unwrap();
        net.run_ticks(180).unwrap();
        let mut wheel = || {
            net.run_frame(Duration::from_millis(5)).unwrap();
            let car = net.client(client).view::<Car>().next().unwrap();
            car.vehicle.wheel_poses().next().unwrap()
        };
        let mut before = wheel();
        for _ in 0..600 {
            let now = wheel();
            let turn = now.rotation * (before.rotation.inverse() * lift(Vector::Y));
            assert_about(turn.x.atan2(turn.y), 24.5 * 0.005 / RADIUS, 0.07);
            assert_about(now.position.y, RADIUS, 0.01);
            before = now;
        }
    }
}

#[test]
fn a_car_that_sleeps_on_hidden_ground_stays_there() {
    let mut net = TestNet::new(car_game, link()).unwrap();
    let client = net.connect().unwrap();
    let build = |world: &mut ServerWorld| {
        world.spawn(plain()).hidden();
        world.spawn(Car::parked());
    };
    net.server_mut().with_world(build).unwrap();
    net.run_ticks(90).unwrap();
    let car = net.client(client).view::<Car>().next().unwrap();
    assert!(car.vehicle.body().is_sleeping());
    net.assert_converged();
}
