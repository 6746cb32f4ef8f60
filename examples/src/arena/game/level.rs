//! The floor, the walls and the crates.

use prediction::Pose;
use prediction::math::{Vec2, Vec3, Vec3Swizzles};
use prediction::prelude::*;
use prediction_physics::prelude::*;

/// Metres from the centre to each wall.
pub const HALF_WIDTH: f32 = 12.0;

/// The walls carry a lid, so that no blast throws anything out.
const WALL_HEIGHT: f32 = 10.0;
const DROP_HEIGHT: f32 = 2.0;
const CRATE_MASS: f32 = 4.0;
/// Where the rows and the columns of crates stand.
const CRATE_LINES: [f32; 4] = [-4.5, -1.5, 1.5, 4.5];

/// The signal that pushes a ball or a crate.
pub struct Knockback {
    /// In N·s.
    pub impulse: Vec3,
}

impl Signal for Knockback {}

/// The floor, a wall or the lid. A collider with a transform and no body never moves.
#[predicted]
pub struct Block {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Block {}

impl Block {
    fn new(centre: Vec3, half_extents: Vec3) -> Self {
        Self {
            transform: PredictedTransform::at(centre),
            collider: PredictedCollider::cuboid(half_extents),
        }
    }
}

/// Cover that can be pushed or shot away. Every client predicts it, so it yields at once.
#[predicted]
pub struct Crate {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
}

#[identity]
impl PredictedIdentity for Crate {
    #[on]
    fn knocked(&mut self, knockback: &Knockback, _sim: &mut Sim) {
        self.body.add_force(knockback.impulse, ForceMode::Impulse);
    }
}

impl Crate {
    /// Half the length of an edge, in metres.
    pub const HALF_SIZE: f32 = 0.45;

    /// Its centre and rotation.
    pub fn pose(&self) -> Pose {
        self.body.transform().pose()
    }

    fn at(x: f32, z: f32) -> Self {
        Self {
            body: PredictedRigidbody::dynamic()
                .at(Vec3::new(x, Self::HALF_SIZE, z))
                .with_mass(CRATE_MASS)
                .with_accuracy(FloatAccuracy::Medium),
            collider: PredictedCollider::cuboid(Vec3::splat(Self::HALF_SIZE)),
            hittable: ColliderRollback::new(),
        }
    }
}

pub(super) fn build(world: &mut ServerWorld) {
    let outer = HALF_WIDTH + 1.0;
    for y in [-0.5, WALL_HEIGHT + 0.5] {
        world.spawn(Block::new(Vec3::Y * y, Vec3::new(outer, 0.5, outer)));
    }
    let half = Vec3::new(0.5, WALL_HEIGHT / 2.0, outer);
    for side in [-1.0, 1.0] {
        let centre = Vec3::new(side * (HALF_WIDTH + half.x), half.y, 0.0);
        world.spawn(Block::new(centre, half));
        world.spawn(Block::new(centre.zyx(), half.zyx()));
    }
    for x in CRATE_LINES {
        for z in CRATE_LINES {
            world.spawn(Crate::at(x, z));
        }
    }
}

/// A place on one of three rings around the crates. Only the server asks, so sines are safe here.
pub(super) fn start_of(player: PlayerId) -> Vec2 {
    /// Each turn by this lands in one of the widest gaps that the earlier ones left.
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let radius = HALF_WIDTH - 1.5 * (1 + player.number() % 3) as f32;
    Vec2::from_angle(player.number() as f32 * GOLDEN_ANGLE) * radius
}

/// A place above the edge of the floor. The numbers are the same on every peer and in every replay.
pub(super) fn drop_point(sim: &Sim) -> Vec3 {
    let (mut random, edge) = (sim.random(), HALF_WIDTH - 2.0);
    let side = if random.chance(0.5) { edge } else { -edge };
    let point = Vec3::new(side, DROP_HEIGHT, random.range(-edge..edge));
    if random.chance(0.5) {
        point
    } else {
        point.zyx()
    }
}
