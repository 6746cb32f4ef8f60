//! The points and normals of contacts with meshes and height fields.

use prediction::Random;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

#[predicted]
struct Probe {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    signals: u32,
}

fn ground_height(x: f32) -> f32 {
    (x.rem_euclid(2.0) - 1.0).abs() * 0.1
}

impl Probe {
    fn check(&mut self, points: &[Vector], normal: Vector) {
        self.signals += 1;
        assert!(
            normal.is_normalized() && normal.y > 0.0,
            "{normal} {:?} {:?}",
            self.body,
            self.collider.shape()
        );
        assert!(!points.is_empty(), "{:?} {:?}", self.body, self.collider);
        for point in points {
            assert!((point.y - ground_height(point.x)).abs() < 0.25, "{point}");
        }
    }
}

#[identity]
impl PredictedIdentity for Probe {
    #[on]
    fn enter(&mut self, hit: &CollisionEnter, _sim: &mut Sim) {
        self.check(hit.points(), hit.normal);
    }

    #[on]
    fn stay(&mut self, hit: &CollisionStay, _sim: &mut Sim) {
        self.check(hit.points(), hit.normal);
    }
}

#[test]
fn every_contact_with_terrain_has_points_and_a_normal() {
    let mut random = Random::from_seed(5);
    for (_, ground) in grounds(60, 1.0, ground_height) {
        let physics = Physics::default().asset("ground", ground);
        let physics = physics
            .asset("hull", cube_hull(0.4))
            .asset("shell", cube_mesh(0.4));
        let game = move || game_with(physics.clone()).identity::<Probe>();
        let mut net = TestNet::new(game, link()).unwrap();
        spawn(&mut net, wall(0.0, 0.0, PredictedCollider::asset("ground")));
        let colliders = [
            PredictedCollider::ball(0.4),
            PredictedCollider::cuboid(half(0.6, 0.4)),
            PredictedCollider::capsule(0.5, 0.4),
            PredictedCollider::asset("hull"),
            PredictedCollider::asset("shell"),
        ];
        for collider in colliders.iter().cycle().take(25) {
            let body = PredictedRigidbody::dynamic()
                .at(xyz(random.range(-5.0..5.0), 3.0, random.range(-5.0..5.0)))
                .with_rotation(degrees(random.range(0.0..360.0)))
                .with_angular_velocity(about_z(random.range(-9.0..9.0)))
                .with_velocity(v(random.range(-3.0..3.0), random.range(-20.0..0.0)));
            let collider = collider.clone().with_layers(2).with_collision_mask(1);
            spawn(
                &mut net,
                Probe {
                    body,
                    collider,
                    signals: 0,
                },
            );
        }
        net.run_ticks(60).unwrap();
        let client = net.connect().unwrap();
        net.run_ticks(150).unwrap();
        let peer = net.client(client);
        for id in peer.ids::<Probe>() {
            assert!(peer.current::<Probe>(id).unwrap().signals > 10);
        }
    }
}
