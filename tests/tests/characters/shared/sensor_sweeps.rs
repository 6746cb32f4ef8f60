//! Fast bodies and projectiles set off the thin sensors along their paths.

use super::game::*;

/// A sensor that is 2 cm thick.
#[predicted]
struct Gate {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
    speed: f32,
    enters: Vec<(IdentityId, u32)>,
    exits: u32,
}

#[identity]
impl PredictedIdentity for Gate {
    fn simulate(&mut self, sim: &mut Sim) {
        let travel = lift(v(self.speed * sim.delta(), 0.0));
        self.transform
            .set_position(self.transform.position() + travel);
    }

    #[on]
    fn enter(&mut self, enter: &TriggerEnter, sim: &mut Sim) {
        if sim.get::<Block>(enter.other).is_err() {
            self.enters.push((enter.other, enter.other_tag));
        }
    }

    #[on]
    fn exit(&mut self, _: &TriggerExit, _: &mut Sim) {
        self.exits += 1;
    }
}

/// It is gone with its first hit.
#[predicted]
struct Slug {
    #[module]
    projectile: PredictedProjectile,
    #[module]
    collider: PredictedCollider,
    triggers: (u32, u32),
}

#[identity]
impl PredictedIdentity for Slug {
    #[on]
    fn hit(&mut self, _: &ProjectileHit, sim: &mut Sim) {
        sim.despawn(sim.id());
    }

    #[on]
    fn enter(&mut self, _: &TriggerEnter, _: &mut Sim) {
        self.triggers.0 += 1;
    }

    #[on]
    fn exit(&mut self, _: &TriggerExit, _: &mut Sim) {
        self.triggers.1 += 1;
    }
}

fn range() -> Game {
    let physics = Physics::default().gravity(Vector::ZERO);
    game_with(physics).identity::<Gate>().identity::<Slug>()
}

fn gate(x: f32, y: f32) -> Gate {
    Gate {
        transform: PredictedTransform::at(lift(v(x, y))),
        collider: PredictedCollider::cuboid(half(0.01, 0.3)).sensor(),
        speed: 0.0,
        enters: Vec::new(),
        exits: 0,
    }
}

fn bullet(velocity: Vector) -> PredictedProjectile {
    let projectile = PredictedProjectile::new(Vector::ZERO, velocity);
    projectile.with_radius(0.01).with_sensor_sweep(true)
}

fn slug(velocity: Vector) -> Slug {
    Slug {
        projectile: bullet(velocity),
        collider: PredictedCollider::ball(0.01).with_tag(7).with_layers(2),
        triggers: (0, 0),
    }
}

fn stone(velocity: Vector, sweep: bool) -> Body {
    let body = PredictedRigidbody::dynamic().with_velocity(velocity);
    Body {
        body: body.with_sensor_sweep(sweep),
        collider: PredictedCollider::ball(0.05).with_restitution(1.0),
        velocity,
    }
}

/// The enters and exits of each gate.
fn counts(scene: &Scene) -> Vec<(usize, u32)> {
    let server = scene.0.server();
    let gates = server.ids::<Gate>();
    let gates = gates.iter().map(|id| server.current::<Gate>(*id).unwrap());
    gates.map(|it| (it.enters.len(), it.exits)).collect()
}

#[test]
fn each_kind_of_mover_sets_off_each_gate_once_if_it_is_asked_to() {
    for (kind, sweep) in (0..3).flat_map(|it| [(it, true), (it, false)]) {
        let mut scene = Scene::of(range, move |world| {
            for (x, y) in [(7.0, 0.0), (8.0, 0.0), (52.0, 0.0), (52.0, 0.7)] {
                world.spawn(gate(x, y));
            }
            let velocity = v(300.0, 0.0);
            let mut stone = stone(velocity, sweep);
            stone.body.set_kinematic(kind == 1);
            match kind {
                0 | 1 => _ = world.spawn(stone),
                _ => _ = world.spawn(Shot::new(bullet(velocity).with_sensor_sweep(sweep))),
            }
        });
        scene.run(30);
        let passed = if sweep { (1, 1) } else { (0, 0) };
        assert_eq!(counts(&scene), [passed, passed, passed, (0, 0)], "{kind}");
        scene.finish();
    }
}

#[test]
fn the_path_goes_round_a_bounce() {
    for is_body in [false, true] {
        let mut scene = Scene::of(range, move |world| {
            let mut floor = Block::new(v(0.0, -1.5), 50.0, 0.5);
            floor.collider = floor.collider.with_restitution(1.0).with_friction(0.0);
            world.spawn(floor);
            // rapier bounces a body at the end of a step, so it slides for one first.
            let up = if is_body { 3.4 } else { 1.5 };
            // On the way down, on the way up, on the straight line between, and under the floor.
            for (x, y) in [(0.5, -0.5), (up, -0.5), (1.0, 0.0), (2.6, -2.6)] {
                world.spawn(gate(x, y));
            }
            let velocity = v(120.0, -120.0);
            let mut stone = stone(velocity, true);
            stone.collider.set_friction(0.0);
            stone.body.set_ccd(true);
            match is_body {
                true => _ = world.spawn(stone),
                false => {
                    _ = world.spawn(Shot::new(
                        bullet(velocity).with_bounce(1.0).with_friction(0.0),
                    ))
                }
            }
        });
        scene.run(30);
        assert_eq!(
            counts(&scene),
            [(1, 1), (1, 1), (0, 0), (0, 0)],
            "{is_body}"
        );
        scene.finish();
    }
}

#[test]
fn a_gate_that_comes_the_other_way_does_not_jump_over_a_bullet() {
    let mut scene = Scene::of(range, |world| {
        for index in 0..20u8 {
            let speed = -50.0;
            world.spawn(Gate {
                speed,
                ..gate(10.0 + f32::from(index) * 0.13, 0.0)
            });
        }
        world.spawn(Shot::new(bullet(v(60.0, 0.0))));
    });
    scene.run(30);
    assert_eq!(counts(&scene), [(1, 1); 20]);
}

#[test]
fn a_projectile_counts_as_its_collider_even_in_the_tick_of_its_end() {
    let mut scene = Scene::of(range, |world| {
        for (x, mask) in [(2.0, 2), (3.0, 1), (51.0, 2), (51.5, 1), (53.0, 2)] {
            let mut gate = gate(x, 0.0);
            gate.collider.set_collision_mask(mask);
            world.spawn(gate);
        }
        world.spawn(Block::new(v(52.0, 0.0), 0.1, 1.0));
        world.spawn(slug(v(300.0, 0.0)));
    });
    scene.run(5);
    let id = scene.id::<Slug>();
    assert_eq!(scene.get::<Slug>().triggers, (1, 1));
    scene.run(20);
    assert_eq!(counts(&scene), [(1, 1), (0, 0), (1, 1), (0, 0), (0, 0)]);
    let server = scene.0.server();
    let gate = server.current::<Gate>(server.ids::<Gate>()[2]).unwrap();
    assert_eq!(gate.enters, [(id, 7)]);
    scene.finish();
}

#[test]
fn what_is_slow_or_comes_to_rest_inside_enters_once_under_each_policy() {
    use PredictionPolicy::{FullPrediction, ServerRelay, SoftCorrection};
    for policy in [FullPrediction, ServerRelay, SoftCorrection] {
        let mut scene = Scene::of(range, move |world| {
            let mut zone = gate(2.0, 0.0);
            zone.collider = PredictedCollider::cuboid(half(1.0, 1.0)).sensor();
            world.spawn(zone);
            world.spawn(Block::new(v(2.5, 0.0), 0.1, 0.1));
            world.spawn(Shot::new(bullet(v(3.0, 0.0)))).policy(policy);
            let mut stone = stone(v(2.0, 0.0), true);
            stone.body = stone.body.at(v(0.0, 0.5)).with_linear_damping(1.0);
            world.spawn(stone).policy(policy);
        });
        let client = scene.0.connect().unwrap();
        scene.run(400);
        assert_eq!(counts(&scene), [(2, 0)], "{policy:?}");
        let client = scene.0.client(client);
        let gate = client.current::<Gate>(scene.id::<Gate>()).unwrap();
        assert_eq!((gate.enters.len(), gate.exits), (2, 0), "{policy:?}");
    }
}
