//! Rounds floats as their fields' options say, and numbers the values that remain.
//!
//! The coder forecasts those numbers, called keys, so it needs no arithmetic that platforms differ in.

use std::array::from_fn;

use half::f16;

use crate::codec::{Layout, LayoutId, LoadError, Precision, StoreReader};
use crate::stored::{FileLayouts, Fuel};

/// The floats of one field. A value is their bits.
#[derive(Clone, Copy)]
pub(super) struct FloatGrid {
    pub bytes: usize,
    precision: Precision,
}

/// Up to eight bytes as a little-endian number.
#[inline]
pub(super) fn read_bits(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |bits, byte| bits << 8 | u64::from(*byte))
}

impl FloatGrid {
    pub fn new(bytes: u8, precision: Precision) -> Self {
        let bytes = bytes.into();
        Self { bytes, precision }
    }

    #[inline]
    fn widen(self, bits: u64) -> f64 {
        match self.bytes {
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    #[inline]
    fn narrow(self, value: f64) -> u64 {
        match self.bytes {
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// That of the nearest value on the grid. None for one that stays unrounded.
    #[inline]
    pub fn nearest_key(self, bits: u64) -> Option<i64> {
        match self.precision {
            Precision::Exact => Some(ordered(bits, 8 * self.bytes as u32)),
            Precision::Step(step) => {
                let (steps, reach) = (
                    self.widen(bits) / step,
                    if self.bytes == 4 { 22 } else { 48 },
                );
                (steps.abs() < (1_u64 << reach) as f64)
                    .then(|| (steps + 0.5_f64.copysign(steps)) as i64)
            }
            Precision::Half => {
                let half = f16::from_f32(self.widen(bits) as f32);
                half.is_finite().then(|| ordered(half.to_bits().into(), 16))
            }
        }
    }

    #[inline]
    pub fn value(self, key: i64) -> u64 {
        match self.precision {
            Precision::Exact => unordered(key, 8 * self.bytes as u32),
            Precision::Step(step) => self.narrow(key as f64 * step),
            Precision::Half => self.narrow(f16::from_bits(unordered(key, 16) as u16).to_f64()),
        }
    }

    /// None unless the value lies on the grid.
    #[inline]
    pub fn key(self, bits: u64) -> Option<i64> {
        self.nearest_key(bits).filter(|it| self.value(*it) == bits)
    }

    pub fn is_exact(self) -> bool {
        self.precision == Precision::Exact
    }
}

/// The bits of a float as a number that grows with it.
#[inline]
fn ordered(bits: u64, width: u32) -> i64 {
    let sign = 1 << (width - 1);
    match bits & sign {
        0 => bits as i64,
        _ => !((bits ^ sign) as i64),
    }
}

#[inline]
fn unordered(key: i64, width: u32) -> u64 {
    let sign = 1 << (width - 1);
    match key {
        0.. => key as u64 & (sign - 1),
        _ => !key as u64 & (sign - 1) | sign,
    }
}

/// A rounded rotation: three parts on a grid, and a fourth that makes its length one.
#[derive(Clone, Copy, Default)]
pub(super) struct RoundedRotation {
    pub implied: usize,
    pub is_negative: bool,
    /// That of the implied part means nothing.
    pub keys: [i64; 4],
}

#[derive(Clone, Copy)]
pub(super) struct RotationGrid(pub FloatGrid);

impl RotationGrid {
    /// None for exact rotations.
    pub fn new(bytes: u8, precision: Precision) -> Option<Self> {
        let step = match precision {
            Precision::Exact => return None,
            Precision::Half => 1.0 / 2048.0,
            Precision::Step(step) => step.min(1.0 / 16.0),
        };
        Some(Self(FloatGrid::new(bytes, Precision::Step(step))))
    }

    pub fn parts(self, bytes: &[u8]) -> [u64; 4] {
        from_fn(|i| read_bits(&bytes[i * self.0.bytes..][..self.0.bytes]))
    }

    pub fn largest(self, parts: [u64; 4]) -> usize {
        let magnitude = |i: &usize| parts[*i] << (65 - 8 * self.0.bytes);
        (0..4).max_by_key(magnitude).unwrap_or(3)
    }

    fn nearest_key(self, parts: [u64; 4], implied: usize) -> Option<RoundedRotation> {
        let [x, y, z, w] = parts.map(|it| self.0.nearest_key(it));
        Some(RoundedRotation {
            implied,
            is_negative: self.0.widen(parts[implied]) < 0.0,
            keys: [x?, y?, z?, w?],
        })
    }

    pub fn value(self, key: RoundedRotation) -> [u64; 4] {
        let mut parts = key.keys.map(|it| self.0.value(it));
        parts[key.implied] = 0;
        let size = (1.0 - self.squared_length(parts)).max(0.0).sqrt();
        parts[key.implied] = self.0.narrow(if key.is_negative { -size } else { size });
        parts
    }

    fn squared_length(self, parts: [u64; 4]) -> f64 {
        parts
            .map(|it| self.0.widen(it))
            .iter()
            .map(|it| it * it)
            .sum()
    }

    /// None unless it is a rounded one. Rounding may have made another part the largest.
    pub fn key(self, parts: [u64; 4]) -> Option<RoundedRotation> {
        let candidates = [self.largest(parts), 0, 1, 2, 3].into_iter();
        (candidates.filter_map(|it| self.nearest_key(parts, it)))
            .find(|it| self.value(*it) == parts)
    }

    fn round(self, parts: [u64; 4]) -> [u64; 4] {
        let is_rotation = (self.squared_length(parts) - 1.0).abs() < 1e-3;
        let key = self.nearest_key(parts, self.largest(parts));
        key.filter(|_| is_rotation)
            .map_or(parts, |it| self.value(it))
    }
}

/// Rounds whole values where they lie.
pub(super) struct Rounder {
    /// For each layout, whether it holds anything to round.
    rounds: Vec<bool>,
}

impl Rounder {
    pub fn new(layouts: &FileLayouts) -> Self {
        let mut rounds = vec![false; layouts.count()];
        let holds_any = |id: usize, rounds: &[bool]| match layouts.get(LayoutId(id as u32)) {
            Layout::Float(_, precision) | Layout::Rotation(_, precision) => {
                *precision != Precision::Exact
            }
            layout => layout.parts().any(|it| rounds[it.0 as usize]),
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for id in 0..rounds.len() {
                if !rounds[id] && holds_any(id, &rounds) {
                    (rounds[id], has_grown) = (true, true);
                }
            }
        }
        Self { rounds }
    }

    pub fn round(&self, layouts: &FileLayouts, mut values: &mut [u8]) -> Result<(), LoadError> {
        let fuel = &mut Fuel::for_bytes(values.len());
        while !values.is_empty() {
            let id = advance(&mut values, |r| layouts.read_id(r))?;
            self.value(layouts, id, &mut values, fuel)?;
        }
        Ok(())
    }

    fn value(
        &self,
        layouts: &FileLayouts,
        id: LayoutId,
        rest: &mut &mut [u8],
        fuel: &mut Fuel,
    ) -> Result<(), LoadError> {
        if !self.rounds[id.0 as usize] {
            return advance(rest, |r| layouts.take(id, r, fuel).map(drop));
        }
        let (item, len) = match *layouts.get(id) {
            Layout::Float(bytes, precision) => {
                let grid = FloatGrid::new(bytes, precision);
                let bits = read_bits(&rest[..grid.bytes]);
                overwrite(
                    rest,
                    &[grid.nearest_key(bits).map_or(bits, |it| grid.value(it))],
                    grid.bytes,
                );
                return Ok(());
            }
            Layout::Rotation(bytes, precision) => {
                let grid = RotationGrid::new(bytes, precision).ok_or(LoadError::Invalid)?;
                overwrite(rest, &grid.round(grid.parts(rest)), grid.0.bytes);
                return Ok(());
            }
            Layout::Option(item) | Layout::List(item) => (item, advance(rest, |r| r.length())?),
            Layout::Array(item, len) => (item, len),
            ref layout => {
                let variant = match layout {
                    Layout::Enum { variants, .. } => advance(rest, |r| r.count(variants.len()))?,
                    _ => 0,
                };
                let mut fields = layout.records()[variant].fields.iter();
                return fields.try_for_each(|it| self.value(layouts, it.1, rest, fuel));
            }
        };
        (0..len).try_for_each(|_| self.value(layouts, item, rest, fuel))
    }
}

fn overwrite(rest: &mut &mut [u8], parts: &[u64], bytes: usize) {
    for part in parts {
        let place = rest.split_off_mut(..bytes).unwrap_or_default();
        place.copy_from_slice(&part.to_le_bytes()[..place.len()]);
    }
}

/// Moves past what `read` reads.
#[inline]
fn advance<T>(
    rest: &mut &mut [u8],
    read: impl FnOnce(&mut StoreReader<'_>) -> Result<T, LoadError>,
) -> Result<T, LoadError> {
    let mut reader = StoreReader::new(rest);
    let value = read(&mut reader)?;
    let used = rest.len() - reader.rest.len();
    _ = rest.split_off_mut(..used);
    Ok(value)
}
