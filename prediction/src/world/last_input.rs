//! The input that an identity last ran with.

use super::hooks::PredictedIdentity;
use crate::codec::{
    Age, Baselines, BitReader, BitWriter, Data, DecodeError, Differ, Input, Options,
    decode_flagged, encode_flagged,
};
use crate::error::FileError;
use crate::stored::{ValueReader, ValueWriter};

/// The age of an input that no longer repeats.
const EXPIRED: u8 = u8::MAX;

pub(crate) struct LastInput<T: PredictedIdentity> {
    /// As it arrived. This is what server frames carry: a sanitised value may lie off the wire's grid.
    raw: T::Input,
    /// What hooks see.
    pub used: T::Input,
    /// For how many ticks the input has been missing.
    age: <T::Input as Input>::__Age,
}

impl<T: PredictedIdentity> LastInput<T> {
    pub fn new() -> Self {
        Self {
            raw: Data::blank(),
            used: Self::idle(),
            age: Age::new(EXPIRED),
        }
    }

    /// The default, which may be out of range like any other input.
    fn idle() -> T::Input {
        let mut input = T::Input::default();
        input.clean(&Options::NONE);
        T::sanitize_input(&mut input);
        input
    }

    #[inline]
    fn age(&self) -> u8 {
        self.age.get()
    }

    pub fn accept(&mut self, input: &T::Input) {
        self.raw.copy_from(input);
        self.age = Age::new(0);
        self.derive_used();
    }

    /// Stands in for an input that did not come.
    pub fn miss(&mut self, repeat_ticks: u8) {
        if self.age() < repeat_ticks {
            self.age = Age::new(self.age() + 1);
            self.repeat();
        } else if self.age() != EXPIRED {
            *self = Self::new();
        }
    }

    /// Guesses another player's input. One whose inputs were arriving is taken to keep sending.
    pub fn guess(&mut self, repeat_ticks: u8) {
        if self.age() == 0 {
            self.repeat();
        } else {
            self.miss(repeat_ticks);
        }
    }

    fn repeat(&mut self) {
        self.used.clear_edges();
        T::modify_extrapolated_input(&mut self.used);
    }

    fn derive_used(&mut self) {
        if self.age() == EXPIRED {
            self.used = Self::idle();
            return;
        }
        self.used.copy_from(&self.raw);
        T::sanitize_input(&mut self.used);
        (0..self.age()).for_each(|_| self.repeat());
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.raw.copy_from(&other.raw);
        self.used.copy_from(&other.used);
        self.age = other.age;
    }

    pub fn agrees(&self, other: &Self) -> bool {
        self.age() == other.age() && self.used.same(&other.used)
    }

    pub fn diff(&self, other: &Self, out: &mut Differ) {
        out.field("input", |out| {
            self.used.diff(&other.used, &Options::NONE, out);
            let exact = &Options::NONE;
            out.field("ticks_missing", |out| {
                self.age().diff(&other.age(), exact, out)
            });
        });
    }

    pub fn store(&self, out: &mut ValueWriter) {
        out.count(usize::from(self.age() != EXPIRED));
        if self.age() != EXPIRED {
            out.write(&self.age());
            out.write(&self.raw);
        }
    }

    pub fn load(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError> {
        self.age = Age::new(from.read()?);
        from.read_into(&mut self.raw)?;
        self.raw.clean(&Options::NONE);
        self.derive_used();
        Ok(())
    }

    /// Whether the two would be sent alike.
    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        self.age() == other.age() && self.raw.same(&other.raw)
    }

    /// Writes a bit, and the difference if there is one.
    pub fn encode(&self, base: &Self, out: &mut BitWriter) -> bool {
        let changed = !self.same(base);
        out.bit(changed);
        if changed {
            out.varint(self.age().into());
            // An input lies on its grid, so rounding loses nothing.
            let lossless = out.set_lossless(false);
            encode_flagged(&self.raw, Baselines::single(&base.raw), &Options::NONE, out);
            out.set_lossless(lossless);
        }
        changed
    }

    pub fn decode(&mut self, base: &Self, reader: &mut BitReader<'_>) -> Result<(), DecodeError> {
        if !reader.bit()? {
            self.copy_from(base);
            return Ok(());
        }
        let age = u8::try_from(reader.varint()?).map_err(|_| DecodeError::Invalid)?;
        self.age = Age::new(age);
        let base = Baselines::single(&base.raw);
        let lossless = reader.set_lossless(false);
        decode_flagged(&mut self.raw, base, &Options::NONE, reader)?;
        reader.set_lossless(lossless);
        self.derive_used();
        Ok(())
    }
}
