//! Shorthands for drawing at random.

use prediction::math::Vec3;
use prediction::{PredictionPolicy, Random};

pub const POLICIES: [PredictionPolicy; 5] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
    PredictionPolicy::PredictedIfOwnedWithSoftFallback,
];

pub trait Draw {
    /// None of an empty list.
    fn any_of<T: Copy>(&mut self, list: &[T]) -> Option<T>;

    fn one_of<T: Copy, const N: usize>(&mut self, list: [T; N]) -> T {
        self.any_of(&list).expect("the list is not empty")
    }

    /// A point above the floor, up to `reach` from the origin along x and z.
    fn point(&mut self, reach: f32) -> Vec3;

    /// Whether something that happens so many times a second does in these seconds.
    fn happens(&mut self, per_second: f64, seconds: f64) -> bool;
}

impl Draw for Random {
    fn any_of<T: Copy>(&mut self, list: &[T]) -> Option<T> {
        (!list.is_empty()).then(|| list[self.range(0..list.len() as u32) as usize])
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::new(
            self.range(-reach..reach),
            self.range(0.0..reach * 0.5),
            self.range(-reach..reach),
        )
    }

    fn happens(&mut self, per_second: f64, seconds: f64) -> bool {
        self.chance((per_second * seconds) as f32)
    }
}
