//! Wrappers that change how a field is stored or compared.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use prediction::__private::{
    Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ, LayoutId,
    Layouts, LimitError, LoadError, Options, Precision, Schema, StoreReader, StoreWriter, Stored,
    encode_full,
};
use prediction::Predicted;

/// Exact settings that seldom change. Every snapshot points to one copy, so that a row is small,
/// and copying or comparing it is a matter of one pointer.
#[derive(Clone, Debug)]
pub(crate) struct Interned<T>(Arc<T>);

impl<T: Data + Clone> Interned<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }

    pub fn edit(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }

    /// Points to an equal value that was decoded before. Many server frames carry a new identity in
    /// full, and without this their copies would live on side by side.
    fn intern(&mut self) {
        const LIMIT: usize = 4096;
        type Known = HashMap<(TypeId, Vec<u8>), Weak<dyn Any + Send + Sync>>;
        thread_local!(static KNOWN: RefCell<Known> = RefCell::default());
        let (mut bits, mut bytes) = (BitWriter::default(), Vec::new());
        encode_full(&*self.0, &mut bits);
        bits.to_bytes(&mut bytes);
        let key = (TypeId::of::<T>(), bytes);
        KNOWN.with_borrow_mut(|known| {
            let held = known.get(&key).and_then(Weak::upgrade);
            match held.and_then(|it| it.downcast().ok()) {
                Some(held) => self.0 = held,
                None => {
                    if known.len() == LIMIT {
                        known.clear();
                    }
                    known.insert(key, Arc::<T>::downgrade(&self.0) as _);
                }
            }
        });
    }

    /// Like `same`, but an equal value is shared from now on, which makes the next call quick.
    #[inline]
    pub fn share_if_same(&mut self, other: &Self) -> bool {
        let same = self.same(other);
        if same {
            self.copy_from(other);
        }
        same
    }
}

impl<T> Deref for Interned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Data + Clone> Stored for Interned<T> {
    fn __layout(precision: Precision, out: &mut Layouts) -> LayoutId {
        T::__layout(precision, out)
    }

    fn __store(&self, w: &mut StoreWriter) {
        T::__store(&self.0, w);
    }

    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError> {
        let mut loaded = T::blank();
        loaded.__load(r)?;
        if !loaded.same(self) {
            *self = Self::new(loaded);
            self.intern();
        }
        Ok(())
    }
}

impl<T: Predicted + Clone> Predicted for Interned<T> {}

impl<T: Data + Clone> Data for Interned<T> {
    const HAS_LIMITS: bool = T::HAS_LIMITS;

    fn blank() -> Self {
        Self::new(T::blank())
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.0, &other.0) {
            self.0 = Arc::clone(&other.0);
        }
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.clone()
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || T::same(self, other)
    }

    #[inline]
    fn agrees(&self, sent: &Self, _: &Options) -> bool {
        self.same(sent)
    }

    #[inline]
    fn adopt(&mut self, sent: &Self, _: &Options) {
        self.copy_from(sent);
    }

    #[inline]
    fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
        if t <= 0.0 { self } else { next }.clone()
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, _: Correction, _: &Options) {
        if !predicted.same(verified) {
            self.copy_from(verified);
        }
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        T::diff(self, other, o, out);
    }

    fn describe(o: &Options, out: &mut Schema) {
        T::describe(o, out);
    }

    fn check(&self, o: &Options) -> Result<(), LimitError> {
        T::check(self, o)
    }

    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        T::measure(self, o, budget)
    }

    fn clean(&mut self, o: &Options) {
        self.edit().clean(o);
    }

    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, out: &mut BitWriter) -> bool {
        !Arc::ptr_eq(&self.0, &base.newest.0)
            && T::encode(self, Baselines::single(base.newest), o, out)
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        T::decode(self.edit(), Baselines::single(base.newest), o, reader)?;
        self.intern();
        Ok(())
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
        self.copy_from(base.newest);
    }
}

/// A result of motion, on which peers may differ while a body is awake.
#[derive(Clone, Debug, Default)]
pub(crate) struct Approximate<T>(pub T);

impl<T: Data> Stored for Approximate<T> {
    fn __layout(precision: Precision, out: &mut Layouts) -> LayoutId {
        T::__layout(precision, out)
    }

    fn __store(&self, w: &mut StoreWriter) {
        T::__store(&self.0, w);
    }

    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError> {
        self.0.__load(r)
    }
}

impl<T: Predicted> Predicted for Approximate<T> {}

impl<T: Data> Data for Approximate<T> {
    const HAS_LIMITS: bool = T::HAS_LIMITS;

    fn blank() -> Self {
        Self(T::blank())
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        self.0.copy_from(&other.0);
    }

    #[inline]
    fn duplicate(&self) -> Self {
        Self(self.0.duplicate())
    }

    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.0.same(&other.0)
    }

    #[inline]
    fn agrees(&self, sent: &Self, o: &Options) -> bool {
        self.0.agrees(&sent.0, o)
    }

    #[inline]
    fn adopt(&mut self, sent: &Self, o: &Options) {
        self.0.adopt(&sent.0, o);
    }

    #[inline]
    fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
        if t <= 0.0 { self } else { next }.duplicate()
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, _: Correction, _: &Options) {
        if !predicted.same(verified) {
            self.copy_from(verified);
        }
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        if !out.is_lenient() {
            self.0.diff(&other.0, o, out);
        }
    }

    fn describe(o: &Options, out: &mut Schema) {
        T::describe(o, out);
    }

    #[inline]
    fn check(&self, o: &Options) -> Result<(), LimitError> {
        self.0.check(o)
    }

    #[inline]
    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        self.0.measure(o, budget)
    }

    fn clean(&mut self, o: &Options) {
        self.0.clean(o);
    }

    #[inline]
    fn encode(&self, base: Baselines<'_, Self>, o: &Options, out: &mut BitWriter) -> bool {
        self.0.encode(base.map(|it| &it.0), o, out)
    }

    #[inline]
    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        self.0.decode(base.map(|it| &it.0), o, reader)
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, o: &Options) {
        self.0.forecast(base.map(|it| &it.0), o);
    }
}
