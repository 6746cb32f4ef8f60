//! The road and the hills. Every peer works them out for itself, and a server refuses a client whose
//! terrain differs by a bit. So this uses glam's sine, and never the platform's.

use std::sync::LazyLock;

use prediction::Pose;
use prediction::math::{Quat, Vec2, Vec3, Vec3Swizzles};
use prediction_physics::prelude::*;

/// The road curves through these. The first is on the starting line.
#[rustfmt::skip]
const BENDS: [[f32; 3]; 14] = [
    [0.0, 0.0, 72.0],    [38.0, 0.5, 70.0],   [70.0, 2.5, 52.0],   [78.0, 5.0, 18.0],   [62.0, 7.0, -12.0],
    [64.0, 5.0, -48.0],  [36.0, 3.0, -72.0],  [0.0, 1.0, -60.0],   [-36.0, 1.0, -68.0], [-70.0, 4.0, -52.0],
    [-74.0, 6.0, -16.0], [-62.0, 2.5, 16.0],  [-68.0, 0.5, 52.0],  [-38.0, 0.0, 72.0],
];
const SAMPLES_PER_BEND: usize = 16;
/// Points along the middle of the road, about 2.3 m apart.
pub const SAMPLES: usize = BENDS.len() * SAMPLES_PER_BEND;
/// In a lap, evenly spread. The first is the starting line.
pub const CHECKPOINTS: usize = 7;
/// In metres.
pub const ROAD_HALF_WIDTH: f32 = 7.0;
/// Heights along each side of the terrain.
pub const GRID: usize = 121;
const WIDTH: f32 = 240.0;

/// It never changes, so hooks may read it.
pub static TRACK: LazyLock<Track> = LazyLock::new(Track::build);

/// The course's shape.
pub struct Track {
    road: Vec<Vec3>,
    heights: Vec<f32>,
}

impl Track {
    fn build() -> Self {
        let road = Vec::from_iter((0..SAMPLES).map(|sample| {
            // A Catmull-Rom spline.
            let bend = |n| {
                Vec3::from(BENDS[(sample / SAMPLES_PER_BEND + BENDS.len() + n - 1) % BENDS.len()])
            };
            let ([a, b, c, d], t) = (
                [0, 1, 2, 3].map(bend),
                (sample % SAMPLES_PER_BEND) as f32 / SAMPLES_PER_BEND as f32,
            );
            b + 0.5
                * t
                * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        }));
        let heights = (0..GRID * GRID)
            .map(|n| height_at(&road, Self::grid_point(n % GRID, n / GRID)))
            .collect();
        Self { road, heights }
    }

    fn grid_point(column: usize, row: usize) -> Vec2 {
        (Vec2::new(column as f32, row as f32) / (GRID - 1) as f32 - 0.5) * WIDTH
    }

    pub(super) fn collider(&self) -> ColliderAsset {
        ColliderAsset::height_field(&self.heights, GRID, Vec3::new(WIDTH, 1.0, WIDTH))
    }

    /// A corner of the terrain's cells.
    pub fn vertex(&self, column: usize, row: usize) -> Vec3 {
        Self::grid_point(column, row)
            .extend(self.heights[row * GRID + column])
            .xzy()
    }

    /// The point of the ground that is under or over this one.
    pub fn ground(&self, at: Vec3) -> Vec3 {
        at.with_y(height_at(&self.road, at.xz()))
    }

    /// On the ground at a sample of any lap, so many metres to the right, level, and facing along the road.
    pub fn pose(&self, sample: usize, right: f32) -> Pose {
        let rotation =
            Quat::from_rotation_arc(Vec3::NEG_Z, self.direction(sample).extend(0.0).xzy());
        Pose::new(
            self.ground(self.point(sample) + rotation * Vec3::X * right),
            rotation,
        )
    }

    /// The middle of the road at a sample of any lap.
    pub fn point(&self, sample: usize) -> Vec3 {
        self.road[sample % SAMPLES]
    }

    /// The way that the road goes there, along x and z.
    pub fn direction(&self, sample: usize) -> Vec2 {
        (self.point(sample + 1) - self.point(sample + SAMPLES - 1))
            .xz()
            .normalize()
    }

    /// The sample that is nearest to a place, and how far that is on the map.
    pub fn nearest(&self, at: Vec3) -> (usize, f32) {
        let distances = self
            .road
            .iter()
            .map(|it| it.xz().distance(at.xz()))
            .enumerate();
        distances
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default()
    }

    /// The sample of a checkpoint, counted over all laps.
    pub fn checkpoint(number: usize) -> usize {
        number % CHECKPOINTS * (SAMPLES / CHECKPOINTS)
    }
}

/// The road lies in a valley, and a ridge around the map keeps cars in.
fn height_at(road: &[Vec3], at: Vec2) -> f32 {
    let (mut sum, mut weights, mut nearest) = (0.0, 0.0, f32::MAX);
    for point in road {
        let squared = point.xz().distance_squared(at);
        let falloff = 100.0 / (squared + 60.0);
        let weight = falloff * falloff * falloff * falloff;
        (sum, weights, nearest) = (
            sum + weight * point.y,
            weights + weight,
            nearest.min(squared),
        );
    }
    let wave = |across: Vec2| Vec2::from_angle(across.dot(at)).y;
    let hills = 5.0
        + 3.0 * wave(Vec2::new(0.05, 0.03)) * wave(Vec2::new(-0.02, 0.07))
        + 0.6 * wave(Vec2::new(0.17, -0.13));
    let ridge = (at.abs().max_element() - 92.0).max(0.0);
    let off_road = ((nearest.sqrt() - ROAD_HALF_WIDTH - 2.0) / 22.0).clamp(0.0, 1.0);
    sum / weights
        + off_road * off_road * (3.0 - 2.0 * off_road) * hills
        + 0.004 * hills * ridge * ridge
}
