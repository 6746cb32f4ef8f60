//! `Option` and `Box`.

use super::data::{decode_full_with, encode_full_with};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LimitError, MaskWriter, Options, Predicted, Schema, blend_discrete, correct_discrete,
};

impl<T: Predicted> Predicted for Option<T> {}

impl<T: Data> Data for Option<T> {
    const HAS_LIMITS: bool = T::HAS_LIMITS;
    const ACCEPTS: Accepts = T::ACCEPTS;

    check_by_measuring!();

    #[inline]
    fn blank() -> Self {
        None
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        match (self, other) {
            (Some(own), Some(other)) => own.copy_from(other),
            (own, _) => *own = other.duplicate(),
        }
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.as_ref().map(T::duplicate)
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(own), Some(other)) => own.same(other),
            _ => self.is_none() && other.is_none(),
        }
    }

    #[inline]
    fn agrees(&self, sent: &Self, o: &Options) -> bool {
        match (self, sent) {
            (Some(own), Some(sent)) => own.agrees(sent, o),
            _ => self.is_none() && sent.is_none(),
        }
    }

    #[inline]
    fn adopt(&mut self, sent: &Self, o: &Options) {
        match (self, sent) {
            (Some(own), Some(sent)) => own.adopt(sent, o),
            (own, _) => *own = sent.duplicate(),
        }
    }

    #[inline]
    fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
        match (self, next) {
            (Some(own), Some(next)) => Some(own.blend(next, t, o)),
            _ => blend_discrete(self, next, t),
        }
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
        match (self, predicted, verified) {
            (Some(own), Some(predicted), Some(verified)) => {
                own.correct(predicted, verified, step, o)
            }
            (own, ..) => correct_discrete(own, predicted, verified, o),
        }
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        let name = |option: &Self| if option.is_some() { "Some" } else { "None" };
        match (self, other) {
            (Some(own), Some(other)) => own.diff(other, o, out),
            _ => out.variant(name(self), name(other)),
        }
    }

    fn describe(o: &Options, out: &mut Schema) {
        out.line("Option");
        T::describe(o, out);
    }

    #[inline]
    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        self.as_ref().map_or(Ok(()), |own| own.measure(o, budget))
    }

    fn clean(&mut self, o: &Options) {
        if let Some(own) = self {
            own.clean(o);
        }
    }

    fn redact(&mut self, is_owner: bool) -> bool {
        self.as_mut().is_some_and(|own| own.redact(is_owner))
    }

    fn clear_edges(&mut self) {
        if let Some(own) = self {
            own.clear_edges();
        }
    }

    fn keep_edges(&mut self, pending: &Self) {
        if let (Some(own), Some(pending)) = (self, pending) {
            own.keep_edges(pending);
        }
    }

    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        match (self, base.filter_map(Self::as_ref)) {
            (None, None) => return false,
            (None, Some(_)) => w.bit(true),
            (Some(own), None) => encode_full_with(own, o, w),
            (Some(own), Some(base)) => {
                let mut mask = MaskWriter::begin_variant(1, w);
                mask.mark(0, own.encode(base, o, w), w);
                return mask.finish(w);
            }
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
        match base.filter_map(Self::as_ref) {
            None => decode_full_with(self.get_or_insert_with(T::blank), o, r),
            Some(_) if r.bit()? => {
                *self = None;
                Ok(())
            }
            Some(base) => self.get_or_insert_with(T::blank).decode(base, o, r),
        }
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
        match base.filter_map(Self::as_ref) {
            Some(base) => self.get_or_insert_with(T::blank).forecast(base, o),
            None => *self = None,
        }
    }
}

impl<T: Predicted> Predicted for Box<T> {}

impl<T: Data> Data for Box<T> {
    // These two don't ask `T`, which may contain this box.
    const HAS_LIMITS: bool = true;
    const BLANK_ALLOCATES: bool = true;
    const ACCEPTS: Accepts = T::ACCEPTS;

    check_by_measuring!();

    fn blank() -> Self {
        Self::new(T::blank())
    }

    fn copy_from(&mut self, other: &Self) {
        T::copy_from(self, other);
    }

    fn duplicate(&self) -> Self {
        Self::new(T::duplicate(self))
    }

    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }

    fn agrees(&self, sent: &Self, o: &Options) -> bool {
        T::agrees(self, sent, o)
    }

    fn adopt(&mut self, sent: &Self, o: &Options) {
        T::adopt(self, sent, o);
    }

    fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
        Self::new(T::blend(self, next, t, o))
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
        T::correct(self, predicted, verified, step, o);
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        T::diff(self, other, o, out);
    }

    fn describe(o: &Options, out: &mut Schema) {
        T::describe(o, out);
    }

    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        budget.nested::<T>(1, &Options::NONE, |budget| T::measure(self, o, budget))
    }

    fn clean(&mut self, o: &Options) {
        T::clean(self, o);
    }

    fn redact(&mut self, is_owner: bool) -> bool {
        T::redact(self, is_owner)
    }

    fn clear_edges(&mut self) {
        T::clear_edges(self);
    }

    fn keep_edges(&mut self, pending: &Self) {
        T::keep_edges(self, pending);
    }

    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        T::encode(self, base.map(|boxed| &**boxed), o, w)
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        r.nested::<T>(1, &Options::NONE, |r| {
            T::decode(self, base.map(|boxed| &**boxed), o, r)
        })
    }

    fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
        T::forecast(self, base.map(|boxed| &**boxed), o);
    }
}
