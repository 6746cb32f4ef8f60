//! Motion of several kinds, with rapier and without.

use anyhow::Result;
use prediction::Random;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction_physics::prelude::*;

const TICKS: u64 = 1800;
const COUNT: u64 = 40;
const DELTA: f32 = 1.0 / 60.0;

pub const ALL: [fn() -> Result<Recording>; 7] =
    [crates, rubble, grenades, cars, walkers, ships, shots];

/// For each tick, each thing that moves.
pub type Recording = Vec<Vec<Sample>>;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

/// A point within one of the origin on each axis, which each thing keeps for a while of its own.
fn whim(index: u64, tick: u64, shortest: u64) -> Vec3 {
    let mut random = Random::from_seed(index << 32 | (tick / (shortest + index)));
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

#[predicted]
struct Wall {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Wall {}

#[predicted]
struct Thing {
    index: u64,
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

type Drive = fn(&mut PredictedRigidbody, u64, u64);

#[identity]
impl PredictedIdentity for Thing {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.resource::<Drive>()(&mut self.body, self.index, sim.tick());
    }
}

/// Bodies in a closed room that reaches so far from its centre.
fn in_room(reach: f32, collider: fn(u64) -> PredictedCollider, drive: Drive) -> Result<Recording> {
    let game = Game::new("training")
        .plugin(Physics3d::default())
        .resource(drive);
    let game = game
        .identity::<Wall>()
        .identity::<Thing>()
        .on_start(move |world| {
            for side in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                world.spawn(Wall {
                    transform: PredictedTransform::at((side * 2.0 + Vec3::Y) * reach),
                    collider: PredictedCollider::cuboid(Vec3::splat(reach)),
                });
            }
            for index in 0..COUNT {
                let start = (whim(index, 0, 1) * 0.9 * reach).with_y(1.0);
                let body = PredictedRigidbody::dynamic().at(start);
                world.spawn(Thing {
                    index,
                    body,
                    collider: collider(index),
                });
            }
        });
    let mut server = PredictionManager::server(game, LinkServer::new(Link::default())?)?;
    let tick = |_| {
        server.update(server.tick_duration())?;
        let sample = |id| {
            let body = &server.current::<Thing>(id)?.body;
            Ok(Sample {
                position: body.position(),
                rotation: body.rotation(),
                velocity: body.velocity(),
                spin: body.angular_velocity(),
            })
        };
        server.ids::<Thing>().into_iter().map(sample).collect()
    };
    (0..TICKS).map(tick).collect()
}

/// A few balls shove crates about.
fn crates() -> Result<Recording> {
    let collider = |index: u64| match index % 5 {
        0 => PredictedCollider::ball(0.6),
        _ => PredictedCollider::cuboid(Vec3::new(0.3, 0.4, 0.5)),
    };
    in_room(7.0, collider, |body, index, tick| {
        if index % 5 == 0 {
            body.add_force(whim(index, tick, 40).with_y(0.0) * 25.0, ForceMode::Force);
        }
    })
}

/// Slabs lie close together. Now and then one is nudged, and they settle again.
fn rubble() -> Result<Recording> {
    let collider =
        |index: u64| PredictedCollider::cuboid(Vec3::new(0.5, 0.25, 0.3 + 0.01 * index as f32));
    in_room(5.0, collider, |body, index, tick| {
        if (tick + 37 * index) % 600 < 25 {
            let push = whim(index, tick, 30).with_y(0.0).normalize_or_zero() * 14.0;
            body.add_force(push, ForceMode::Force);
        }
    })
}

/// They are thrown, bounce and roll.
fn grenades() -> Result<Recording> {
    let collider = |index: u64| {
        let shape = match index % 2 {
            0 => PredictedCollider::ball(0.25),
            _ => PredictedCollider::cuboid(Vec3::new(0.2, 0.2, 0.3)),
        };
        shape.with_restitution(0.6)
    };
    in_room(20.0, collider, |body, index, tick| {
        if (tick + 7 * index) % 240 == 0 {
            body.set_velocity((whim(index, tick, 1) + Vec3::Y) * 7.0);
            body.set_angular_velocity(whim(index + COUNT, tick, 1) * 6.0);
        }
    })
}

/// They accelerate, steer, skid, crash, and now and then leave the ground.
fn cars() -> Result<Recording> {
    let collider = |_| PredictedCollider::cuboid(Vec3::new(0.9, 0.4, 2.0)).with_friction(0.0);
    in_room(60.0, collider, |body, index, tick| {
        let (wish, velocity) = (whim(index, tick, 10), body.velocity());
        let [side, up, forward] = Vec3::AXES.map(|axis| body.rotation() * axis);
        let grip = side * (-4.0 * side.dot(velocity));
        body.add_force(
            forward * (8.0 + 10.0 * wish.x) + grip - velocity * 0.3,
            ForceMode::Force,
        );
        let wanted = Vec3::Y * 2.5 * wish.y + up.cross(Vec3::Y) * 4.0;
        body.set_angular_velocity(body.angular_velocity().lerp(wanted, 0.1));
        if (tick + 11 * index) % 200 == 0 {
            body.set_velocity(velocity + Vec3::Y * 6.0);
            body.set_angular_velocity(wish * 4.0);
        }
    })
}

/// Things that `steer` gives velocities, and that then move by them.
fn without_physics(steer: fn(&mut Sample, u64, u64)) -> Result<Recording> {
    let start = |index| Sample {
        position: (whim(index, 0, 1) * 40.0).with_y(0.0),
        ..Sample::default()
    };
    let mut samples: Vec<_> = (0..COUNT).map(start).collect();
    let step = |tick| {
        for (index, it) in (0..).zip(&mut samples) {
            steer(it, index, tick);
            it.position += it.velocity * DELTA;
            it.rotation = (Quat::from_scaled_axis(it.spin * DELTA) * it.rotation).normalize();
        }
        samples.clone()
    };
    Ok((0..TICKS).map(step).collect())
}

/// Characters run, stop, turn and jump.
fn walkers() -> Result<Recording> {
    without_physics(|it, index, tick| {
        let wish = whim(index, tick, 12);
        let wanted = it.rotation * (wish.with_y(0.0).round().normalize_or_zero() * 6.0);
        let rise = match it.position.y > 0.0 {
            true => it.velocity.y - 20.0 * DELTA,
            false if wish.y > 0.8 => 7.0,
            false => 0.0,
        };
        it.position.y = it.position.y.max(0.0);
        it.velocity = it
            .velocity
            .with_y(0.0)
            .move_towards(wanted, 50.0 * DELTA)
            .with_y(rise);
        it.spin = Vec3::Y * (wish.y * 2.0).round() * wish.x * 2.0;
    })
}

/// They turn and thrust in all three dimensions.
fn ships() -> Result<Recording> {
    without_physics(|it, index, tick| {
        let wish = whim(index, tick, 5);
        it.spin = it.spin.lerp(wish * 3.0, 0.08);
        let thrust = it.rotation * (Vec3::Z * 15.0 + wish * 10.0) - it.position * 0.1;
        it.velocity += (thrust - it.velocity * 0.8) * DELTA;
    })
}

/// They fly straight, half of them on the level, and now and then turn at once.
fn shots() -> Result<Recording> {
    without_physics(|it, index, tick| {
        let level = Vec3::new(1.0, (index % 2) as f32, 1.0);
        it.velocity = whim(index, tick, 200) * level * (2 + index / 2) as f32;
    })
}
