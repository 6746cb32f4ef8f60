//! One chaotic physics run, reduced to a number that every platform must agree on.

use std::time::Duration;

use prediction::Replication;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction_physics::prelude::*;

#[predicted]
struct Floor(#[module] PredictedTransform, #[module] PredictedCollider);

#[identity]
impl PredictedIdentity for Floor {}

#[predicted]
struct Thing {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Thing {
    fn simulate(&mut self, sim: &mut Sim) {
        let mut random = sim.random();
        if random.chance(0.02) {
            let turn = Quat::from_rotation_y(random.range(0.0..6.0));
            let push = turn * Vec3::new(2.0, 4.0, 0.0) - self.body.position().with_y(0.0);
            self.body.add_force(push, ForceMode::VelocityChange);
            self.body.add_torque(push, ForceMode::Impulse);
        }
    }
}

fn game() -> Game {
    Game::new("platforms")
        .replication(Replication::Deterministic)
        .plugin(Physics3d::default())
        .identity::<Floor>()
        .identity::<Thing>()
        .on_start(|world| {
            let slab = PredictedCollider::cuboid(Vec3::new(50.0, 0.5, 50.0));
            world.spawn(Floor(PredictedTransform::at(Vec3::NEG_Y * 0.5), slab));
            for n in 0..48u8 {
                let place = Vec3::from([n % 4, n / 16 + 1, n / 4 % 4].map(f32::from));
                let collider = match n % 3 {
                    0 => PredictedCollider::ball(0.4),
                    1 => PredictedCollider::cuboid(Vec3::new(0.3, 0.4, 0.45)),
                    _ => PredictedCollider::capsule(0.2, 0.25),
                };
                let body = PredictedRigidbody::dynamic().at(place);
                world.spawn(Thing { body, collider });
            }
        })
}

/// A hash of every body's pose at each of 600 ticks.
#[unsafe(no_mangle)]
pub extern "C" fn checksum() -> u64 {
    let transport = LinkServer::new(Link::default()).expect("the default link is valid");
    let mut server = PredictionManager::server(game(), transport).expect("the game is valid");
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for _ in 0..600 {
        let tick = Duration::from_nanos(16_666_667);
        server.update(tick).expect("the game makes no mistake");
        for id in server.ids::<Thing>() {
            let body = &server.current::<Thing>(id).expect("it was listed").body;
            let parts = body.position().to_array().into_iter();
            for part in parts.chain(body.rotation().to_array()) {
                hash = (hash ^ u64::from(part.to_bits())).wrapping_mul(0x100_0000_01b3);
            }
        }
    }
    hash
}
