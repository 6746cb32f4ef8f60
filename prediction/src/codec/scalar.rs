//! Scalars that are not numbers: `()`, `bool`, `char`, `Duration` and opaque ids.

use std::marker::PhantomData;
use std::time::Duration;

use super::integer::{decode_wide, encode_wide, forecast_wide};
use super::{
    Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Input, Options, Predicted,
    Schema, blend_discrete, correct_discrete,
};

/// The methods of a discrete leaf that is expected to stay as it was.
macro_rules! unextrapolated_methods {
    ($name:literal, $blank:expr) => {
        flat_methods!();
        exact_methods!();
        discrete_methods!();

        #[inline]
        fn blank() -> Self {
            $blank
        }

        fn describe(o: &Options, out: &mut Schema) {
            out.leaf::<Self>($name, o);
        }

        #[inline]
        fn clean(&mut self, _: &Options) {}

        #[inline]
        fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
            *self = *base.newest;
        }
    };
}

/// The encoding of a type with one value.
macro_rules! empty_encoding {
    () => {
        #[inline]
        fn encode(&self, _: Baselines<'_, Self>, _: &Options, _: &mut BitWriter) -> bool {
            false
        }

        fn decode(
            &mut self,
            _: Baselines<'_, Self>,
            _: &Options,
            _: &mut BitReader<'_>,
        ) -> Result<(), DecodeError> {
            Err(DecodeError::Invalid)
        }
    };
}

impl Predicted for () {}
impl Input for () {
    type __Age = ();
}

impl Data for () {
    unextrapolated_methods!("()", {});
    empty_encoding!();
}

impl<T: ?Sized + Send + Sync + 'static> Predicted for PhantomData<T> {}

impl<T: ?Sized + Send + Sync + 'static> Data for PhantomData<T> {
    unextrapolated_methods!("()", PhantomData);
    empty_encoding!();
}

impl Predicted for bool {}

impl Data for bool {
    unextrapolated_methods!("bool", false);

    /// The bit that says it changed is the whole delta.
    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, _: &Options, _: &mut BitWriter) -> bool {
        self != base.newest
    }

    #[inline]
    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        _: &Options,
        _: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        *self = !base.newest;
        Ok(())
    }
}

impl Predicted for char {}

impl Data for char {
    unextrapolated_methods!("char", '\0');

    fn encode(&self, base: Baselines<'_, Self>, _: &Options, w: &mut BitWriter) -> bool {
        u32::from(*self).encode(
            Baselines::single(&u32::from(*base.newest)),
            &Options::NONE,
            w,
        )
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        _: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let mut code = 0_u32;
        code.decode(
            Baselines::single(&u32::from(*base.newest)),
            &Options::NONE,
            r,
        )?;
        *self = Self::from_u32(code).ok_or(DecodeError::Invalid)?;
        Ok(())
    }
}

fn from_nanos(nanos: u128) -> Option<Duration> {
    (nanos <= Duration::MAX.as_nanos()).then(|| Duration::from_nanos_u128(nanos))
}

/// `start` plus a fraction of the difference from `from` to `to`, kept within what a duration can
/// be.
fn shifted(start: Duration, from: Duration, to: Duration, share: f32) -> Duration {
    let delta = to.as_nanos() as i128 - from.as_nanos() as i128;
    let shift = (delta as f64 * f64::from(share)) as i128;
    from_nanos(start.as_nanos().saturating_add_signed(shift)).unwrap_or(Duration::MAX)
}

impl Predicted for Duration {}

impl Data for Duration {
    flat_methods!();
    exact_methods!();

    #[inline]
    fn blank() -> Self {
        Self::ZERO
    }

    fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
        if t > 0.0 && t < 1.0 && !o.snap {
            shifted(*self, *self, *next, t)
        } else {
            blend_discrete(self, next, t)
        }
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
        if o.snap {
            correct_discrete(self, predicted, verified, o);
        } else {
            *self = shifted(*self, *predicted, *verified, step.fraction);
        }
    }

    fn describe(o: &Options, out: &mut Schema) {
        out.leaf::<Self>("Duration", o);
    }

    #[inline]
    fn clean(&mut self, _: &Options) {}

    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        let mut expected = Self::ZERO;
        expected.forecast(base, o);
        encode_wide(self.as_nanos(), expected.as_nanos(), w)
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        self.forecast(base, o);
        *self = from_nanos(decode_wide(self.as_nanos(), r)?).ok_or(DecodeError::Invalid)?;
        Ok(())
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
        *self = *base.newest;
        if base.newest != base.middle {
            let points = [base.newest, base.middle, base.oldest].map(Self::as_nanos);
            // A forecast outside the range of `Duration` is a countdown that has run out.
            *self = from_nanos(forecast_wide(points, base.trend)).unwrap_or_default();
        }
    }
}

/// Implements `Data` and `Predicted` for a `Debug` tuple struct around one integer that is a name
/// and not a quantity: it is never extrapolated, and takes no options.
macro_rules! opaque_data {
    ($name:ident, $inner:ty, $text:literal) => {
        const _: () = {
            use $crate::codec::{
                Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, LimitError,
                Options, Predicted, Schema, blend_discrete, correct_discrete,
            };

            impl Predicted for $name {}

            impl Data for $name {
                const HAS_LIMITS: bool = false;

                #[inline]
                fn blank() -> Self {
                    Self(<$inner>::blank())
                }

                #[inline]
                fn copy_from(&mut self, other: &Self) {
                    self.0 = other.0;
                }

                #[inline]
                fn duplicate(&self) -> Self {
                    Self(self.0)
                }

                #[inline]
                fn same(&self, other: &Self) -> bool {
                    self.0 == other.0
                }

                #[inline]
                fn agrees(&self, sent: &Self, _: &Options) -> bool {
                    self.0 == sent.0
                }

                #[inline]
                fn adopt(&mut self, sent: &Self, _: &Options) {
                    self.0 = sent.0;
                }

                #[inline]
                fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
                    blend_discrete(self, next, t)
                }

                #[inline]
                fn correct(
                    &mut self,
                    predicted: &Self,
                    verified: &Self,
                    _: Correction,
                    o: &Options,
                ) {
                    correct_discrete(self, predicted, verified, o);
                }

                fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
                    out.leaf(self, other, o);
                }

                fn describe(o: &Options, out: &mut Schema) {
                    out.leaf::<Self>($text, o);
                }

                #[inline]
                fn check(&self, _: &Options) -> ::std::result::Result<(), LimitError> {
                    Ok(())
                }

                #[inline]
                fn clean(&mut self, _: &Options) {}

                #[inline]
                fn encode(
                    &self,
                    base: Baselines<'_, Self>,
                    _: &Options,
                    w: &mut BitWriter,
                ) -> bool {
                    Data::encode(
                        &self.0,
                        Baselines::single(&base.newest.0),
                        &Options::NONE,
                        w,
                    )
                }

                #[inline]
                fn decode(
                    &mut self,
                    base: Baselines<'_, Self>,
                    _: &Options,
                    r: &mut BitReader<'_>,
                ) -> ::std::result::Result<(), DecodeError> {
                    Data::decode(
                        &mut self.0,
                        Baselines::single(&base.newest.0),
                        &Options::NONE,
                        r,
                    )
                }

                #[inline]
                fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
                    self.0 = base.newest.0;
                }
            }
        };
    };
}

pub(crate) use opaque_data;
