//! A game of walkers, shots and scenery, which is always played under rollback.

use std::time::Duration;

use prediction::Replay;
use prediction::math::{Quat, Vec3};
pub use prediction::prelude::*;
use prediction::testing::{Link, SyncTest, TestNet};
use prediction_tests::support::{logs, modes};

pub use super::dim::*;

/// The height of a walker's centre over level ground: half a height, a radius and the skin.
pub const STANDING: f32 = 0.921;
pub const GRAVITY: f32 = 10.0;

#[derive(Input, Default)]
pub struct Stick {
    pub walk: Vector,
    #[predicted(edge)]
    pub jump: bool,
}

#[predicted]
pub struct Walker {
    #[module]
    pub character: PredictedCharacter,
    pub walk: Vector,
    pub rise: f32,
    pub moves_late: bool,
    pub last_hit: Option<IdentityId>,
    pub airborne_ticks: u32,
    pub triggers: (u32, u32),
}

impl Walker {
    /// Standing at height zero.
    pub fn new(x: f32, speed: f32) -> Self {
        Self {
            character: PredictedCharacter::new(PredictedCollider::capsule(0.5, 0.4))
                .at(v(x, STANDING)),
            walk: v(speed, 0.0),
            rise: 0.0,
            moves_late: false,
            last_hit: None,
            airborne_ticks: 0,
            triggers: (0, 0),
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn advance(&mut self, stick: &Stick, sim: &mut Sim) {
        if self.character.is_grounded() && self.rise <= 0.0 {
            self.rise = if stick.jump { 4.0 } else { 0.0 };
        }
        self.rise -= GRAVITY * sim.delta();
        let velocity = self.walk + stick.walk + Vector::Y * self.rise;
        let moved = self.character.move_by(velocity * sim.delta(), sim);
        self.last_hit = moved.hits().last().map(|it| it.identity).or(self.last_hit);
        self.airborne_ticks += u32::from(!moved.is_grounded());
    }
}

#[identity]
impl PredictedIdentity for Walker {
    type Input = Stick;

    fn simulate(&mut self, stick: &Stick, sim: &mut Sim) {
        if !self.moves_late {
            self.advance(stick, sim);
        }
    }

    fn late_simulate(&mut self, sim: &mut Sim) {
        if self.moves_late {
            self.advance(&Stick::default(), sim);
        }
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

/// Static geometry, which may be moved.
#[predicted]
pub struct Block {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: PredictedCollider,
    pub velocity: Vector,
    pub spin: Vec3,
    pub moves_after_the_step: bool,
}

impl Block {
    pub fn of(centre: Vector, collider: PredictedCollider) -> Self {
        Self {
            transform: PredictedTransform::at(lift(centre)),
            collider,
            velocity: Vector::ZERO,
            spin: Vec3::ZERO,
            moves_after_the_step: false,
        }
    }

    pub fn new(centre: Vector, half_x: f32, half_y: f32) -> Self {
        Self::of(centre, PredictedCollider::cuboid(half(half_x, half_y)))
    }

    pub fn floor() -> Self {
        Self::new(v(0.0, -0.5), 50.0, 0.5)
    }

    /// Its top goes through `(x, 0)`, and rises to the right.
    pub fn slope(x: f32, degrees: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let mut slope = Self::new(v(x + sin * 0.5, -cos * 0.5), 20.0, 0.5);
        slope
            .transform
            .set_rotation(Quat::from_rotation_z(degrees.to_radians()));
        slope
    }

    pub fn asset(key: &str) -> Self {
        Self::of(Vector::ZERO, PredictedCollider::asset(key))
    }

    fn advance(&mut self, sim: &Sim) {
        let pose = self.transform.pose();
        self.transform
            .set_position(pose.position + lift(self.velocity) * sim.delta());
        self.transform
            .set_rotation(Quat::from_scaled_axis(self.spin * sim.delta()) * pose.rotation);
    }
}

#[identity]
impl PredictedIdentity for Block {
    fn simulate(&mut self, sim: &mut Sim) {
        if !self.moves_after_the_step {
            self.advance(sim);
        }
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        if self.moves_after_the_step {
            self.advance(sim);
        }
    }
}

/// A dynamic body, or a kinematic one that keeps to a velocity.
#[predicted]
pub struct Body {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    pub velocity: Vector,
}

impl Body {
    pub fn kinematic(centre: Vector, half: Vector, velocity: Vector) -> Self {
        Self {
            body: PredictedRigidbody::kinematic().at(centre),
            collider: PredictedCollider::cuboid(half),
            velocity,
        }
    }

    pub fn dynamic(body: PredictedRigidbody, half: Vector) -> Self {
        Self {
            body,
            collider: PredictedCollider::cuboid(half),
            velocity: Vector::ZERO,
        }
    }
}

#[identity]
impl PredictedIdentity for Body {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.body.is_kinematic() {
            self.body
                .move_position(self.body.position() + self.velocity * sim.delta());
        }
    }
}

#[derive(Predicted, Clone, Copy, Debug)]
pub struct Hit {
    pub other: IdentityId,
    pub tag: u32,
    pub point: Vector,
    pub normal: Vector,
    pub relative_velocity: Vector,
}

#[predicted]
pub struct Shot {
    #[module]
    pub projectile: PredictedProjectile,
    pub hits: Vec<Hit>,
}

impl Shot {
    pub fn new(projectile: PredictedProjectile) -> Self {
        Self {
            projectile,
            hits: Vec::new(),
        }
    }
}

#[identity]
impl PredictedIdentity for Shot {
    #[on]
    fn hit(&mut self, hit: &ProjectileHit, _: &mut Sim) {
        self.hits.push(Hit {
            other: hit.other,
            tag: hit.other_tag,
            point: hit.point,
            normal: hit.normal,
            relative_velocity: hit.relative_velocity,
        });
    }
}

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Leap {
    Early,
    Late,
    AfterTheStep,
}

/// Teleports a block once its wait is over. Its hooks run after a walker's.
#[predicted]
pub struct Teleporter {
    pub ground: IdentityId,
    pub when: Leap,
    pub wait: i32,
}

impl Teleporter {
    fn act(&self, now: Leap, sim: &mut Sim) {
        if (self.wait, self.when) == (0, now) {
            let block = sim.get_mut::<Block>(self.ground).unwrap();
            block.transform.set_position(lift(v(40.0, -0.5)));
            sim.reset_interpolation_of(self.ground);
        }
    }
}

#[identity]
impl PredictedIdentity for Teleporter {
    fn simulate(&mut self, sim: &mut Sim) {
        self.wait -= 1;
        self.act(Leap::Early, sim);
    }

    fn late_simulate(&mut self, sim: &mut Sim) {
        self.act(Leap::Late, sim);
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        self.act(Leap::AfterTheStep, sim);
    }
}

pub fn game() -> Game {
    let yard = [
        v(-3.0, 5.0),
        v(-3.0, 0.0),
        v(1.0, 0.0),
        v(1.0, 0.2),
        v(3.0, 0.2),
        v(3.0, 5.0),
    ];
    let physics = Physics::default()
        .gravity(v(0.0, -GRAVITY))
        .asset("yard", sheet(&yard))
        .asset(
            "hills",
            terrain(&[2.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0, 0.5, 3.0]),
        );
    game_with(physics)
}

pub fn game_with(physics: Physics) -> Game {
    logs::listen();
    modes::game("characters")
        .plugin(physics)
        .identity::<Block>()
        .identity::<Walker>()
        .identity::<Body>()
        .identity::<Shot>()
        .identity::<Teleporter>()
}

pub fn link() -> Link {
    Link::default().rtt(Duration::from_millis(100))
}

/// A server, and a client on a lossy link that replays after every frame.
pub struct Scene(pub TestNet);

impl Scene {
    /// Also puts the scene through a `SyncTest`.
    pub fn new(build: impl Fn(&mut ServerWorld) + Copy + Send + Sync + 'static) -> Self {
        Self::of(game, build)
    }

    pub fn of(
        game: impl Fn() -> Game + Copy + Send + Sync + 'static,
        build: impl Fn(&mut ServerWorld) + Copy + Send + Sync + 'static,
    ) -> Self {
        SyncTest::new(move || game().on_start(build))
            .rollback_depth(3)
            .run_ticks(90)
            .unwrap();
        let mut net = TestNet::new(
            move || game().replay(Replay::Always),
            link().loss(0.05).seed(3),
        )
        .unwrap();
        net.connect().unwrap();
        let mut scene = Self(net);
        scene.edit(build);
        // What is spawned first simulates in the tick after.
        scene.run(1);
        scene
    }

    pub fn run(&mut self, ticks: u64) {
        self.0.run_ticks(ticks).unwrap();
    }

    pub fn edit<R>(&mut self, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
        self.0.server_mut().with_world(action).unwrap()
    }

    /// The id of the only identity of a type.
    pub fn id<T: PredictedIdentity>(&self) -> IdentityId {
        let ids = self.0.server().ids::<T>();
        assert_eq!(ids.len(), 1);
        ids[0]
    }

    pub fn get<T: PredictedIdentity>(&self) -> &T {
        self.0.server().current(self.id::<T>()).unwrap()
    }

    pub fn walker(&self) -> &PredictedCharacter {
        &self.get::<Walker>().character
    }

    pub fn shot(&self) -> &PredictedProjectile {
        &self.get::<Shot>().projectile
    }

    #[track_caller]
    pub fn finish(mut self) {
        // The client must have received the last edit.
        self.run(20);
        self.0.assert_converged();
    }
}

#[track_caller]
pub fn assert_near(found: Vector, expected: Vector, within: f32) {
    assert!(
        found.distance(expected) <= within,
        "{found} is not within {within} of {expected}"
    );
}
