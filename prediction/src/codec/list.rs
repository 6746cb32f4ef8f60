//! `Vec` and `VecDeque`.

use std::collections::VecDeque;

use super::edit_script::read_length;
use super::sequence::{Sequence, decode_sequence, encode_sequence, item_baselines};
use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LimitError, Options, Predicted, Schema, blend_discrete, correct_discrete,
};

macro_rules! lists {
    ($($list:ident, $push:ident;)*) => {$(
        impl<T: Data> Sequence for $list<T> {
            type Item = T;

            fn count(&self) -> usize {
                self.len()
            }

            #[inline]
            fn slot(&mut self, index: usize) -> &mut T {
                if index == self.len() {
                    self.$push(T::blank());
                }
                &mut self[index]
            }
        }

        impl<T: Predicted> Predicted for $list<T> {}

        impl<T: Data> Data for $list<T> {
            const HAS_LIMITS: bool = true;
            const ACCEPTS: Accepts = T::ACCEPTS.with(Accepts::LENGTH);

            check_by_measuring!();

            fn blank() -> Self {
                Self::new()
            }

            #[inline]
            fn copy_from(&mut self, other: &Self) {
                self.truncate(other.len());
                self.iter_mut().zip(other).for_each(|(own, other)| own.copy_from(other));
                self.extend(other.iter().skip(self.len()).map(T::duplicate));
            }

            fn duplicate(&self) -> Self {
                self.iter().map(T::duplicate).collect()
            }

            #[inline]
            fn same(&self, other: &Self) -> bool {
                self.len() == other.len() && self.iter().zip(other).all(|(own, other)| own.same(other))
            }

            #[inline]
            fn agrees(&self, sent: &Self, o: &Options) -> bool {
                self.len() == sent.len() && self.iter().zip(sent).all(|(own, sent)| own.agrees(sent, o))
            }

            fn adopt(&mut self, sent: &Self, o: &Options) {
                self.truncate(sent.len());
                self.iter_mut().zip(sent).for_each(|(own, sent)| own.adopt(sent, o));
                self.extend(sent.iter().skip(self.len()).map(T::duplicate));
            }

            fn blend(&self, next: &Self, t: f32, o: &Options) -> Self {
                if self.len() != next.len() {
                    return blend_discrete(self, next, t);
                }
                self.iter().zip(next).map(|(own, next)| own.blend(next, t, o)).collect()
            }

            fn correct(&mut self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
                if self.len() != predicted.len() || self.len() != verified.len() {
                    return correct_discrete(self, predicted, verified, o);
                }
                for (own, (predicted, verified)) in self.iter_mut().zip(predicted.iter().zip(verified)) {
                    own.correct(predicted, verified, step, o);
                }
            }

            fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
                if self.len() != other.len() {
                    out.field("len", |out| out.report(self.len(), other.len()));
                }
                for (i, (own, other)) in self.iter().zip(other).enumerate() {
                    if out.differs(own, other, o) {
                        out.item(i, |out| own.diff(other, o, out));
                    }
                }
            }

            fn describe(o: &Options, out: &mut Schema) {
                out.collection(stringify!($list), o);
                out.field("[]", |out| T::describe(&o.for_items(), out));
            }

            #[inline]
            fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
                budget.nested::<T>(self.len(), o, |budget| {
                    if T::HAS_LIMITS {
                        for (i, item) in self.iter().enumerate() {
                            item.measure(&o.for_items(), budget).map_err(|error| error.in_item(i))?;
                        }
                    }
                    Ok(())
                })
            }

            fn clean(&mut self, o: &Options) {
                self.iter_mut().for_each(|item| item.clean(o));
            }

            fn redact(&mut self, is_owner: bool) -> bool {
                self.iter_mut().fold(false, |any, item| any | item.redact(is_owner))
            }

            fn clear_edges(&mut self) {
                self.iter_mut().for_each(T::clear_edges);
            }

            fn keep_edges(&mut self, pending: &Self) {
                self.iter_mut().zip(pending).for_each(|(own, pending)| own.keep_edges(pending));
            }

            fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
                encode_sequence(self, base, &o.for_items(), w)
            }

            fn decode(&mut self, base: Baselines<'_, Self>, o: &Options, r: &mut BitReader<'_>) -> Result<(), DecodeError> {
                let len = read_length(base.newest.len(), r)?;
                self.truncate(len);
                r.nested::<T>(len, o, |r| decode_sequence(self, len, base, &o.for_items(), r))
            }

            fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
                self.truncate(base.newest.len());
                for i in 0..base.newest.len() {
                    self.slot(i).forecast(item_baselines(base, i, i), o);
                }
            }
        }
    )*};
}

lists! {
    Vec, push;
    VecDeque, push_back;
}
