//! Forecasts a rounded pose from its velocities, which are sent before it.
//!
//! Over a span, a body is taken to move and turn at the mean of its velocities at either end.

use std::array::from_fn;

use glam::{Quat, Vec3};

use super::float::history;
use super::options::{Grid, Rounding};
use super::outlook::{Outlook, pooled};
use super::residuals::{Expected, Forecaster};
use super::smallest_three::{RotationOutlook, SmallestThree};
use super::{Baselines, BitReader, BitWriter, DecodeError, Options, Trend};

/// The share of an unforeseen change in velocity that shows in the pose, since it came unevenly.
const UNEVENNESS: f64 = 0.05;
/// The share of the last miss that comes again, as when the centre of mass is off the origin.
const PERSISTENCE: f64 = 0.6;
/// The series for a turn hold up to this, in radians.
const MAX_TURN: f64 = 4.0;

/// A linear or angular velocity as the receiver has it.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    now: [f64; 3],
    newest: [f64; 3],
    middle: [f64; 3],
}

impl Motion {
    /// From the velocity now and in the two newer baselines. None unless it is sent on a grid.
    #[inline(always)]
    pub fn new(velocities: [Vec3; 3], o: &Options) -> Option<Self> {
        let grid = grid_of(o)?;
        let round = |part: f32| grid.value(grid.index(part.into()));
        let [now, newest, middle] = velocities.map(|it| it.to_array().map(round));
        Some(Self {
            now,
            newest,
            middle,
        })
    }

    #[inline(always)]
    fn travelled(&self, axis: usize, trend: &Trend) -> f64 {
        (self.now[axis] + self.newest[axis]) * (0.5 * trend.seconds[0])
    }

    /// By how much that is likely to be off.
    #[inline(always)]
    fn miss(&self, axis: usize, trend: &Trend) -> f64 {
        let change = self.now[axis] - self.newest[axis];
        let foreseen = (self.newest[axis] - self.middle[axis]) * f64::from(trend.ahead());
        ((change - foreseen).abs() + 0.25 * change.abs()) * (UNEVENNESS * trend.seconds[0])
    }
}

#[inline(always)]
fn grid_of(o: &Options) -> Option<Grid> {
    match o.rounding {
        Rounding::Grid(grid) => Some(grid),
        Rounding::Exact | Rounding::Half => None,
    }
}

/// The forecast of a position and a rotation. Where the velocities did not explain the baselines,
/// as for a body that is carried, it is that of any other vector and rotation.
pub(crate) struct PoseOutlook<'a> {
    options: &'a Options,
    position: Outlook<3>,
    grid: SmallestThree,
    newest_rotation: [f32; 4],
    rotation: RotationOutlook,
}

impl<'a> PoseOutlook<'a> {
    /// The baselines must be timed. None if they are not on a grid.
    #[inline(always)]
    pub fn new(
        (positions, rotations): (Baselines<'_, Vec3>, Baselines<'_, Quat>),
        [linear, angular]: [Motion; 2],
        [options, rotation_options]: &'a [Options; 2],
    ) -> Option<Self> {
        let trend = positions.trend;
        let keys = history(positions.all().map(Vec3::to_array), options)?;
        let grid = SmallestThree::of(rotation_options)?;
        let [newest, middle, oldest] = &rotations.all().map(|it| it.to_array());
        let rotations = Baselines {
            newest,
            middle,
            oldest,
            trend,
        };
        let turned =
            turn(&angular, trend).and_then(|(turn, miss)| grid.turned(rotations, turn, miss));
        Some(Self {
            options,
            position: moved(keys, &linear, grid_of(options)?, trend)
                .unwrap_or_else(|| Outlook::of(keys, trend)),
            grid,
            newest_rotation: *newest,
            rotation: turned.unwrap_or_else(|| grid.outlook(rotations)),
        })
    }

    #[inline(always)]
    pub fn encode_position(&self, position: Vec3, w: &mut BitWriter) -> bool {
        self.position.encode(position.to_array(), self.options, w)
    }

    #[inline(always)]
    pub fn encode_rotation(&self, rotation: Quat, w: &mut BitWriter) -> bool {
        self.grid
            .encode(rotation.to_array(), self.newest_rotation, self.rotation, w)
    }

    #[inline(always)]
    pub fn decode_position(&self, r: &mut BitReader<'_>) -> Result<Vec3, DecodeError> {
        self.position.decode(self.options, r).map(Vec3::from_array)
    }

    #[inline(always)]
    pub fn decode_rotation(&self, r: &mut BitReader<'_>) -> Result<Quat, DecodeError> {
        self.grid.decode(self.rotation, r).map(Quat::from_array)
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::from_array(self.position.forecast(self.options))
    }

    #[inline(always)]
    pub fn rotation(&self) -> Quat {
        Quat::from_array(self.grid.forecast(self.newest_rotation, self.rotation))
    }
}

#[inline(always)]
fn moved(
    [newest, middle, oldest]: [[i64; 3]; 3],
    motion: &Motion,
    grid: Grid,
    trend: &Trend,
) -> Option<Outlook<3>> {
    let newer: [f64; 3] = from_fn(|i| (newest[i] - middle[i]) as f64);
    let per_speed = 0.5 * trend.seconds[1] * grid.per_unit;
    let missed: [f64; 3] =
        from_fn(|i| newer[i] - (motion.newest[i] + motion.middle[i]) * per_speed);
    let bent =
        |i: usize| (newer[i] - (middle[i] - oldest[i]) as f64 * f64::from(trend.behind())).abs();
    let allowed = (0..3).map(|i| bent(i).min(newer[i].abs()) + newer[i].abs() / 8.0 + 1.0);
    if newest == middle || missed.iter().map(|it| it.abs()).sum::<f64>() > allowed.sum() {
        return None;
    }
    let misses = pooled::<3>(from_fn(|i| {
        (0.35 * missed[i].abs() * f64::from(trend.ahead()) + motion.miss(i, trend) * grid.per_unit)
            as f32
    }));
    let per_missed_step = PERSISTENCE * f64::from(trend.ahead()) * grid.step;
    Some(Outlook {
        keys: from_fn(|i| {
            newest[i]
                .wrapping_add(grid.index(motion.travelled(i, trend) + missed[i] * per_missed_step))
        }),
        expected: from_fn(|i| {
            let is_still =
                newest[i] == middle[i] && motion.now[i] == 0.0 && motion.newest[i] == 0.0;
            Expected::of_size(
                Forecaster::Velocity,
                false,
                (!is_still).then_some(misses[i]),
            )
        }),
    })
}

/// The turn since the newest baseline, and its likely miss. `sin` and `cos` differ between platforms.
#[inline(always)]
fn turn(motion: &Motion, trend: &Trend) -> Option<([f64; 4], f64)> {
    let [x, y, z]: [f64; 3] = from_fn(|i| 0.5 * motion.travelled(i, trend));
    let squared = x * x + y * y + z * z;
    if squared == 0.0 || 4.0 * squared > MAX_TURN * MAX_TURN {
        return None;
    }
    let series = |factors: [f64; 4]| {
        factors
            .iter()
            .rfold(1.0, |sum, it| 1.0 - squared * it * sum)
    };
    let sine = series([1.0 / 6.0, 1.0 / 20.0, 1.0 / 42.0, 1.0 / 72.0]);
    let cosine = series([1.0 / 2.0, 1.0 / 12.0, 1.0 / 30.0, 1.0 / 56.0]);
    let miss = (0..3).map(|i| motion.miss(i, trend)).sum::<f64>() / 3.0;
    Some(([x * sine, y * sine, z * sine, cosine], miss))
}
