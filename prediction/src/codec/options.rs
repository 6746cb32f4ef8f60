//! Field options.

use std::f64::consts::SQRT_2;
use std::fmt::Write;

use super::layout::Precision;
use super::limits::DEFAULT_MAX_LEN;

/// How a field is sent and blended. Usually a constant, which inlining folds away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub(super) rounding: Rounding,
    pub(super) float_range: Option<(f64, f64)>,
    pub(super) integer_range: Option<(i128, i128)>,
    pub(super) angle: bool,
    pub(super) snap: bool,
    edge: bool,
    max_len: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rounding {
    Exact,
    Grid(Grid),
    Half,
}

/// The multiples of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub step: f64,
    pub per_unit: f64,
}

impl Grid {
    pub const fn new(step: f64) -> Self {
        Self {
            step,
            per_unit: 1.0 / step,
        }
    }

    /// The nearest multiple. `f64::round` would be a library call on baseline x86-64.
    #[inline]
    pub fn index(self, value: f64) -> i64 {
        let steps = value * self.per_unit;
        (steps + 0.5_f64.copysign(steps)) as i64
    }

    #[inline]
    pub fn value(self, index: i64) -> f64 {
        index as f64 * self.step
    }
}

impl Options {
    pub const NONE: Self = Self {
        rounding: Rounding::Exact,
        float_range: None,
        integer_range: None,
        angle: false,
        snap: false,
        edge: false,
        max_len: None,
    };

    /// Whether the grid of this step stays among the normal `f32` values.
    #[must_use]
    pub const fn is_valid_precision(step: f64) -> bool {
        step >= 1e-30 && step <= 1e30
    }

    #[must_use]
    pub const fn is_valid_range(min: f64, max: f64) -> bool {
        min <= max
    }

    /// Sends floats as multiples of `step`, and rotations as their smallest three components.
    /// An invalid step leaves them exact.
    #[inline]
    #[must_use]
    pub const fn precision(mut self, step: f64) -> Self {
        if Self::is_valid_precision(step) {
            self.rounding = Rounding::Grid(Grid::new(step));
        }
        self
    }

    /// The precision at which each of a rotation's smallest three components fits in `bits`.
    #[inline]
    #[must_use]
    pub const fn smallest_three(self, bits: u32) -> Self {
        self.precision(SQRT_2 / (2_u64.saturating_pow(bits) as f64 - 2.0))
    }

    #[inline]
    #[must_use]
    pub const fn half(mut self) -> Self {
        self.rounding = Rounding::Half;
        self
    }

    /// Both ends are included.
    #[inline]
    #[must_use]
    pub const fn range(mut self, min: f64, max: f64) -> Self {
        self.float_range = Some((min, max));
        self.integer_range(min as i128, max as i128)
    }

    /// Refines `range` for integers that an `f64` can't hold.
    #[inline]
    #[must_use]
    pub const fn integer_range(mut self, min: i128, max: i128) -> Self {
        self.integer_range = Some((min, max));
        self
    }

    #[inline]
    #[must_use]
    pub const fn angle(mut self) -> Self {
        self.angle = true;
        self
    }

    #[inline]
    #[must_use]
    pub const fn snap(mut self) -> Self {
        self.snap = true;
        self
    }

    /// Shows in the schema. The generated code does the rest.
    #[inline]
    #[must_use]
    pub const fn edge(mut self) -> Self {
        self.edge = true;
        self
    }

    #[inline]
    #[must_use]
    pub const fn max_len(mut self, len: usize) -> Self {
        self.max_len = Some(len);
        self
    }

    /// A field's options inside a struct or enum that has `outer`. Only `snap` and `edge` carry.
    #[inline]
    #[must_use]
    pub const fn within(mut self, outer: &Self) -> Self {
        self.snap |= outer.snap;
        self.edge |= outer.edge;
        self
    }

    #[inline(always)]
    pub(super) fn is_exact(&self) -> bool {
        matches!(self.rounding, Rounding::Exact)
    }

    pub(crate) fn stored_precision(&self) -> Precision {
        match self.rounding {
            Rounding::Exact => Precision::Exact,
            Rounding::Grid(grid) => Precision::Step(grid.step),
            Rounding::Half => Precision::Half,
        }
    }

    /// The options of a collection's items.
    #[inline]
    pub(super) const fn for_items(mut self) -> Self {
        self.max_len = None;
        self
    }

    #[inline]
    pub(super) fn len_limit(&self) -> usize {
        self.max_len.unwrap_or(DEFAULT_MAX_LEN)
    }

    /// The options that apply to a type, each after a space.
    pub(super) fn text(&self, accepts: Accepts) -> String {
        let mut text = String::new();
        let mut add = |option: std::fmt::Arguments<'_>| {
            // Writing to a string can't fail.
            let _ = write!(text, " {option}");
        };
        match (self.float_range, self.integer_range) {
            (Some((min, max)), _) if accepts.has(Accepts::FLOAT) => {
                add(format_args!("range={min}..={max}"))
            }
            (_, Some((min, max))) if accepts.has(Accepts::RANGE) => {
                add(format_args!("range={min}..={max}"))
            }
            _ => {}
        }
        match self.rounding {
            _ if !accepts.has(Accepts::ROUNDING) => {}
            Rounding::Exact => {}
            Rounding::Grid(grid) => add(format_args!("precision={}", grid.step)),
            Rounding::Half => add(format_args!("half")),
        }
        if let Some(len) = self.max_len.filter(|_| accepts.has(Accepts::LENGTH)) {
            add(format_args!("max_len={len}"));
        }
        let angle = self.angle && accepts.has(Accepts::FLOAT);
        for (set, name) in [(angle, "angle"), (self.snap, "snap"), (self.edge, "edge")] {
            if set {
                add(format_args!("{name}"));
            }
        }
        text
    }
}

/// The kinds of option that a type takes. The macros test it at compile time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accepts(u8);

impl Accepts {
    pub const NONE: Self = Self(0);
    /// `range`.
    pub const RANGE: Self = Self(1);
    /// `angle`, and a `range` with fractions.
    pub const FLOAT: Self = Self(1 << 1);
    /// `precision` and `half`.
    pub const ROUNDING: Self = Self(1 << 2);
    /// `max_len`.
    pub const LENGTH: Self = Self(1 << 3);

    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
