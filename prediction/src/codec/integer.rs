//! Integers, sent as their distance from the forecast.

use super::bits::{bit_length, unzigzag, varint_length, zigzag};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Data, DecodeError, Options, Predicted, Schema, Trend,
};

/// Writes a residual that is not zero.
#[inline]
fn write_residual(residual: i64, w: &mut BitWriter) {
    w.varint(zigzag(residual) - 1);
}

#[inline]
fn read_residual(r: &mut BitReader<'_>) -> Result<i64, DecodeError> {
    Ok(unzigzag(r.varint()?.wrapping_add(1)))
}

/// A range so narrow that an offset in it may be shorter than a residual. A bit says which follows.
#[derive(Clone, Copy)]
struct NarrowRange {
    min: i128,
    span: u64,
}

impl NarrowRange {
    /// The field's range, or that of a byte.
    #[inline(always)]
    fn of(o: &Options, type_min: i128, type_max: i128) -> Option<Self> {
        let (min, max) = match o.integer_range {
            Some((min, max)) => (min.max(type_min), max.min(type_max)),
            None if type_max <= 255 => (type_min, type_max),
            None => return None,
        };
        let span = u32::try_from(max.checked_sub(min)?).ok()?;
        Some(Self {
            min,
            span: span.into(),
        })
    }

    #[inline]
    fn write(self, value: i128, residual: i64, w: &mut BitWriter) {
        let width = bit_length(self.span);
        match u64::try_from(value - self.min) {
            Ok(offset) if offset <= self.span && width <= varint_length(zigzag(residual) - 1) => {
                w.bits(offset << 1 | 1, width + 1);
            }
            _ => {
                w.bit(false);
                write_residual(residual, w);
            }
        }
    }

    /// The value, unless a residual follows.
    #[inline]
    fn read(self, r: &mut BitReader<'_>) -> Result<Option<i128>, DecodeError> {
        if !r.bit()? {
            return Ok(None);
        }
        let offset = r.bits(bit_length(self.span))?;
        if offset > self.span {
            return Err(DecodeError::Invalid);
        }
        Ok(Some(self.min + i128::from(offset)))
    }
}

macro_rules! integer_methods {
    ($int:ident) => {
        const ACCEPTS: Accepts = Accepts::RANGE;

        flat_methods!();
        exact_methods!();
        discrete_methods!();

        #[inline]
        fn blank() -> Self {
            0
        }

        fn describe(o: &Options, out: &mut Schema) {
            out.leaf::<Self>(stringify!($int), o);
        }

        #[inline]
        fn clean(&mut self, o: &Options) {
            if let Some((min, max)) = o.integer_range {
                let fit = |bound: i128| {
                    Self::try_from(bound).unwrap_or(if bound < 0 { Self::MIN } else { Self::MAX })
                };
                *self = (*self).max(fit(min)).min(fit(max));
            }
        }
    };
}

macro_rules! integers {
    ($($int:ident as $signed:ident),*) => {$(
        impl Predicted for $int {}

        #[allow(clippy::unnecessary_cast)]
        impl Data for $int {
            integer_methods!($int);

            #[inline(always)]
            fn matches_forecast(&self, base: Baselines<'_, Self>, _: &Options) -> bool {
                // Only a value that has changed over both spans can be following a trend.
                (self == base.newest) & ((base.newest == base.middle) | (base.middle == base.oldest))
            }

            #[inline(always)]
            fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
                let mut expected: Self = 0;
                expected.forecast(base, o);
                if *self == expected {
                    return false;
                }
                let residual = self.wrapping_sub(expected) as $signed as i64;
                match NarrowRange::of(o, Self::MIN.into(), Self::MAX.into()) {
                    Some(narrow) => narrow.write((*self).into(), residual, w),
                    None => write_residual(residual, w),
                }
                true
            }

            #[inline]
            fn decode(
                &mut self,
                base: Baselines<'_, Self>,
                o: &Options,
                r: &mut BitReader<'_>,
            ) -> Result<(), DecodeError> {
                if let Some(narrow) = NarrowRange::of(o, Self::MIN.into(), Self::MAX.into())
                    && let Some(value) = narrow.read(r)?
                {
                    *self = value as Self;
                    return Ok(());
                }
                self.forecast(base, o);
                *self = self.wrapping_add(read_residual(r)? as Self);
                Ok(())
            }

            #[inline(always)]
            fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
                *self = *base.newest;
                if (base.newest != base.middle) & (base.middle != base.oldest) {
                    let newer = base.newest.wrapping_sub(*base.middle) as $signed as i64;
                    let older = base.middle.wrapping_sub(*base.oldest) as $signed as i64;
                    *self = self.wrapping_add(base.trend.change(newer, older) as Self);
                }
            }
        }
    )*};
}

integers!(
    u8 as i8, u16 as i16, u32 as i32, u64 as i64, i8 as i8, i16 as i16, i32 as i32, i64 as i64
);

/// The forecast of a 128-bit number, from its baselines, newest first.
pub(super) fn forecast_wide([newest, middle, oldest]: [u128; 3], trend: &Trend) -> u128 {
    let span = |to: u128, from: u128| i64::try_from(to.wrapping_sub(from) as i128);
    match (span(newest, middle), span(middle, oldest)) {
        (Ok(newer), Ok(older)) => newest.wrapping_add_signed(trend.change(newer, older).into()),
        _ => newest,
    }
}

pub(super) fn encode_wide(value: u128, expected: u128, w: &mut BitWriter) -> bool {
    if value == expected {
        return false;
    }
    let residual = value.wrapping_sub(expected) as i128;
    let low = residual as i64;
    w.signed(low);
    w.signed((residual.wrapping_sub(low.into()) >> 64) as i64);
    true
}

pub(super) fn decode_wide(expected: u128, r: &mut BitReader<'_>) -> Result<u128, DecodeError> {
    let (low, high) = (i128::from(r.signed()?), i128::from(r.signed()?));
    Ok(expected
        .wrapping_add_signed(low)
        .wrapping_add_signed(high << 64))
}

macro_rules! wide_integers {
    ($($int:ident),*) => {$(
        impl Predicted for $int {}

        #[allow(clippy::unnecessary_cast)]
        impl Data for $int {
            integer_methods!($int);

            fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
                let mut expected: Self = 0;
                expected.forecast(base, o);
                encode_wide(*self as u128, expected as u128, w)
            }

            fn decode(
                &mut self,
                base: Baselines<'_, Self>,
                o: &Options,
                r: &mut BitReader<'_>,
            ) -> Result<(), DecodeError> {
                self.forecast(base, o);
                *self = decode_wide(*self as u128, r)? as Self;
                Ok(())
            }

            fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
                let points = [base.newest, base.middle, base.oldest].map(|&point| point as u128);
                *self = forecast_wide(points, base.trend) as Self;
            }
        }
    )*};
}

wide_integers!(u128, i128);
