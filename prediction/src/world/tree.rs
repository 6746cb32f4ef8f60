//! The static modules of a state, as a tree of `#[module]` fields.

// Reached only through the hidden module.
#![allow(missing_docs)]

use std::any::{Any, TypeId};

use super::hooks::{Hooks, ModuleGlue, PredictedModule};
use crate::codec::{Data, Privacy};

/// A `#[predicted]` type. Each method passes on the `#[module]` fields, in order.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a predicted state",
    label = "needs `#[predicted]`",
    note = "write `#[predicted]` above the definition of `{Self}`"
)]
pub trait State: Data {
    /// The type's name as written, without generics.
    const NAME: &'static str;
    /// The union of `ModuleField::TREE_HOOKS` over the module fields.
    const FIELD_HOOKS: Hooks;

    fn visit<'a, V: Visit<'a>>(&'a self, visitor: &mut V);
    fn visit_mut<'a, V: VisitMut<'a>>(&'a mut self, visitor: &mut V);
    /// Passes each field together with all the others:
    /// `visitor.field(&mut self.a, &mut [&mut self.b as &mut dyn Search, &mut self.c])`.
    fn visit_split<V: VisitSplit>(&mut self, visitor: &mut V);

    /// Blanks the derived fields.
    #[inline]
    fn __clear_derived(&mut self) {}

    /// Like `visit_mut`, for the derived modules alone.
    #[inline]
    fn __visit_derived<'a, V: VisitMut<'a>>(&'a mut self, _visitor: &mut V) {}
}

pub trait Visit<'a>: Sized {
    fn module<M: PredictedModule>(&mut self, module: &'a M);

    /// Tells the name of the field whose modules come next.
    #[inline]
    fn enter(&mut self, _name: &'static str) {}

    #[inline]
    fn field<F: ModuleField>(&mut self, name: &'static str, field: &'a F) {
        self.enter(name);
        field.each(self);
    }
}

pub trait VisitMut<'a>: Sized {
    fn module<M: PredictedModule>(&mut self, module: &'a mut M);

    #[inline]
    fn field<F: ModuleField>(&mut self, field: &'a mut F) {
        field.each_mut(self);
    }
}

pub trait VisitSplit: Sized {
    fn module<M: PredictedModule>(&mut self, module: &mut M, siblings: &mut dyn Search);

    #[inline(always)]
    fn field<F: ModuleField, const N: usize>(
        &mut self,
        field: &mut F,
        siblings: &mut [&mut dyn Search; N],
    ) {
        field.each_split(siblings, self);
    }

    /// Encloses the visit of a private field.
    #[inline(always)]
    fn private(&mut self, _privacy: Privacy, visit: impl FnOnce(&mut Self)) {
        visit(self);
    }
}

/// Finds modules by type, in field order, without knowing what holds them.
pub trait Search {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any));
    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any));
}

/// What a `#[module]` field may hold: a module, or an array of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a module, so this field can't have `#[module]`",
    label = "not a module",
    note = "remove `#[module]`, or write `#[module] impl PredictedModule for {Self} {{}}`"
)]
pub trait ModuleField: Data + Search {
    /// The hooks of the module and of every module inside it.
    const TREE_HOOKS: Hooks;

    /// Blends through the module's `interpolate` hook.
    #[must_use]
    fn interpolate_field(&self, next: &Self, t: f32) -> Self;
    fn each<'a, V: Visit<'a>>(&'a self, visitor: &mut V);
    fn each_mut<'a, V: VisitMut<'a>>(&'a mut self, visitor: &mut V);
    fn each_split<V: VisitSplit>(&mut self, siblings: &mut dyn Search, visitor: &mut V);
}

#[diagnostic::do_not_recommend]
impl<M: PredictedModule> ModuleField for M {
    const TREE_HOOKS: Hooks = <M as ModuleGlue>::HOOKS.with(M::FIELD_HOOKS);

    #[inline]
    fn interpolate_field(&self, next: &Self, t: f32) -> Self {
        self.interpolate(next, t)
    }

    #[inline]
    fn each<'a, V: Visit<'a>>(&'a self, visitor: &mut V) {
        visitor.module(self);
    }

    #[inline]
    fn each_mut<'a, V: VisitMut<'a>>(&'a mut self, visitor: &mut V) {
        visitor.module(self);
    }

    #[inline(always)]
    fn each_split<V: VisitSplit>(&mut self, siblings: &mut dyn Search, visitor: &mut V) {
        visitor.module(self, siblings);
    }
}

#[diagnostic::do_not_recommend]
impl<F: ModuleField, const N: usize> ModuleField for [F; N] {
    const TREE_HOOKS: Hooks = F::TREE_HOOKS;

    fn interpolate_field(&self, next: &Self, t: f32) -> Self {
        std::array::from_fn(|i| self[i].interpolate_field(&next[i], t))
    }

    fn each<'a, V: Visit<'a>>(&'a self, visitor: &mut V) {
        self.iter().for_each(|field| field.each(visitor));
    }

    fn each_mut<'a, V: VisitMut<'a>>(&'a mut self, visitor: &mut V) {
        self.iter_mut().for_each(|field| field.each_mut(visitor));
    }

    fn each_split<V: VisitSplit>(&mut self, siblings: &mut dyn Search, visitor: &mut V) {
        for index in 0..N {
            let (before, rest) = self.split_at_mut(index);
            let (field, after) = rest.split_at_mut(1);
            let mut neighbours = Both(before, after);
            field[0].each_split(&mut Both(&mut neighbours, &mut *siblings), visitor);
        }
    }
}

/// Searches one place, then another.
pub(crate) struct Both<'a, A: ?Sized, B: ?Sized>(pub &'a mut A, pub &'a mut B);

impl<A: Search + ?Sized, B: Search + ?Sized> Search for Both<'_, A, B> {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.0.find(wanted, found);
        self.1.find(wanted, found);
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.0.find_mut(wanted, found);
        self.1.find_mut(wanted, found);
    }
}

impl<S: Search> Search for [S] {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.iter().for_each(|item| item.find(wanted, found));
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.iter_mut()
            .for_each(|item| item.find_mut(wanted, found));
    }
}

impl<S: Search, const N: usize> Search for [S; N] {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        self.as_slice().find(wanted, found);
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        self.as_mut_slice().find_mut(wanted, found);
    }
}

impl Search for &mut (dyn Search + '_) {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        (**self).find(wanted, found);
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        (**self).find_mut(wanted, found);
    }
}

/// Nothing to find.
impl Search for () {
    fn find<'a>(&'a self, _: TypeId, _: &mut dyn FnMut(&'a dyn Any)) {}
    fn find_mut<'a>(&'a mut self, _: TypeId, _: &mut dyn FnMut(&'a mut dyn Any)) {}
}

#[diagnostic::do_not_recommend]
impl<M: PredictedModule> Search for M {
    fn find<'a>(&'a self, wanted: TypeId, found: &mut dyn FnMut(&'a dyn Any)) {
        Finder(wanted, found).module(self);
    }

    fn find_mut<'a>(&'a mut self, wanted: TypeId, found: &mut dyn FnMut(&'a mut dyn Any)) {
        FinderMut(wanted, found).module(self);
    }
}

pub(crate) struct Finder<'a, 'f>(pub TypeId, pub &'f mut dyn FnMut(&'a dyn Any));

impl<'a> Visit<'a> for Finder<'a, '_> {
    fn module<M: PredictedModule>(&mut self, module: &'a M) {
        if TypeId::of::<M>() == self.0 {
            (self.1)(module);
        } else {
            module.visit(self);
        }
    }
}

pub(crate) struct FinderMut<'a, 'f>(pub TypeId, pub &'f mut dyn FnMut(&'a mut dyn Any));

impl<'a> VisitMut<'a> for FinderMut<'a, '_> {
    fn module<M: PredictedModule>(&mut self, module: &'a mut M) {
        if TypeId::of::<M>() == self.0 {
            (self.1)(module);
        } else {
            module.visit_mut(self);
        }
    }
}
