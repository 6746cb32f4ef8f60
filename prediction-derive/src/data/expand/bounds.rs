//! The where clause of the generated impls.

use proc_macro2::TokenStream;
use syn::visit::{self, Visit};
use syn::{Generics, Ident, TypePath, WherePredicate, parse_quote};

use super::context::Context;
use crate::data::model::DataRole;
use crate::support::mentions;

pub(super) fn generics(cx: &Context<'_>, runtime: &TokenStream) -> Generics {
    let (model, rt) = (cx.model, &cx.rt);
    let parameters: Vec<_> = model
        .generics
        .type_params()
        .map(|parameter| &parameter.ident)
        .collect();
    let mut predicates: Vec<WherePredicate> = Vec::new();
    let mut uses = ParameterUses {
        parameters: &parameters,
        found: Vec::new(),
    };
    for field in model.fields() {
        let ty = field.ty;
        if field.module.is_none() {
            // Bounding the field's whole type would never resolve if the type is recursive.
            uses.visit_type(ty);
        } else if mentions(ty, &|name| parameters.contains(&name)) {
            predicates.push(parse_quote!(#ty: #rt::ModuleField));
        }
    }
    predicates.extend(
        uses.found
            .iter()
            .map(|ty| -> WherePredicate { parse_quote!(#ty: #runtime::Predicted) }),
    );

    // A state's rejected fields have been replaced, which a derive can't do.
    let rejected = model.role != DataRole::State
        && (model.variants.iter()).any(|variant| !variant.rejected.is_empty());
    if rejected || !model.generics.params.is_empty() {
        // The binder defers the test, so that a rejected `Rc` is not reported a second time.
        predicates.push(
            parse_quote!(for<'__any> Self: ::core::marker::Send + ::core::marker::Sync + 'static),
        );
    }
    predicates.extend(parameters.iter().map(|name| -> WherePredicate {
        parse_quote!(#name: ::core::marker::Send + ::core::marker::Sync + 'static)
    }));

    let mut generics = model.generics.clone();
    generics.make_where_clause().predicates.extend(predicates);
    generics
}

/// Finds the parameters, and their associated types, of which a field holds values.
struct ParameterUses<'a> {
    parameters: &'a [&'a Ident],
    found: Vec<&'a TypePath>,
}

impl<'a> Visit<'a> for ParameterUses<'a> {
    fn visit_type_path(&mut self, ty: &'a TypePath) {
        let is_parameter = |name: &Ident| self.parameters.contains(&name);
        let segments = &ty.path.segments;
        let generic = match &ty.qself {
            Some(qself) => mentions(&qself.ty, &is_parameter),
            None => segments
                .first()
                .is_some_and(|first| is_parameter(&first.ident)),
        };
        if generic {
            self.found.push(ty);
        } else if segments
            .last()
            .is_none_or(|last| last.ident != "PhantomData")
        {
            visit::visit_type_path(self, ty);
        }
    }
}
