//! Tuples and glam's vectors: fixed parts that all take the field's options.

use glam::{
    DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4,
};

use super::block::{read_block, write_block};
use super::float::{decode_exact, encode_exact, rounded_outlook};
use super::simd::{blend_lanes, from_lanes, parts_of, same_lanes, to_lanes};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LimitError, MaskReader, MaskWriter, Options, Predicted, Schema, decode_or_forecast,
};

/// The methods that treat each part alike, given its place in the mask and its accessor.
macro_rules! partwise_methods {
    ($($index:tt $part:tt),+) => {
        #[inline(always)]
        fn same(&self, other: &Self) -> bool {
            $(self.$part.same(&other.$part))&+
        }

        #[inline(always)]
        fn agrees(&self, sent: &Self, o: &Options) -> bool {
            $(self.$part.agrees(&sent.$part, o))&+
        }

        #[inline(always)]
        fn adopt(&mut self, sent: &Self, o: &Options) {
            $(self.$part.adopt(&sent.$part, o);)+
        }

        #[inline]
        fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
            $(self.$part.correct(&predicted.$part, &verified.$part, step, o);)+
        }

        fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
            $(out.field(stringify!($part), |out| self.$part.diff(&other.$part, o, out));)+
        }

        #[inline]
        fn clean(&mut self, o: &Options) {
            $(self.$part.clean(o);)+
        }
    };
}

/// Writes a mask, then each changed part.
macro_rules! encode_parts {
    ($value:ident, $base:ident, $o:ident, $w:ident; $($index:tt $part:tt),+) => {{
        let mut mask = MaskWriter::begin([$($index),+].len(), $w);
        $(mask.mark($index, $value.$part.encode($base.map(|whole| &whole.$part), $o, $w), $w);)+
        mask.finish($w)
    }};
}

macro_rules! decode_parts {
    ($value:ident, $base:ident, $o:ident, $r:ident; $($index:tt $part:tt),+) => {{
        let mask = MaskReader::begin([$($index),+].len(), $r)?;
        $(
            let base = $base.map(|whole| &whole.$part);
            decode_or_forecast(&mut $value.$part, mask.changed($index, $r), base, $o, $r)?;
        )+
        Ok(())
    }};
}

/// The methods for the wire, with each part forecast alone.
macro_rules! partwise_encoding {
    ($($index:tt $part:tt),+) => {
        #[inline(always)]
        fn matches_forecast(&self, base: Baselines<'_, Self>, o: &Options) -> bool {
            $(self.$part.matches_forecast(base.map(|whole| &whole.$part), o))&+
        }

        #[inline(always)]
        fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
            encode_parts!(self, base, o, w; $($index $part),+)
        }

        #[inline(always)]
        fn decode(&mut self, base: Baselines<'_, Self>, o: &Options, r: &mut BitReader<'_>) -> Result<(), DecodeError> {
            decode_parts!(self, base, o, r; $($index $part),+)
        }

        #[inline(always)]
        fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
            $(self.$part.forecast(base.map(|whole| &whole.$part), o);)+
        }
    };
}

/// The same for a vector of `f32`, whose parts are coded together unless a baseline lacks a key.
macro_rules! lanewise_encoding {
    ($($index:tt $part:tt),+) => {
        #[inline(always)]
        fn matches_forecast(&self, base: Baselines<'_, Self>, o: &Options) -> bool {
            if !o.is_exact() {
                return base.is_unchanged(self);
            }
            let lanes = |whole: &Self| to_lanes(whole.to_array());
            same_lanes(lanes(self), base.extrapolated_lanes(lanes))
        }

        #[inline(always)]
        fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
            let o = w.rounding(o);
            if o.is_exact() {
                let lanes = |whole: &Self| to_lanes(whole.to_array());
                let forecast = base.extrapolated_lanes(lanes);
                let changed = !same_lanes(lanes(self), forecast);
                if changed && !write_block(self.to_array(), forecast, base.trend, w) {
                    let expected = parts_of(base.expected_lanes(lanes, forecast));
                    encode_exact(self.to_array(), (from_lanes(forecast), expected), w);
                }
                return changed;
            }
            match rounded_outlook(base.all().map(Self::to_array), base.trend, o) {
                Some(outlook) => outlook.encode(self.to_array(), o, w),
                None => encode_parts!(self, base, o, w; $($index $part),+),
            }
        }

        #[inline(always)]
        fn decode(&mut self, base: Baselines<'_, Self>, o: &Options, r: &mut BitReader<'_>) -> Result<(), DecodeError> {
            let o = r.rounding(o);
            *self = Self::from_array(if o.is_exact() {
                let lanes = |whole: &Self| to_lanes(whole.to_array());
                let forecast = base.extrapolated_lanes(lanes);
                match read_block(forecast, base.trend, r)? {
                    Some(value) => value,
                    None => {
                        let expected = parts_of(base.expected_lanes(lanes, forecast));
                        decode_exact((from_lanes(forecast), expected), r)?
                    }
                }
            } else if let Some(outlook) = rounded_outlook(base.all().map(Self::to_array), base.trend, o) {
                outlook.decode(o, r)?
            } else {
                return { decode_parts!(self, base, o, r; $($index $part),+) };
            });
            Ok(())
        }

        #[inline(always)]
        fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
            if o.is_exact() {
                let lanes = base.extrapolated_lanes(|whole| to_lanes(whole.to_array()));
                *self = Self::from_array(from_lanes(lanes));
            } else {
                $(self.$part.forecast(base.map(|whole| &whole.$part), o);)+
            }
        }
    };
}

macro_rules! partwise_blend {
    ($($index:tt $axis:ident),+) => {
        #[inline(always)]
        fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
            Self::new($(self.$axis.blend(&next.$axis, t, o)),+)
        }
    };
}

macro_rules! lanewise_blend {
    ($($index:tt $axis:ident),+) => {
        #[inline(always)]
        fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
            if o.angle || o.snap || !(t > 0.0 && t < 1.0) {
                return Self::new($(self.$axis.blend(&next.$axis, t, o)),+);
            }
            let lanes = blend_lanes(to_lanes(self.to_array()), to_lanes(next.to_array()), t);
            Self::from_array(from_lanes(lanes))
        }
    };
}

macro_rules! vector {
    ($vector:ident of $scalar:ty, $encoding:ident, $blend:ident: $($index:tt $axis:ident),+) => {
        impl Predicted for $vector {}

        impl Data for $vector {
            const ACCEPTS: Accepts = <$scalar>::ACCEPTS;

            flat_methods!();
            partwise_methods!($($index $axis),+);
            $encoding!($($index $axis),+);

            #[inline]
            fn blank() -> Self {
                Self::ZERO
            }

            $blend!($($index $axis),+);

            fn describe(o: &Options, out: &mut Schema) {
                out.leaf::<Self>(stringify!($vector), o);
            }
        }
    };
}

macro_rules! vectors {
    ($($scalar:ty, $encoding:ident, $blend:ident: $two:ident, $three:ident, $four:ident;)*) => {$(
        vector!($two of $scalar, $encoding, $blend: 0 x, 1 y);
        vector!($three of $scalar, $encoding, $blend: 0 x, 1 y, 2 z);
        vector!($four of $scalar, $encoding, $blend: 0 x, 1 y, 2 z, 3 w);
    )*};
}

vector!(Vec3A of f32, lanewise_encoding, lanewise_blend: 0 x, 1 y, 2 z);
vectors! {
    f32, lanewise_encoding, lanewise_blend: Vec2, Vec3, Vec4;
    f64, partwise_encoding, partwise_blend: DVec2, DVec3, DVec4;
    i32, partwise_encoding, partwise_blend: IVec2, IVec3, IVec4;
    u32, partwise_encoding, partwise_blend: UVec2, UVec3, UVec4;
}

macro_rules! tuple {
    ($($index:tt $part:ident),+) => {
        impl<$($part: Predicted),+> Predicted for ($($part,)+) {}

        impl<$($part: Data),+> Data for ($($part,)+) {
            const HAS_LIMITS: bool = $($part::HAS_LIMITS)|+;
            const ACCEPTS: Accepts = Accepts::NONE$(.with($part::ACCEPTS))+;
            const BLANK_ALLOCATES: bool = $($part::BLANK_ALLOCATES)|+;

            partwise_methods!($($index $index),+);
            partwise_encoding!($($index $index),+);
            check_by_measuring!();

            #[inline]
            fn blank() -> Self {
                ($($part::blank(),)+)
            }

            #[inline]
            fn copy_from(&mut self, other: &Self) {
                $(self.$index.copy_from(&other.$index);)+
            }

            #[inline]
            fn duplicate(&self) -> Self {
                ($(self.$index.duplicate(),)+)
            }

            #[inline]
            fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
                ($(self.$index.blend(&next.$index, t, o),)+)
            }

            fn describe(o: &Options, out: &mut Schema) {
                $(out.field(stringify!($index), |out| $part::describe(o, out));)+
            }

            #[inline]
            fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
                $(self.$index.measure(o, budget).map_err(|error| error.in_field(stringify!($index)))?;)+
                Ok(())
            }

            fn redact(&mut self, is_owner: bool) -> bool {
                $(self.$index.redact(is_owner))|+
            }

            fn clear_edges(&mut self) {
                $(self.$index.clear_edges();)+
            }

            fn keep_edges(&mut self, pending: &Self) {
                $(self.$index.keep_edges(&pending.$index);)+
            }
        }
    };
}

/// Implements each tuple from the parts in brackets up to all of them.
macro_rules! tuples {
    ([$($index:tt $part:ident),*]) => {};
    ([$($index:tt $part:ident),*] $next_index:tt $next:ident $($rest:tt)*) => {
        tuple!($($index $part,)* $next_index $next);
        tuples!([$($index $part,)* $next_index $next] $($rest)*);
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
