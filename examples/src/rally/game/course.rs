//! What stands on the terrain: checkpoints, walls, trees, a gate and bales of hay.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::{Pose, Random};
use prediction_physics::prelude::*;

use super::track::{CHECKPOINTS, ROAD_HALF_WIDTH, TRACK, Track};

const TREES: usize = 70;
/// The samples between which the road is walled in, and where its gate is.
const YARD: std::ops::Range<usize> = 108..128;
const GATE: usize = 120;

/// What a fixture looks like.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub enum FixtureKind {
    /// The height field.
    Terrain,
    /// A sensor, whose tag is its number.
    Checkpoint,
    /// A piece of wall, or a gatepost.
    Wall,
    /// Only its trunk is solid.
    Tree,
}

/// Something that never moves.
#[predicted]
pub struct Fixture {
    /// Where it is.
    #[module]
    pub transform: PredictedTransform,
    /// Its shape.
    #[module]
    pub collider: PredictedCollider,
    /// For drawing.
    pub kind: FixtureKind,
}

#[identity]
impl PredictedIdentity for Fixture {}

/// Half of a gate that cars push open, and that swings shut behind them.
#[predicted]
pub struct GateLeaf {
    /// Where it is.
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hinge: PredictedJoint,
}

#[identity]
impl PredictedIdentity for GateLeaf {}

impl GateLeaf {
    /// Half of its size.
    pub const HALF: Vec3 = Vec3::new(3.3, 0.55, 0.12);
}

/// A loose prop.
#[predicted]
pub struct Bale {
    /// Where it is.
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Bale {}

impl Bale {
    /// Half of its size.
    pub const HALF: Vec3 = Vec3::new(0.7, 0.45, 0.45);
}

fn raised(pose: Pose, metres: f32) -> Pose {
    Pose::new(pose.position + Vec3::Y * metres, pose.rotation)
}

fn loose_body(pose: Pose, mass: f32) -> PredictedRigidbody {
    let body = PredictedRigidbody::dynamic()
        .at(pose.position)
        .with_rotation(pose.rotation);
    body.with_mass(mass)
        .with_linear_damping(0.5)
        .with_angular_damping(1.0)
        .with_accuracy(FloatAccuracy::Medium)
}

pub(super) fn build(world: &ServerWorld) {
    let fix = |kind, pose: Pose, collider| {
        let transform = PredictedTransform::at(pose.position).with_rotation(pose.rotation);
        world
            .spawn(Fixture {
                transform,
                collider,
                kind,
            })
            .id()
    };
    fix(
        FixtureKind::Terrain,
        Pose::new(Vec3::ZERO, Quat::IDENTITY),
        PredictedCollider::asset("terrain"),
    );

    // A car covers half a metre in a tick, but its sweep finds these all the same.
    for number in 0..CHECKPOINTS {
        let sheet = PredictedCollider::cuboid(Vec3::new(18.0, 8.0, 0.005))
            .sensor()
            .with_tag(number as u32);
        fix(
            FixtureKind::Checkpoint,
            raised(TRACK.pose(Track::checkpoint(number), 0.0), 4.0),
            sheet,
        );
    }
    for side in [-1.0, 1.0] {
        let wall = |half| PredictedCollider::cuboid(half).with_friction(0.0);
        for sample in YARD.step_by(2) {
            let pose = raised(TRACK.pose(sample, side * (ROAD_HALF_WIDTH + 1.0)), 1.5);
            fix(FixtureKind::Wall, pose, wall(Vec3::new(0.4, 2.2, 2.8)));
        }
        let pose = raised(TRACK.pose(GATE, side * (ROAD_HALF_WIDTH + 0.2)), 0.95);
        let post = fix(FixtureKind::Wall, pose, wall(Vec3::new(0.3, 1.6, 0.3)));
        let anchor = Vec3::X * side * (GateLeaf::HALF.x + 0.5);
        let hinge = PredictedJoint::hinge(post, anchor, Vec3::ZERO, Vec3::Y)
            .with_limits(-1.4, 1.4)
            .with_servo(0.0, 0.6, 600.0);
        let body = loose_body(
            Pose::new(pose.transform_point(-anchor), pose.rotation),
            40.0,
        );
        world.spawn(GateLeaf {
            body,
            collider: wall(GateLeaf::HALF),
            hinge,
        });
    }

    let mut random = Random::from_seed(1);
    let places = std::iter::repeat_with(|| {
        Vec3::new(
            random.range(-100.0..100.0),
            0.0,
            random.range(-100.0..100.0),
        )
    });
    for place in places.filter(|it| TRACK.nearest(*it).1 > 16.0).take(TREES) {
        fix(
            FixtureKind::Tree,
            Pose::new(TRACK.ground(place), Quat::IDENTITY),
            PredictedCollider::capsule(3.0, 0.35),
        );
    }
    stack_bales(world);
}

/// Takes away any that lie about.
pub(super) fn stack_bales(world: &ServerWorld) {
    world
        .ids::<Bale>()
        .into_iter()
        .for_each(|id| world.despawn(id));
    for (sample, right) in [(18, 5.0), (88, 5.0), (172, -5.0), (202, -5.0)] {
        for (across, up) in [(-0.75, 0.5), (0.75, 0.5), (0.0, 1.45)] {
            let body = loose_body(raised(TRACK.pose(sample, right + across), up), 20.0);
            world.spawn(Bale {
                body,
                collider: PredictedCollider::cuboid(Bale::HALF),
            });
        }
    }
}
