//! Codes stored values against their last two versions, by their layouts alone. So a recording can be
//! read without the types that wrote it.

use std::sync::Arc;

use super::range_coder::{BitContext, Model, RangeCoder};
use super::rounding::{FloatGrid, RotationGrid, read_bits};
use crate::codec::{Layout, LayoutId, LoadError, Record, StoreReader, write_count};
use crate::stored::{FileLayouts, Fuel};

/// The decisions about one value. Its parts count on from `PARTS`.
const SAME: u32 = 0;
const LENGTH: u32 = 4;
const ON_GRID: u32 = 5;
const UNROUNDED: u32 = 6;
const TREND: u32 = 7;
const MISS: u32 = 8;
const SIGN: u32 = 63;
const PARTS: u32 = 64;

/// One value's bytes. A reader has none of `new`.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub new: &'a [u8],
    /// The last version, and the one before that.
    pub old: [Option<&'a [u8]>; 2],
}

/// The same, as they are gone through part by part.
struct Cursors<'a> {
    new: StoreReader<'a>,
    old: [Option<StoreReader<'a>>; 2],
}

impl<'a> Versions<'a> {
    fn cursors(self) -> Cursors<'a> {
        Cursors {
            new: StoreReader::new(self.new),
            old: self.old.map(|it| it.map(StoreReader::new)),
        }
    }

    fn slice(self, start: usize, len: usize) -> Self {
        Self {
            new: self.new.get(start..start + len).unwrap_or_default(),
            old: self.old.map(|it| it?.get(start..start + len)),
        }
    }
}

pub(super) struct ValueCoder<C> {
    pub coder: C,
    pub model: Model,
    layouts: Arc<FileLayouts>,
    /// What a reader has read.
    pub out: Vec<u8>,
    /// The most that may be in it.
    pub room: usize,
    pub fuel: Fuel,
    /// Neighbours tend to change together, and to miss their forecasts by about as much.
    was_same: bool,
    last_miss: u32,
}

impl<C: RangeCoder> ValueCoder<C> {
    pub fn new(coder: C, layouts: Arc<FileLayouts>) -> Self {
        Self {
            coder,
            model: Model::new(),
            layouts,
            out: Vec::new(),
            room: 0,
            fuel: Fuel::for_bytes(0),
            was_same: false,
            last_miss: 0,
        }
    }

    #[inline]
    pub fn bit(&mut self, context: BitContext, bit: bool) -> bool {
        self.model.bit(&mut self.coder, context, bit)
    }

    #[inline]
    pub fn number(&mut self, context: BitContext, value: u64) -> u64 {
        self.model.number(&mut self.coder, context, value)
    }

    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        if !C::WRITES {
            if self.coder.is_past_end() {
                return Err(LoadError::Invalid);
            }
            if self.out.len() + bytes.len() > self.room {
                return Err(LoadError::TooLarge);
            }
            self.out.extend_from_slice(bytes);
        }
        Ok(())
    }

    /// Codes whole values, each after the number of its layout. A reader finds them in `out`.
    pub fn values(&mut self, context: BitContext, versions: Versions<'_>) -> Result<(), LoadError> {
        let (layouts, mut at) = (Arc::clone(&self.layouts), versions.cursors());
        (self.was_same, self.last_miss) = (false, 0);
        self.out.clear();
        for index in 0_u32.. {
            self.fuel.step()?;
            at.old = at.old.map(|it| it.filter(|it| !it.rest.is_empty()));
            let place = context.with(index.min(7));
            let more = place.with(at.old[0].is_some().into());
            if !self.bit(more, !at.new.rest.is_empty()) {
                break;
            }
            let (id, old_ids) = self.count(place, layouts.count(), &mut at)?;
            let (id, old_ids) = (LayoutId(id as u32), old_ids.map(|it| LayoutId(it as u32)));
            let mut value = Versions {
                new: &[],
                old: [None; 2],
            };
            if C::WRITES {
                value.new = layouts.take(id, &mut at.new, &mut self.fuel)?;
            }
            for ((old, cursor), old_id) in value.old.iter_mut().zip(&mut at.old).zip(old_ids) {
                if let Some(cursor) = cursor {
                    let bytes = layouts.take(old_id, cursor, &mut self.fuel)?;
                    *old = (old_id == id).then_some(bytes);
                }
            }
            self.value(&layouts, id, BitContext(id.0).with(PARTS), value)?;
        }
        Ok(())
    }

    /// Codes a length or an index that is below `end`. Gives it, and those of the old versions.
    fn count(
        &mut self,
        context: BitContext,
        end: usize,
        at: &mut Cursors<'_>,
    ) -> Result<(usize, [usize; 2]), LoadError> {
        let [last, older] =
            (at.old.each_mut()).map(|it| it.as_mut().map_or(Ok(0), |it| it.length()));
        let (old, new) = (
            [last?, older?],
            if C::WRITES { at.new.length()? } else { 0 },
        );
        let context = context.with(LENGTH).with(old[0].min(3) as u32);
        let change = (self.model).signed(&mut self.coder, context, new as i64 - old[0] as i64);
        let new = u32::try_from((old[0] as i64).wrapping_add(change)).map(|it| it as usize);
        let new = new.ok().filter(|it| *it < end).ok_or(LoadError::Invalid)?;
        if !C::WRITES {
            write_count(new, &mut self.out);
        }
        self.put(&[]).map(|()| (new, old))
    }

    fn value(
        &mut self,
        layouts: &FileLayouts,
        id: LayoutId,
        context: BitContext,
        value: Versions<'_>,
    ) -> Result<(), LoadError> {
        if layouts.size(id) == Some(0) {
            return self.fuel.step();
        }
        if let [Some(last), older] = value.old {
            let history =
                u32::from(older.is_none_or(|it| it == last)) << 1 | u32::from(self.was_same);
            self.was_same = self.bit(context.with(SAME + history), C::WRITES && value.new == last);
            if self.was_same {
                return self.put(last);
            }
        }
        self.fuel.enter()?;
        let at = &mut value.cursors();
        match *layouts.get(id) {
            Layout::Scalar(scalar) => self.integer(context, scalar.bytes(), value),
            Layout::Float(bytes, precision) => {
                self.float(context, FloatGrid::new(bytes, precision), value)
            }
            Layout::Rotation(bytes, precision) => match RotationGrid::new(bytes, precision) {
                Some(grid) => self.rotation(context, grid, value),
                None => self.four_floats(context, FloatGrid::new(bytes, precision), value),
            },
            Layout::Text => self.text(context, at),
            Layout::Option(item) => {
                let lengths = self.count(context, 2, at)?;
                self.items(layouts, (item, context), lengths, at)
            }
            Layout::List(item) => {
                let lengths = self.count(context, usize::MAX, at)?;
                self.items(layouts, (item, context), lengths, at)
            }
            Layout::Array(item, len) => self.items(layouts, (item, context), (len, [len; 2]), at),
            Layout::Struct(ref record) => self.fields(layouts, record, context, at),
            Layout::Enum { ref variants, .. } => {
                let (variant, old) = self.count(context, variants.len(), at)?;
                for (cursor, old) in at.old.iter_mut().zip(old) {
                    cursor.take_if(|_| old != variant);
                }
                self.fields(
                    layouts,
                    &variants[variant],
                    context.with(PARTS + variant as u32),
                    at,
                )
            }
        }?;
        self.fuel.leave();
        Ok(())
    }

    #[inline]
    fn part(
        &mut self,
        layouts: &FileLayouts,
        id: LayoutId,
        context: BitContext,
        at: &mut Cursors<'_>,
    ) -> Result<(), LoadError> {
        let mut value = Versions {
            new: &[],
            old: [None; 2],
        };
        if C::WRITES {
            value.new = layouts.take(id, &mut at.new, &mut self.fuel)?;
        }
        for (old, cursor) in value.old.iter_mut().zip(&mut at.old) {
            if let Some(cursor) = cursor {
                *old = Some(layouts.take(id, cursor, &mut self.fuel)?);
            }
        }
        self.value(layouts, id, context, value)
    }

    fn fields(
        &mut self,
        layouts: &FileLayouts,
        record: &Record,
        context: BitContext,
        at: &mut Cursors<'_>,
    ) -> Result<(), LoadError> {
        let mut fields = (PARTS..).zip(&record.fields);
        fields.try_for_each(|(index, field)| self.part(layouts, field.1, context.with(index), at))
    }

    fn items(
        &mut self,
        layouts: &FileLayouts,
        (item, context): (LayoutId, BitContext),
        (len, old_lens): (usize, [usize; 2]),
        at: &mut Cursors<'_>,
    ) -> Result<(), LoadError> {
        for index in 0..len {
            for (cursor, old_len) in at.old.iter_mut().zip(old_lens) {
                cursor.take_if(|_| index >= old_len);
            }
            self.part(layouts, item, context.with(PARTS), at)?;
        }
        Ok(())
    }

    fn text(&mut self, context: BitContext, at: &mut Cursors<'_>) -> Result<(), LoadError> {
        for index in 0..self.count(context, usize::MAX, at)?.0 {
            let byte = at.new.rest.get(index).copied().unwrap_or(0);
            let byte = self.number(context.with(PARTS), byte.into());
            self.put(&[byte as u8])?;
        }
        Ok(())
    }

    /// Codes a number by how far it lies from its last value, or from its trend if that has done better.
    fn follow(&mut self, context: BitContext, new: i64, [last, older]: [Option<i64>; 2]) -> i64 {
        let length = |it: i64| u64::BITS - it.unsigned_abs().leading_zeros();
        let change = last.zip(older).map_or(0, |it| it.0.wrapping_sub(it.1));
        let forecasts = [0, change].map(|it| last.unwrap_or(0).wrapping_add(it));
        let forecast = forecasts[usize::from(*self.model.trend(context.with(TREND)) >= 0)];
        let pace = last.map_or(5, |_| length(change).div_ceil(2).min(4));
        let odds = context.with(MISS + 6 * pace + self.last_miss);
        let miss = (self.model).signed(&mut self.coder, odds, new.wrapping_sub(forecast));
        let new = forecast.wrapping_add(miss);
        let [held, followed] = forecasts.map(|it| length(new.wrapping_sub(it)) as i8);
        let trend = self.model.trend(context.with(TREND));
        *trend = trend.saturating_add(held - followed);
        self.last_miss = [0, 1, 2, 3, 3, 4, 4, 5][length(miss).min(7) as usize];
        new
    }

    /// Eight bytes at a time.
    fn integer(
        &mut self,
        context: BitContext,
        bytes: usize,
        value: Versions<'_>,
    ) -> Result<(), LoadError> {
        for start in (0..bytes).step_by(8) {
            let len = (bytes - start).min(8);
            let (lane, spare) = (value.slice(start, len), 64 - 8 * len);
            let signed = |bytes| (read_bits(bytes) << spare) as i64 >> spare;
            let context = context.with(PARTS + start as u32);
            let new = self.follow(context, signed(lane.new), lane.old.map(|it| it.map(signed)));
            self.put(&new.to_le_bytes()[..len])?;
        }
        Ok(())
    }

    fn float(
        &mut self,
        context: BitContext,
        grid: FloatGrid,
        value: Versions<'_>,
    ) -> Result<(), LoadError> {
        let bits = read_bits(value.new);
        let key = C::WRITES.then(|| grid.key(bits)).flatten();
        let bits = if grid.is_exact() || self.bit(context.with(ON_GRID), key.is_some()) {
            let old = value.old.map(|it| grid.nearest_key(read_bits(it?)));
            grid.value(self.follow(context, key.unwrap_or(0), old))
        } else {
            self.number(context.with(UNROUNDED), bits)
        };
        self.put(&bits.to_le_bytes()[..grid.bytes])
    }

    fn four_floats(
        &mut self,
        context: BitContext,
        grid: FloatGrid,
        value: Versions<'_>,
    ) -> Result<(), LoadError> {
        (0..4).try_for_each(|index| {
            let part = value.slice(index * grid.bytes, grid.bytes);
            self.float(context.with(PARTS + index as u32), grid, part)
        })
    }

    fn rotation(
        &mut self,
        context: BitContext,
        grid: RotationGrid,
        value: Versions<'_>,
    ) -> Result<(), LoadError> {
        let key = C::WRITES.then(|| grid.key(grid.parts(value.new))).flatten();
        if !self.bit(context.with(ON_GRID), key.is_some()) {
            return self.four_floats(context.with(UNROUNDED), grid.0, value);
        }
        let (mut key, old) = (
            key.unwrap_or_default(),
            value.old.map(|it| it.map(|it| grid.parts(it))),
        );
        let largest = old[0].map_or(3, |it| grid.largest(it));
        let moved = self.number(context.with(LENGTH), (key.implied ^ largest) as u64);
        key.implied = (moved & 3) as usize ^ largest;
        let was_negative = old[0].is_some_and(|it| it[key.implied] >> (8 * grid.0.bytes - 1) == 1);
        key.is_negative =
            self.bit(context.with(SIGN), key.is_negative != was_negative) != was_negative;
        for index in (0..4).filter(|it| *it != key.implied) {
            let old = old.map(|it| grid.0.nearest_key(it?[index]));
            key.keys[index] = self.follow(context.with(PARTS + index as u32), key.keys[index], old);
        }
        (grid.value(key).iter()).try_for_each(|it| self.put(&it.to_le_bytes()[..grid.0.bytes]))
    }
}
