//! Quaternions.

use glam::{DQuat, DVec4, Quat, Vec4};

use super::smallest_three::SmallestThree;
use super::{
    Accepts, Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, Options,
    Predicted, Schema, blend_discrete,
};

/// Runs `$body` with the baselines as another type of four parts.
macro_rules! with_parts {
    ($base:ident as $parts:ty, $body:expr) => {{
        let [newest, middle, oldest] = &$base.all().map(|it| <$parts>::from(it.to_array()));
        let $base = Baselines {
            newest,
            middle,
            oldest,
            trend: $base.trend,
        };
        $body
    }};
}

macro_rules! quaternions {
    ($($quat:ident as $vector:ident of $float:ident),*) => {$(
        impl Predicted for $quat {}

        impl Data for $quat {
            const ACCEPTS: Accepts = Accepts::ROUNDING;

            flat_methods!();

            #[inline]
            fn blank() -> Self {
                Self::IDENTITY
            }

            #[inline]
            fn same(&self, other: &Self) -> bool {
                self.x.same(&other.x) & self.y.same(&other.y) & self.z.same(&other.z) & self.w.same(&other.w)
            }

            #[inline(always)]
            fn agrees(&self, sent: &Self, o: &Options) -> bool {
                self.same(sent)
                    || SmallestThree::of(o).is_some_and(|grid| grid.agrees(self.to_array(), sent.to_array()))
            }

            #[inline]
            fn adopt(&mut self, sent: &Self, o: &Options) {
                if !self.agrees(sent, o) {
                    *self = *sent;
                }
            }

            #[inline]
            fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
                let turns = t > 0.0 && t < 1.0 && !o.snap && !self.same(next);
                // False for a zero or a NaN, neither of which is a rotation.
                if turns && (self.length_squared() * next.length_squared()).is_normal() {
                    self.normalize().slerp(next.normalize(), t.into())
                } else {
                    blend_discrete(self, next, t)
                }
            }

            fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
                if predicted.agrees(verified, o) {
                    return;
                }
                let all = [*self, *predicted, *verified];
                if o.snap || !all.iter().all(|quat| quat.length_squared().is_normal()) {
                    *self = *verified;
                    return;
                }
                let [own, predicted, verified] = all.map(Self::normalize);
                let error = (verified * predicted.inverse()).normalize();
                *self = (Self::IDENTITY.slerp(error, step.fraction.into()) * own).normalize();
            }

            fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
                out.leaf(self, other, o);
            }

            fn describe(o: &Options, out: &mut Schema) {
                out.leaf::<Self>(stringify!($quat), o);
            }

            fn clean(&mut self, o: &Options) {
                if !self.is_finite() {
                    *self = Self::IDENTITY;
                }
                if let Some(grid) = SmallestThree::of(o) {
                    *self = Self::from_array(grid.round(self.to_array()));
                }
            }

            #[inline]
            fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
                if base.is_unchanged(self) {
                    return false;
                }
                match SmallestThree::of(w.rounding(o)) {
                    Some(grid) => with_parts!(base as [$float; 4], grid.encode(self.to_array(), *base.newest, grid.outlook(base), w)),
                    None => with_parts!(base as $vector, $vector::from(*self).encode(base, &Options::NONE, w)),
                }
            }

            #[inline]
            fn decode(&mut self, base: Baselines<'_, Self>, o: &Options, r: &mut BitReader<'_>) -> Result<(), DecodeError> {
                let mut parts = $vector::ZERO;
                match SmallestThree::of(r.rounding(o)) {
                    Some(grid) => parts = with_parts!(base as [$float; 4], grid.decode::<$float>(grid.outlook(base), r)?).into(),
                    None => with_parts!(base as $vector, parts.decode(base, &Options::NONE, r)?),
                }
                *self = Self::from_vec4(parts);
                Ok(())
            }

            #[inline]
            fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
                if base.newest.same(base.middle) {
                    return *self = *base.newest;
                }
                let mut parts = $vector::ZERO;
                match SmallestThree::of(o) {
                    Some(grid) => parts = with_parts!(base as [$float; 4], grid.forecast(*base.newest, grid.outlook(base))).into(),
                    None => with_parts!(base as $vector, parts.forecast(base, &Options::NONE)),
                }
                *self = Self::from_vec4(parts);
            }
        }
    )*};
}

quaternions!(Quat as Vec4 of f32, DQuat as DVec4 of f64);
