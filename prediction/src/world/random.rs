//! Random numbers that every peer and every replay draws alike.

use std::ops::{Bound, RangeBounds};

/// SplitMix64's finaliser. Games depend on these exact numbers, so it must never change.
pub(crate) fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

pub(crate) fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let absorb = |state: u64, word| mix(state.wrapping_add(GAMMA) ^ word);
    words.into_iter().fold(0, absorb)
}

/// A stream of random numbers, from [`Sim::random`](crate::SimWorld::random).
///
/// The algorithm is SplitMix64, and is the same in every release. A player who knows the game's
/// seed can foresee the numbers of predicted hooks.
#[doc(alias = "PredictedRandom")]
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// A stream of its own, for use outside the simulation, as in a test or a bot.
    #[must_use]
    pub fn from_seed(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        mix(self.0)
    }

    /// A number from 0 up to but not including 1.
    pub fn f32(&mut self) -> f32 {
        (self.u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.f32() < probability
    }

    /// An integer or float within the range. An empty range gives its start.
    pub fn range<T: Uniform>(&mut self, range: impl RangeBounds<T>) -> T {
        T::draw(
            self,
            range.start_bound().cloned(),
            range.end_bound().cloned(),
        )
    }
}

/// A number that [`Random::range`] can draw.
pub trait Uniform: Copy {
    fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self;
}

macro_rules! uniform_integers {
    ($($int:ty)*) => {$(
        impl Uniform for $int {
            fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self {
                let wide = |bound, step, otherwise: Self| match bound {
                    Bound::Included(value) => value as i128,
                    Bound::Excluded(value) => value as i128 + step,
                    Bound::Unbounded => otherwise as i128,
                };
                let (least, most) = (wide(start, 1, Self::MIN), wide(end, -1, Self::MAX));
                let count = (most - least + 1).max(1) as u128;
                (least + ((u128::from(random.u64()) * count) >> 64) as i128) as Self
            }
        }
    )*};
}
uniform_integers!(u8 u16 u32 u64 usize i8 i16 i32 i64);

macro_rules! uniform_floats {
    ($($float:ty)*) => {$(
        impl Uniform for $float {
            fn draw(random: &mut Random, start: Bound<Self>, end: Bound<Self>) -> Self {
                let value = |bound, otherwise| match bound {
                    Bound::Included(value) | Bound::Excluded(value) => value,
                    Bound::Unbounded => otherwise,
                };
                let (least, most): (Self, Self) = (value(start, Self::MIN), value(end, Self::MAX));
                let digits = Self::MANTISSA_DIGITS;
                let t = (random.u64() >> (64 - digits)) as Self / (1u64 << digits) as Self;
                // Rounding can reach either end.
                let top = if matches!(end, Bound::Excluded(_)) { most.next_down() } else { most };
                (least * (1.0 - t) + most * t).min(top).max(least)
            }
        }
    )*};
}
uniform_floats!(f32 f64);
