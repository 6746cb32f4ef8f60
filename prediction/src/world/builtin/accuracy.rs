//! How finely poses and velocities are sent.

// `Measure` and `Accurate` are reached only through the hidden module.
#![allow(missing_docs)]

use prediction_derive::Predicted;

use crate::codec::{
    Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, Layout, LayoutId,
    Layouts, LimitError, LoadError, Options, PartFlags, Precision, Predicted, Record, Schema,
    StoreReader, StoreWriter, Stored, decode_flagged, decode_or_forecast, encode_flagged,
};

/// How finely a transform or body is sent. The server's simulation is never rounded.
#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatAccuracy {
    /// Exact.
    #[default]
    #[doc(alias = "Purrfect")]
    Full,
    /// Positions to 1 mm, rotations as three 12-bit parts, velocities to 1 cm/s.
    Medium,
    /// Half-precision floats: about three digits, so 3 cm at 50 m from the origin.
    Low,
}

/// A linear and an angular quantity that are sent at a chosen accuracy.
pub trait Measure: Sized + Send + Sync + 'static {
    type Linear: Predicted + Copy;
    type Angular: Predicted + Copy;
    const NAMES: [&'static str; 2];
    const MEDIUM: [Options; 2];

    /// The share of each error that a soft correction takes away.
    fn fractions(
        predicted: &Accurate<Self>,
        verified: &Accurate<Self>,
        step: Correction,
    ) -> [f32; 2];
}

pub struct Accurate<M: Measure> {
    pub linear: M::Linear,
    pub angular: M::Angular,
    pub accuracy: FloatAccuracy,
}

impl<M: Measure> Clone for Accurate<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Measure> Copy for Accurate<M> {}

/// Evaluates the body with constant options, so that each accuracy gets code of its own.
macro_rules! with_options {
    ($accuracy:expr, |$linear:ident, $angular:ident| $body:expr) => {
        match $accuracy {
            FloatAccuracy::Full => {
                let ($linear, $angular) = (&Options::NONE, &Options::NONE);
                $body
            }
            FloatAccuracy::Medium => {
                let ($linear, $angular) = (&const { M::MEDIUM[0] }, &const { M::MEDIUM[1] });
                $body
            }
            FloatAccuracy::Low => {
                let half = &const { Options::NONE.half() };
                let ($linear, $angular) = (half, half);
                $body
            }
        }
    };
}

impl<M: Measure> Accurate<M> {
    /// Baselines of another accuracy were rounded otherwise, so the two ends would forecast apart.
    #[inline]
    fn usable(base: Baselines<'_, Self>) -> Baselines<'_, Self> {
        let accuracy = base.newest.accuracy;
        let alike = base.middle.accuracy == accuracy && base.oldest.accuracy == accuracy;
        if alike {
            base
        } else {
            Baselines::single(base.newest)
        }
    }

    /// Says which of the two changed. It writes no flags.
    #[inline]
    pub(super) fn encode_parts(&self, base: Baselines<'_, Self>, out: &mut BitWriter) -> [bool; 2] {
        with_options!(self.accuracy, |linear, angular| [
            self.linear.encode(base.map(|it| &it.linear), linear, out),
            self.angular
                .encode(base.map(|it| &it.angular), angular, out),
        ])
    }

    #[inline]
    pub(super) fn decode_parts(
        &mut self,
        [moved, turned]: [bool; 2],
        base: Baselines<'_, Self>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        with_options!(self.accuracy, |linear, angular| {
            decode_or_forecast(
                &mut self.linear,
                moved,
                base.map(|it| &it.linear),
                linear,
                reader,
            )?;
            let base = base.map(|it| &it.angular);
            decode_or_forecast(&mut self.angular, turned, base, angular, reader)
        })
    }

    #[inline]
    fn encode_flagged_parts(&self, base: Baselines<'_, Self>, out: &mut BitWriter) -> bool {
        PartFlags::PLAIN.write(out, |out| self.encode_parts(base, out))
    }
}

/// As an enum, so that a recording knows how to round each value.
impl<M: Measure> Stored for Accurate<M> {
    fn __layout(_: Precision, out: &mut Layouts) -> LayoutId {
        out.named::<Self>(|out| {
            let variants = STORED_ACCURACIES.map(|(name, accuracy)| {
                let parts = with_options!(accuracy, |linear, angular| [
                    M::Linear::__layout(linear.stored_precision(), out),
                    M::Angular::__layout(angular.stored_precision(), out),
                ]);
                Record::new(name, &[0, 1].map(|it| (M::NAMES[it], parts[it])), &[])
            });
            Layout::enumeration("Accurate", &Self::blank(), &variants)
        })
    }

    #[inline]
    fn __store(&self, w: &mut StoreWriter) {
        w.count(self.accuracy as usize);
        self.linear.__store(w);
        self.angular.__store(w);
    }

    #[inline]
    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError> {
        self.accuracy = STORED_ACCURACIES[r.count(STORED_ACCURACIES.len())?].1;
        self.linear.__load(r)?;
        self.angular.__load(r)
    }
}

/// In the order of their declaration.
const STORED_ACCURACIES: [(&str, FloatAccuracy); 3] = [
    ("Full", FloatAccuracy::Full),
    ("Medium", FloatAccuracy::Medium),
    ("Low", FloatAccuracy::Low),
];

impl<M: Measure> Predicted for Accurate<M> {}

impl<M: Measure> Data for Accurate<M> {
    const HAS_LIMITS: bool = false;

    fn blank() -> Self {
        Self {
            linear: Data::blank(),
            angular: Data::blank(),
            accuracy: FloatAccuracy::Full,
        }
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    #[inline]
    fn duplicate(&self) -> Self {
        *self
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        (self.accuracy == other.accuracy)
            & self.linear.same(&other.linear)
            & self.angular.same(&other.angular)
    }

    #[inline]
    fn agrees(&self, sent: &Self, _: &Options) -> bool {
        self.same(sent)
            || self.accuracy == sent.accuracy
                && with_options!(sent.accuracy, |linear, angular| {
                    self.linear.agrees(&sent.linear, linear)
                        && self.angular.agrees(&sent.angular, angular)
                })
    }

    #[inline]
    fn adopt(&mut self, sent: &Self, _: &Options) {
        if self.same(sent) {
            return;
        }
        self.accuracy = sent.accuracy;
        with_options!(sent.accuracy, |linear, angular| {
            self.linear.adopt(&sent.linear, linear);
            self.angular.adopt(&sent.angular, angular);
        });
    }

    #[inline]
    fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
        Self {
            linear: self.linear.blend(&next.linear, t, &Options::NONE),
            angular: self.angular.blend(&next.angular, t, &Options::NONE),
            accuracy: next.accuracy,
        }
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, _: &Options) {
        let steps =
            M::fractions(predicted, verified, step).map(|fraction| Correction { fraction, ..step });
        self.accuracy = verified.accuracy;
        with_options!(verified.accuracy, |linear, angular| {
            self.linear
                .correct(&predicted.linear, &verified.linear, steps[0], linear);
            self.angular
                .correct(&predicted.angular, &verified.angular, steps[1], angular);
        });
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        out.field("accuracy", |out| {
            self.accuracy.diff(&other.accuracy, o, out)
        });
        if !out.is_lenient() {
            with_options!(other.accuracy, |linear, angular| {
                out.field(M::NAMES[0], |out| {
                    self.linear.diff(&other.linear, linear, out)
                });
                out.field(M::NAMES[1], |out| {
                    self.angular.diff(&other.angular, angular, out)
                });
            });
        }
    }

    fn describe(_: &Options, out: &mut Schema) {
        out.field(M::NAMES[0], |out| M::Linear::describe(&Options::NONE, out));
        out.field(M::NAMES[1], |out| M::Angular::describe(&Options::NONE, out));
    }

    fn check(&self, _: &Options) -> Result<(), LimitError> {
        Ok(())
    }

    fn clean(&mut self, _: &Options) {
        with_options!(self.accuracy, |linear, angular| {
            self.linear.clean(linear);
            self.angular.clean(angular);
        });
    }

    #[inline(always)]
    fn matches_forecast(&self, base: Baselines<'_, Self>, _: &Options) -> bool {
        let exact = |it: &Self| it.accuracy == FloatAccuracy::Full;
        if exact(self) & exact(base.newest) & exact(base.middle) & exact(base.oldest) {
            let (linear, angular) = (base.map(|it| &it.linear), base.map(|it| &it.angular));
            self.linear.matches_forecast(linear, &Options::NONE)
                & self.angular.matches_forecast(angular, &Options::NONE)
        } else {
            base.is_unchanged(self)
        }
    }

    /// Two flagged parts. Clear flags announce a new accuracy, after which the parts follow whole.
    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, out: &mut BitWriter) -> bool {
        if self.accuracy != base.newest.accuracy {
            PartFlags::<2>::PLAIN.write_clear(out);
            encode_flagged(
                &self.accuracy,
                Baselines::single(&FloatAccuracy::Full),
                o,
                out,
            );
            if !self.encode_flagged_parts(Baselines::single(&Self::blank()), out) {
                PartFlags::<2>::PLAIN.write_clear(out);
            }
            return true;
        }
        !base.is_unchanged(self) && self.encode_flagged_parts(Self::usable(base), out)
    }

    #[inline]
    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        self.accuracy = base.newest.accuracy;
        let changed = PartFlags::PLAIN.read(reader)?;
        if changed != [false; 2] {
            return self.decode_parts(changed, Self::usable(base), reader);
        }
        decode_flagged(
            &mut self.accuracy,
            Baselines::single(&FloatAccuracy::Full),
            o,
            reader,
        )?;
        self.decode_parts(
            PartFlags::PLAIN.read(reader)?,
            Baselines::single(&Self::blank()),
            reader,
        )
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
        // Most things are at rest, and rounding their baselines is what costs.
        if base.newest.same(base.middle) {
            return self.copy_from(base.newest);
        }
        let base = Self::usable(base);
        self.accuracy = base.newest.accuracy;
        with_options!(self.accuracy, |linear, angular| {
            self.linear.forecast(base.map(|it| &it.linear), linear);
            self.angular.forecast(base.map(|it| &it.angular), angular);
        });
    }
}
