//! Bodies cross the seams of flat ground without noticing them, and still meet real edges.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

/// The names of the grounds, and a plugin that has them all.
fn physics(height: fn(f32) -> f32) -> (Vec<&'static str>, Physics) {
    let (mut names, mut physics) = (Vec::new(), Physics::default());
    for (name, asset) in grounds(60, 1.0, height) {
        names.push(name);
        physics = physics.asset(name, asset);
    }
    let physics = physics
        .asset("tile", deck(1.0))
        .asset("block", cube_mesh(1.0));
    (
        names,
        physics
            .asset("hull", cube_hull(0.5))
            .asset("shell", cube_mesh(0.5)),
    )
}

/// Lays a ground without friction, whose top is at zero.
fn lay(net: &mut TestNet, name: &str) {
    let (tile, y) = match name {
        "boxes" => (PredictedCollider::cuboid(half(1.0, 0.5)), -0.5),
        "blocks" => (PredictedCollider::asset("block"), -1.0),
        "tiles" => (PredictedCollider::asset("tile"), 0.0),
        "slab" => {
            let slab = PredictedCollider::cuboid(half(30.0, 0.5)).with_friction(0.0);
            spawn(net, wall(0.0, -0.5, slab));
            return;
        }
        key => {
            let collider = PredictedCollider::asset(key).with_friction(0.0);
            spawn(net, wall(0.0, 0.0, collider));
            return;
        }
    };
    let places = (-7..=7).flat_map(|z| (-14..=14).map(move |x| xyz(x as f32, 0.0, z as f32) * 2.0));
    let mut laid = Vec::new();
    server(net, |world| {
        for place in places {
            if !laid.contains(&place) {
                laid.push(place);
                world.spawn(wall(
                    0.0,
                    y,
                    tile.clone().with_offset(place).with_friction(0.0),
                ));
            }
        }
    });
}

/// Each with the height of its centre.
fn travellers(velocity: Vector) -> [(&'static str, Prop, f32); 6] {
    let moving = || PredictedRigidbody::dynamic().with_velocity(velocity);
    let slippery = |body, collider: PredictedCollider| prop(body, collider.with_friction(0.0));
    let ball = moving().with_angular_velocity(rolling(velocity, 0.5));
    let upright = moving().with_locks(AxisLocks::ROTATION);
    let cuboid = |reach| PredictedCollider::cuboid(half(reach, reach));
    [
        ("ball", prop(ball, PredictedCollider::ball(0.5)), 0.5),
        ("box", slippery(moving(), cuboid(0.5)), 0.5),
        ("puck", slippery(moving(), cuboid(0.1)), 0.1),
        (
            "hull",
            slippery(moving(), PredictedCollider::asset("hull")),
            0.5,
        ),
        (
            "shell",
            slippery(moving(), PredictedCollider::asset("shell")),
            0.51,
        ),
        (
            "capsule",
            slippery(upright, PredictedCollider::capsule(0.5, 0.3)),
            0.8,
        ),
    ]
}

/// How much each traveller hops, strays, falls behind and slows down on a ground, in some peer's eyes.
fn bumps(physics: &Physics, ground: &str, up: f32, with_client: bool) -> Vec<(String, [f32; 4])> {
    let heading = xyz(0.96, 0.0, 0.28).normalize();
    let mut found = Vec::new();
    for (speed, ticks) in [(0.5, 240), (3.0, 240), (10.0, 240), (30.0, 80)] {
        let mut net = net_with(physics.clone().gravity(v(0.0, -9.81 * up)));
        lay(&mut net, ground);
        // Seams are found once colliders have stood still.
        net.run_ticks(2).unwrap();
        // They are in a layer that they don't touch, so they can all take the same path.
        let runs = travellers(heading * speed).map(|(name, mut it, height)| {
            let start = xyz(-24.3, (height + 0.001) * up, -7.1);
            it.body.set_position(start);
            it.body
                .set_angular_velocity(it.body.angular_velocity() * up);
            it.collider = it.collider.with_layers(2).with_collision_mask(1);
            (name, spawn(&mut net, it), start)
        });
        let first = net.server().local_tick() + 1;
        let client = with_client.then(|| net.connect().unwrap());
        let mut worst = runs.map(|_| [0.0f32; 4]);
        while net.server().local_tick() < first + ticks {
            net.run_ticks(1).unwrap();
            let peer = client.map_or(net.server(), |it| net.client(it));
            let expected = speed * (peer.local_tick() - first) as f32 / 60.0;
            for ((_, id, start), worst) in runs.iter().zip(&mut worst) {
                let state = body(peer, *id);
                let way = state.position() - *start;
                let now = [
                    way.y.abs(),
                    way.with_y(0.0).reject_from(heading).length(),
                    (way.dot(heading) - expected).abs() / (expected + speed),
                    (state.velocity().dot(heading) / speed - 1.0).abs(),
                ];
                *worst = std::array::from_fn(|it| worst[it].max(now[it]));
            }
        }
        let names = runs.map(|it| format!("{} on {ground} at {speed}", it.0));
        found.extend(names.into_iter().zip(worst));
    }
    found
}

/// Even on one slab a fast ball sinks in a little, and its spin is beyond rapier's limit.
#[track_caller]
fn assert_flat(names: &[&str], up: f32, with_client: bool) {
    let (_, physics) = physics(|_| 0.0);
    let control = bumps(&physics, "slab", 1.0, with_client);
    let runs = names.iter().flat_map(|it| {
        bumps(&physics, it, up, with_client)
            .into_iter()
            .zip(&control)
    });
    let is_rough = |found: [f32; 4], usual: [f32; 4]| {
        (0..4).any(|it| found[it] > usual[it] + [0.005, 0.05, 0.02, 0.02][it])
    };
    let faults = runs.filter(|(run, usual)| is_rough(run.1, usual.1));
    let faults: Vec<_> = faults
        .map(|(run, usual)| format!("{}: {:?}, and {:?}", run.0, run.1, usual.1))
        .collect();
    assert!(faults.is_empty(), "hop, stray, lag, braking: {faults:#?}");
}

#[test]
fn a_flat_mesh_is_flat_however_it_is_made() {
    assert_flat(&physics(|_| 0.0).0, 1.0, false);
}

#[test]
fn a_flat_mesh_is_flat_from_below_too() {
    assert_flat(&["mesh", "mixed"], -1.0, false);
}

#[test]
fn colliders_that_lie_side_by_side_are_flat() {
    assert_flat(&["boxes", "tiles", "blocks"], 1.0, false);
}

#[test]
fn flat_ground_is_flat_for_a_client_that_joins_late() {
    assert_flat(&["mixed", "boxes"], 1.0, true);
}

#[test]
fn a_ball_runs_up_a_gentle_slope_without_leaving_it() {
    let slope = |x: f32| x.max(0.0) * 0.05;
    let (names, physics) = physics(slope);
    for name in names {
        for start in [-3.0, -3.04, -3.08, -3.12] {
            let mut net = net_with(physics.clone());
            lay(&mut net, name);
            let state = PredictedRigidbody::dynamic().at(xyz(start, 0.5, 0.3));
            let collider = PredictedCollider::ball(0.5).with_friction(0.0);
            let id = spawn(&mut net, prop(state.with_velocity(v(10.0, 0.0)), collider));
            for _ in 0..60 {
                net.run_ticks(1).unwrap();
                let at = body(net.server(), id).position();
                assert!((at.y - 0.5 - slope(at.x)).abs() < 0.01, "{name}: {at}");
            }
        }
    }
}

#[test]
fn a_low_step_stops_a_box_and_a_ball_drops_off_the_last_tile() {
    let (_, physics) = physics(|_| 0.0);
    for name in ["boxes", "tiles", "blocks", "mixed"] {
        let mut net = net_with(physics.clone());
        lay(&mut net, name);
        // One of its sides is flush with the tiles, and its top is a centimetre above them.
        spawn(
            &mut net,
            wall(4.0, -0.49, PredictedCollider::cuboid(half(1.0, 0.5))),
        );
        let [(_, mut ball, _), (_, mut cube, _), ..] = travellers(v(1.0, 0.0));
        ball.body.set_position(v(28.0, 0.5));
        cube.body.set_position(v(1.0, 0.5));
        let [ball, cube] = [ball, cube].map(|it| spawn(&mut net, it));
        net.run_ticks(240).unwrap();
        assert!(body(net.server(), cube).position().x < 2.51, "{name}");
        assert!(body(net.server(), ball).position().y < -2.0, "{name}");
    }
}

#[test]
fn bodies_come_to_rest_in_the_creases_of_rough_ground() {
    let (names, physics) = physics(|x| (x.rem_euclid(2.0) - 1.0).abs() * 0.4);
    for name in names {
        let mut net = net_with(physics.clone());
        spawn(&mut net, wall(0.0, 0.0, PredictedCollider::asset(name)));
        let client = net.connect().unwrap();
        let plank = PredictedCollider::cuboid(half(1.5, 0.1));
        // A ball in a groove, a box that spans one, and a plank on two ridges.
        let resting = [
            (v(1.0, 0.5385), PredictedCollider::ball(0.5)),
            (v(5.0, 0.7), cube(0.0, 0.0).collider),
            (v(9.0, 0.5), plank),
        ];
        let ids = resting.map(|(at, collider)| {
            let state = PredictedRigidbody::dynamic().at(at + v(0.0, 0.1));
            (
                at,
                spawn(
                    &mut net,
                    prop(state.with_accuracy(FloatAccuracy::Medium), collider),
                ),
            )
        });
        net.run_ticks(180).unwrap();
        for (at, id) in ids {
            let state = body(net.client(client), id);
            assert!(state.is_sleeping(), "{name}: {state:?}");
            assert!(
                (state.position().y - at.y).abs() < 0.01,
                "{name}: {state:?}"
            );
        }
    }
}
