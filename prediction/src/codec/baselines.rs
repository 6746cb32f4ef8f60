//! Acknowledged values, and the forecast that is extrapolated from them.

use wide::f32x4;

/// Smaller changes are not extrapolated, so that a peer that flushes subnormals forecasts alike.
pub(super) const MIN_EXTRAPOLATED_CHANGE: f32 = 1e-25;

/// Three acknowledged values that the receiver holds, and their spacing in ticks.
#[derive(Debug)]
pub struct Baselines<'a, T> {
    pub newest: &'a T,
    pub middle: &'a T,
    pub oldest: &'a T,
    pub trend: &'a Trend,
}

impl<T> Clone for Baselines<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Baselines<'_, T> {}

impl<'a, T> Baselines<'a, T> {
    /// One baseline, which is its own forecast.
    #[inline]
    pub fn single(value: &'a T) -> Self {
        Self {
            newest: value,
            middle: value,
            oldest: value,
            trend: &Trend::NONE,
        }
    }

    /// Newest first.
    #[inline(always)]
    pub fn all(self) -> [&'a T; 3] {
        [self.newest, self.middle, self.oldest]
    }

    /// The baselines of a part.
    #[inline(always)]
    pub fn map<U>(self, part: impl Fn(&'a T) -> &'a U) -> Baselines<'a, U> {
        Baselines {
            newest: part(self.newest),
            middle: part(self.middle),
            oldest: part(self.oldest),
            trend: self.trend,
        }
    }

    /// The baselines of a part that may be absent. There is a trend only if all three have it.
    #[inline]
    pub fn filter_map<U>(self, part: impl Fn(&'a T) -> Option<&'a U>) -> Option<Baselines<'a, U>> {
        let newest = part(self.newest)?;
        Some(match (part(self.middle), part(self.oldest)) {
            (Some(middle), Some(oldest)) => Baselines {
                newest,
                middle,
                oldest,
                trend: self.trend,
            },
            _ => Baselines::single(newest),
        })
    }
}

/// The spacing of three baselines and the present.
///
/// A scalar follows the line through its two newer baselines only if the line through the two
/// older ones came near the newest. A value that jumps now and then is thus expected to stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trend {
    /// Age over the newer span.
    ahead: Ratio,
    /// The newer span over the older one.
    behind: Ratio,
    /// Under constant acceleration, how a line's next miss compares with the change in its slope.
    pub(super) curve: f32,
    /// The age and the newer span in seconds, or zero if the length of a tick is not known.
    pub(super) seconds: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Ratio {
    /// With 32 bits of fraction.
    fixed: i64,
    double: f64,
    single: f32,
}

impl Ratio {
    const ZERO: Self = Self {
        fixed: 0,
        double: 0.0,
        single: 0.0,
    };

    const fn new(numerator: u32, denominator: u32) -> Self {
        let fixed = (((numerator as u64) << 32) + denominator as u64 / 2) / denominator as u64;
        Self {
            fixed: if fixed > i64::MAX as u64 {
                i64::MAX
            } else {
                fixed as i64
            },
            double: numerator as f64 / denominator as f64,
            single: numerator as f32 / denominator as f32,
        }
    }

    #[inline]
    fn of(self, value: i64) -> i64 {
        ((i128::from(value) * i128::from(self.fixed) + (1 << 31)) >> 32) as i64
    }
}

impl Trend {
    /// Forecasts the newest baseline.
    pub const NONE: Self = Self {
        ahead: Ratio::ZERO,
        behind: Ratio::ZERO,
        curve: 0.0,
        seconds: [0.0; 2],
    };

    /// Takes the ticks from newest to now, from middle to newest, and from oldest to middle.
    #[must_use]
    pub const fn new(age: u32, newer_span: u32, older_span: u32) -> Self {
        if newer_span == 0 || older_span == 0 {
            return Self::NONE;
        }
        let (ahead, newer, older) = (age as f32, newer_span as f32, older_span as f32);
        Self {
            ahead: Ratio::new(age, newer_span),
            behind: Ratio::new(newer_span, older_span),
            curve: ahead * (ahead + newer) / (newer * (newer + older)),
            seconds: [0.0; 2],
        }
    }

    /// The same at a known tick rate, which lets a pose follow its velocity.
    #[must_use]
    pub fn timed([age, newer_span, older_span]: [u32; 3], tick_rate: u32) -> Self {
        Self {
            seconds: [age, newer_span].map(|ticks| f64::from(ticks) / f64::from(tick_rate)),
            ..Self::new(age, newer_span, older_span)
        }
    }

    #[inline(always)]
    pub(crate) fn is_timed(&self) -> bool {
        self.seconds[1] > 0.0
    }

    #[inline(always)]
    pub(super) fn ahead(&self) -> f32 {
        self.ahead.single
    }

    #[inline(always)]
    pub(super) fn behind(&self) -> f32 {
        self.behind.single
    }

    /// The change to expect after the newest baseline, given the changes over the two spans.
    #[inline]
    pub(super) fn change(&self, newer: i64, older: i64) -> i64 {
        if newer == 0 {
            return 0;
        }
        let error = newer.wrapping_sub(self.behind.of(older)).unsigned_abs();
        if error <= newer.unsigned_abs() / 2 {
            self.ahead.of(newer)
        } else {
            0
        }
    }
}

/// Floats follow a line of values, since a line of bit patterns would bend at every power of two.
/// IEEE 754 fixes the result of each operation, so all peers agree. A NaN or an infinity fails the
/// comparison, and the forecast is then the newest baseline.
macro_rules! float_forecast {
    ($float:ty, $ratio:ident) => {
        impl Baselines<'_, $float> {
            #[inline(always)]
            pub(super) fn extrapolated(self) -> $float {
                let (newest, middle) = (*self.newest, *self.middle);
                if newest.to_bits() == middle.to_bits() {
                    return newest;
                }
                let newer = newest - middle;
                let error = newer - (middle - self.oldest) * self.trend.behind.$ratio;
                let is_linear =
                    error.abs() * 2.0 + <$float>::from(MIN_EXTRAPOLATED_CHANGE) < newer.abs();
                if is_linear {
                    newest + newer * self.trend.ahead.$ratio
                } else {
                    newest
                }
            }
        }
    };
}

float_forecast!(f32, single);
float_forecast!(f64, double);

impl<T> Baselines<'_, T> {
    /// `extrapolated` for up to four `f32` at once, without a branch.
    #[inline(always)]
    pub(super) fn extrapolated_lanes(self, lanes: impl Fn(&T) -> f32x4) -> f32x4 {
        let (newest, middle) = (lanes(self.newest), lanes(self.middle));
        let newer = newest - middle;
        let error = newer - (middle - lanes(self.oldest)) * self.trend.behind.single;
        let is_linear = (error.abs() * 2.0 + MIN_EXTRAPOLATED_CHANGE).simd_lt(newer.abs());
        is_linear.select(newest + newer * self.trend.ahead.single, newest)
    }
}
