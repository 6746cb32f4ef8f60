//! Arrays. Short ones are sent like structs, long ones like lists.

use std::array::from_fn;

use super::edit_script::read_length;
use super::sequence::{Sequence, decode_sequence, encode_sequence};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LimitError, MaskReader, MaskWriter, Options, Predicted, Schema, decode_or_forecast,
};

/// Up to this length, a bit for each item is about as short as the edit script for one change.
const MAX_MASKED: usize = 16;

impl<T: Data, const N: usize> Sequence for [T; N] {
    type Item = T;

    fn count(&self) -> usize {
        N
    }

    fn slot(&mut self, index: usize) -> &mut T {
        &mut self[index]
    }
}

impl<T: Predicted, const N: usize> Predicted for [T; N] {}

impl<T: Data, const N: usize> Data for [T; N] {
    const HAS_LIMITS: bool = T::HAS_LIMITS;
    const ACCEPTS: Accepts = T::ACCEPTS;
    const BLANK_ALLOCATES: bool = T::BLANK_ALLOCATES;

    check_by_measuring!();

    #[inline]
    fn blank() -> Self {
        from_fn(|_| T::blank())
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        self.iter_mut()
            .zip(other)
            .for_each(|(own, other)| own.copy_from(other));
    }

    #[inline]
    fn duplicate(&self) -> Self {
        from_fn(|i| self[i].duplicate())
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(own, other)| own.same(other))
    }

    #[inline]
    fn agrees(&self, sent: &Self, o: &Options) -> bool {
        self.iter().zip(sent).all(|(own, sent)| own.agrees(sent, o))
    }

    #[inline]
    fn adopt(&mut self, sent: &Self, o: &Options) {
        self.iter_mut()
            .zip(sent)
            .for_each(|(own, sent)| own.adopt(sent, o));
    }

    #[inline]
    fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
        from_fn(|i| self[i].blend(&next[i], t, o))
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
        for (i, own) in self.iter_mut().enumerate() {
            own.correct(&predicted[i], &verified[i], step, o);
        }
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        for (i, (own, other)) in self.iter().zip(other).enumerate() {
            if out.differs(own, other, o) {
                out.item(i, |out| own.diff(other, o, out));
            }
        }
    }

    fn describe(o: &Options, out: &mut Schema) {
        out.line(&format!("array of {N}"));
        out.field("[]", |out| T::describe(o, out));
    }

    #[inline]
    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        if T::HAS_LIMITS {
            for (i, item) in self.iter().enumerate() {
                item.measure(o, budget).map_err(|error| error.in_item(i))?;
            }
        }
        Ok(())
    }

    fn clean(&mut self, o: &Options) {
        self.iter_mut().for_each(|item| item.clean(o));
    }

    fn redact(&mut self, is_owner: bool) -> bool {
        self.iter_mut()
            .fold(false, |any, item| any | item.redact(is_owner))
    }

    fn clear_edges(&mut self) {
        self.iter_mut().for_each(T::clear_edges);
    }

    fn keep_edges(&mut self, pending: &Self) {
        self.iter_mut()
            .zip(pending)
            .for_each(|(own, pending)| own.keep_edges(pending));
    }

    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        if N > MAX_MASKED {
            return encode_sequence(self, base, o, w);
        }
        let mut mask = MaskWriter::begin(N, w);
        for (i, item) in self.iter().enumerate() {
            mask.mark(i, item.encode(base.map(|items| &items[i]), o, w), w);
        }
        mask.finish(w)
    }

    #[inline]
    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        if N > MAX_MASKED {
            if read_length(N, r)? != N {
                return Err(DecodeError::Invalid);
            }
            return decode_sequence(self, N, base, o, r);
        }
        let mask = MaskReader::begin(N, r)?;
        for (i, item) in self.iter_mut().enumerate() {
            decode_or_forecast(item, mask.changed(i, r), base.map(|items| &items[i]), o, r)?;
        }
        Ok(())
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
        for (i, item) in self.iter_mut().enumerate() {
            item.forecast(base.map(|items| &items[i]), o);
        }
    }
}
