//! The traits through which generated code reaches a field, one for each kind of field.
//!
//! If it used `Data` and `Predicted` themselves, a field of the wrong type would fail several
//! bounds in several ways. Here every use fails alike, and the compiler prints the error once.

// Reached only through the hidden module.
#![allow(missing_docs)]

use std::marker::PhantomData;

use super::hooks::Hooks;
use super::tree::{ModuleField, Search, Visit, VisitMut, VisitSplit};
use crate::codec::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Correction, Data, DecodeError, Differ,
    LayoutId, Layouts, LimitError, LoadError, Options, Predicted, Privacy, Schema, StoreReader,
    StoreWriter, Stored, decode_full_with, decode_or_forecast, encode_full_with,
};

/// Stands in for a rejected field's value, in a program that does not compile.
#[must_use]
pub fn rejected_field<T>() -> T {
    unreachable!("the macro reported an error for this field")
}

/// The defaults for constants that the macros give to types with rounded or private fields.
pub trait ExactKey {
    const __PREDICTED_ROUNDS: bool = false;
    const __PREDICTED_PRIVATE: bool = false;
}

impl<T: ?Sized> ExactKey for T {}

/// The default for a constant that the macros give to states with derived fields.
pub trait NoDerivedFields {
    const __PREDICTED_DERIVED: &'static [&'static str] = &[];
}

impl<T: ?Sized> NoDerivedFields for T {}

/// `contains`, for constants.
#[must_use]
pub const fn is_listed(name: &str, list: &[&str]) -> bool {
    const fn equal(a: &[u8], b: &[u8]) -> bool {
        match (a, b) {
            ([x, a @ ..], [y, b @ ..]) => *x == *y && equal(a, b),
            _ => a.is_empty() && b.is_empty(),
        }
    }
    let mut index = 0;
    while index < list.len() && !equal(name.as_bytes(), list[index].as_bytes()) {
        index += 1;
    }
    index < list.len()
}

/// `BlockCopy::<T>::copy` copies a `Copy` type as a block, which is faster than field by field. For any
/// other type it resolves to [`NotCopy::copy`]. It says whether it has copied.
pub struct BlockCopy<T>(PhantomData<T>);

impl<T: Copy> BlockCopy<T> {
    #[inline(always)]
    pub fn copy(into: &mut T, from: &T) -> bool {
        *into = *from;
        true
    }
}

pub trait NotCopy<T> {
    #[inline(always)]
    fn copy(_: &mut T, _: &T) -> bool {
        false
    }
}

impl<T> NotCopy<T> for BlockCopy<T> {}

/// From one list of methods, makes a macro that declares them and one that implements them.
macro_rules! shared_methods {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $(-> $out:ty)? $body:block)*) => {
        macro_rules! declare_shared {
            () => {
                const HAS_LIMITS: bool;
                const ACCEPTS: Accepts;
                const BLANK_ALLOCATES: bool;

                fn blend(this: &Self, next: &Self, t: f32, o: &Options) -> Self;
                $(fn $name($($arg: $ty),*) $(-> $out)?;)*
            };
        }

        macro_rules! implement_shared {
            () => {
                const HAS_LIMITS: bool = <Self as Data>::HAS_LIMITS;
                const ACCEPTS: Accepts = <Self as Data>::ACCEPTS;
                const BLANK_ALLOCATES: bool = <Self as Data>::BLANK_ALLOCATES;

                $(#[inline(always)] fn $name($($arg: $ty),*) $(-> $out)? $body)*
            };
        }
    };
}

shared_methods! {
    fn blank() -> Self { Data::blank() }
    fn copy_from(this: &mut Self, other: &Self) { this.copy_from(other) }
    fn duplicate(this: &Self) -> Self { this.duplicate() }
    fn same(this: &Self, other: &Self) -> bool { this.same(other) }
    fn agrees(this: &Self, sent: &Self, o: &Options) -> bool { this.agrees(sent, o) }
    fn adopt(this: &mut Self, sent: &Self, o: &Options) { this.adopt(sent, o) }
    fn correct(this: &mut Self, predicted: &Self, verified: &Self, step: Correction, o: &Options) {
        this.correct(predicted, verified, step, o)
    }
    fn diff(this: &Self, other: &Self, name: &str, o: &Options, out: &mut Differ) {
        out.field(name, |out| this.diff(other, o, out))
    }
    fn describe(name: &str, o: &Options, out: &mut Schema) {
        out.field(name, |out| <Self as Data>::describe(o, out))
    }
    fn measure(this: &Self, name: &str, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        this.measure(o, budget).map_err(|error| error.in_field(name))
    }
    fn layout(o: &Options, out: &mut Layouts) -> LayoutId { <Self as Stored>::__layout(o.stored_precision(), out) }
    fn store(this: &Self, w: &mut StoreWriter) { this.__store(w) }
    fn load(this: &mut Self, r: &mut StoreReader<'_>) -> Result<(), LoadError> { this.__load(r) }
    fn clean(this: &mut Self, o: &Options) { this.clean(o) }
    fn redact(this: &mut Self, privacy: Option<Privacy>, is_owner: bool) -> bool {
        if privacy.is_none_or(|it| it.allows(is_owner)) {
            return this.redact(is_owner);
        }
        let blank = Data::blank();
        let differs = !this.same(&blank);
        if differs { this.copy_from(&blank) }
        differs
    }
    fn clear_edges(this: &mut Self, is_edge: bool) {
        if is_edge { this.copy_from(&Data::blank()) } else { this.clear_edges() }
    }
    fn keep_edges(this: &mut Self, pending: &Self, is_edge: bool) {
        if !is_edge {
            this.keep_edges(pending);
        } else if this.same(&Data::blank()) {
            this.copy_from(pending);
        }
    }
    fn matches_forecast(this: &Self, base: Baselines<'_, Self>, o: &Options) -> bool {
        this.matches_forecast(base, o)
    }
    fn encode(this: &Self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        this.encode(base, o, w)
    }
    fn decode(
        this: &mut Self, changed: bool, base: Baselines<'_, Self>, o: &Options, r: &mut BitReader<'_>
    ) -> Result<(), DecodeError> {
        decode_or_forecast(this, changed, base, o, r)
    }
    fn forecast(this: &mut Self, base: Baselines<'_, Self>, o: &Options) { this.forecast(base, o) }
    fn encode_full_with(this: &Self, o: &Options, w: &mut BitWriter) { encode_full_with(this, o, w) }
    fn decode_full_with(this: &mut Self, o: &Options, r: &mut BitReader<'_>) -> Result<(), DecodeError> {
        decode_full_with(this, o, r)
    }
}

/// A field without `#[module]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a plain predicted value",
    label = "can't be predicted as it is",
    note = "for plain data, write `#[derive(Predicted)]` above the type's definition",
    note = "for a `#[predicted]` module, write `#[module]` on this field, and hold the module directly or in an array"
)]
pub trait PlainField: Sized {
    declare_shared!();
}

#[diagnostic::do_not_recommend]
impl<T: Predicted> PlainField for T {
    implement_shared!();

    #[inline(always)]
    fn blend(this: &Self, next: &Self, t: f32, o: &Options) -> Self {
        Data::blend(this, next, t, o)
    }
}

/// A field with `#[module]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module, so this field can't have `#[module]`",
    label = "not a module or an array of modules",
    note = "for plain data, remove `#[module]`",
    note = "a module is a `#[predicted]` type with a `#[module] impl PredictedModule`; one that comes and goes is added with `sim.add_module`"
)]
pub trait StaticModuleField: Sized {
    declare_shared!();

    const TREE_HOOKS: Hooks;

    fn visit<'a, V: Visit<'a>>(this: &'a Self, name: &'static str, visitor: &mut V);
    fn visit_mut<'a, V: VisitMut<'a>>(this: &'a mut Self, visitor: &mut V);
    fn visit_split<V: VisitSplit, const N: usize>(
        this: &mut Self,
        siblings: &mut [&mut dyn Search; N],
        visitor: &mut V,
    );
    fn as_search(this: &mut Self) -> &mut dyn Search;
}

#[diagnostic::do_not_recommend]
impl<F: ModuleField> StaticModuleField for F {
    implement_shared!();

    const TREE_HOOKS: Hooks = <F as ModuleField>::TREE_HOOKS;

    #[inline(always)]
    fn blend(this: &Self, next: &Self, t: f32, _: &Options) -> Self {
        this.interpolate_field(next, t)
    }

    #[inline(always)]
    fn visit<'a, V: Visit<'a>>(this: &'a Self, name: &'static str, visitor: &mut V) {
        visitor.field(name, this);
    }

    #[inline(always)]
    fn visit_mut<'a, V: VisitMut<'a>>(this: &'a mut Self, visitor: &mut V) {
        visitor.field(this);
    }

    #[inline(always)]
    fn visit_split<V: VisitSplit, const N: usize>(
        this: &mut Self,
        siblings: &mut [&mut dyn Search; N],
        visitor: &mut V,
    ) {
        visitor.field(this, siblings);
    }

    #[inline(always)]
    fn as_search(this: &mut Self) -> &mut dyn Search {
        this
    }
}
