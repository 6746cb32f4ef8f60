//! The ground, the ferry and the crates.

use std::ops::Range;

use prediction::math::{Vec2, vec2};
use prediction::prelude::*;
use prediction_physics::prelude::*;

/// Where heroes start.
pub(super) const START: Vec2 = vec2(-2.0, 0.6);
/// Whatever falls below this height goes back to its start.
pub(super) const KILL_HEIGHT: f32 = -8.0;
/// The stretch without ground, which is too wide to jump.
pub const PIT: Range<f32> = 22.0..32.0;
/// The height of the ground on either side of it: too high to jump to without a crate.
const PLATEAU: f32 = 3.0;
const BEDROCK: f32 = -12.0;

/// The bottom left and top right corners of each piece of ground.
const GROUND: [(Vec2, Vec2); 7] = [
    (vec2(-30.0, BEDROCK), vec2(-6.0, 7.0)),
    (vec2(-6.0, BEDROCK), vec2(14.0, 0.0)),
    (vec2(2.0, 1.2), vec2(5.0, 1.7)),
    (vec2(14.0, BEDROCK), vec2(PIT.start, PLATEAU)),
    (vec2(PIT.end, BEDROCK), vec2(48.0, PLATEAU)),
    (vec2(42.0, 4.2), vec2(45.0, 4.7)),
    (vec2(48.0, BEDROCK), vec2(72.0, 10.0)),
];

const CRATES: [Vec2; 4] = [
    vec2(10.0, 0.55),
    vec2(37.0, 3.55),
    vec2(38.2, 3.55),
    vec2(37.6, 4.65),
];

/// Where the coins lie in each round.
pub const COINS: [Vec2; 10] = [
    vec2(0.0, 0.6),
    vec2(3.0, 2.4),
    vec2(4.2, 2.4),
    vec2(16.5, 3.6),
    vec2(19.0, 5.4),
    vec2(26.0, 3.7),
    vec2(28.0, 3.7),
    vec2(34.0, 3.6),
    vec2(43.0, 5.4),
    vec2(44.2, 5.4),
];

/// A collider with a transform and no body never moves.
#[predicted]
pub struct Ground {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider2D,
    half_size: Vec2,
}

#[identity]
impl PredictedIdentity for Ground {}

impl Ground {
    fn between(low: Vec2, high: Vec2) -> Self {
        let half_size = (high - low) / 2.0;
        Self {
            transform: PredictedTransform::at((low + half_size).extend(0.0)),
            collider: PredictedCollider2D::cuboid(half_size),
            half_size,
        }
    }

    /// Its bottom left and top right corners.
    pub fn corners(&self) -> (Vec2, Vec2) {
        let centre = self.transform.position().truncate();
        (centre - self.half_size, centre + self.half_size)
    }
}

/// A platform that crosses the pit. Its position follows from the tick, so it is never
/// mispredicted.
#[predicted]
pub struct Ferry {
    #[module]
    body: PredictedRigidbody2D,
    #[module]
    collider: PredictedCollider2D,
}

#[identity]
impl PredictedIdentity for Ferry {
    fn simulate(&mut self, sim: &mut Sim) {
        // Unlike `set_position`, this carries what stands on it.
        self.body.move_position(Self::position_at(sim.tick()));
    }
}

impl Ferry {
    /// Half its width and height, in metres.
    pub const HALF_SIZE: Vec2 = vec2(1.3, 0.2);

    fn new() -> Self {
        Self {
            body: PredictedRigidbody2D::kinematic().at(Self::position_at(0)),
            collider: PredictedCollider2D::cuboid(Self::HALF_SIZE),
        }
    }

    /// It eases in and out without `cos`, whose last bit differs between platforms.
    fn position_at(tick: u64) -> Vec2 {
        const CROSSING_TICKS: u64 = 180;
        let fraction =
            (tick % (2 * CROSSING_TICKS)).abs_diff(CROSSING_TICKS) as f32 / CROSSING_TICKS as f32;
        let eased = fraction * fraction * (3.0 - 2.0 * fraction);
        let (margin, y) = (Self::HALF_SIZE.x + 0.05, PLATEAU - Self::HALF_SIZE.y);
        vec2(PIT.end - margin, y).lerp(vec2(PIT.start + margin, y), eased)
    }

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.body.position()
    }
}

/// A box to push and to climb.
#[predicted]
pub struct PushableCrate {
    #[module]
    body: PredictedRigidbody2D,
    #[module]
    collider: PredictedCollider2D,
    home: Vec2,
}

#[identity]
impl PredictedIdentity for PushableCrate {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.position().y < KILL_HEIGHT {
            self.body.set_position(self.home + Vec2::Y * 4.0);
            self.body.set_velocity(Vec2::ZERO);
            sim.reset_interpolation();
        }
    }
}

impl PushableCrate {
    /// Half the length of an edge, in metres.
    pub const HALF_SIZE: f32 = 0.55;

    fn at(home: Vec2) -> Self {
        Self {
            body: PredictedRigidbody2D::dynamic().at(home).with_mass(12.0),
            collider: PredictedCollider2D::cuboid(Vec2::splat(Self::HALF_SIZE)),
            home,
        }
    }

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.body.position()
    }

    /// In degrees, anticlockwise.
    pub fn rotation(&self) -> f32 {
        self.body.rotation()
    }
}

pub(super) fn build(world: &mut ServerWorld) {
    for (low, high) in GROUND {
        world.spawn(Ground::between(low, high));
    }
    for home in CRATES {
        world.spawn(PushableCrate::at(home));
    }
    world.spawn(Ferry::new());
}
