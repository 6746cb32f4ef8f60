//! Checks of options that need a type or a constant's value, and so run in the compiler.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::context::Context;
use super::{map_keys, options};
use crate::data::check::{BAD_PRECISION, EMPTY_RANGE};
use crate::data::model::{FieldOption, Number, OptionValue};
use crate::support::mentions;

const DERIVED_MEMORY: &str = "this module changes its own state in simulation hooks, which deriving would wipe: remove `derived`";

/// The assertions that stand alone as items, which even `cargo check` evaluates.
pub(super) fn standalone(cx: &Context<'_>) -> TokenStream {
    let assertions = all(cx)
        .into_iter()
        .filter(|assertion| !needs_impl(cx, assertion));
    quote!(#(const _: () = #assertions;)*)
}

/// The assertions that mention `Self` or a parameter, as statements for a method.
pub(super) fn generic(cx: &Context<'_>) -> TokenStream {
    let assertions = all(cx)
        .into_iter()
        .filter(|assertion| needs_impl(cx, assertion));
    quote!(#(const { #assertions };)*)
}

fn needs_impl(cx: &Context<'_>, assertion: &TokenStream) -> bool {
    let generics = cx.model.generics;
    let is_local = |name: &Ident| {
        name == "Self"
            || generics
                .type_params()
                .any(|parameter| parameter.ident == *name)
            || generics
                .const_params()
                .any(|parameter| parameter.ident == *name)
            || generics
                .lifetimes()
                .any(|parameter| parameter.lifetime.ident == *name)
    };
    mentions(assertion, &is_local)
}

fn all(cx: &Context<'_>) -> Vec<TokenStream> {
    let rt = &cx.rt;
    let mut assertions = Vec::new();
    for field in cx.model.fields() {
        let ops = cx.ops(field);
        assertions.extend(map_keys::assertions(cx, field.ty));
        if field.derived && field.module.is_some() {
            let span = Span::call_site().located_at(field.ty.span());
            let panic = quote_spanned!(span=> ::core::panic!(#DERIVED_MEMORY));
            assertions.push(quote! {
                match #ops::TREE_HOOKS.has(#rt::Hooks::MEMORY) { false => {} true => #panic }
            });
        }
        for option in &field.options {
            let mut require = |condition: TokenStream, message: &str| {
                let panic = quote_spanned!(option.name.span()=> ::core::panic!(#message));
                assertions.push(quote!(match #condition { true => {} false => #panic }));
            };
            if let Some((kind, message)) = needed_type(option) {
                require(quote!(#ops::ACCEPTS.has(#rt::Accepts::#kind)), &message);
            }
            match &option.setting {
                OptionValue::Range(min, max) => {
                    let (min, max) = (options::float(min), options::float(max));
                    require(
                        quote!(#rt::Options::is_valid_range(#min, #max)),
                        EMPTY_RANGE,
                    );
                }
                OptionValue::Precision(step) => {
                    let step = options::float(step);
                    require(
                        quote!(#rt::Options::is_valid_precision(#step)),
                        BAD_PRECISION,
                    );
                }
                _ => {}
            }
        }
    }
    assertions
}

/// The kind of type that an option needs, and what to say if the field has another.
fn needed_type(option: &FieldOption) -> Option<(TokenStream, String)> {
    const NESTED: &str = "remove it, or put it on the fields of your own type";
    let is_float = |bound| matches!(Number::of(bound), Some(Number::Float(_)));
    let name = &option.name;
    Some(match &option.setting {
        OptionValue::Range(min, max) if is_float(min) || is_float(max) => (
            quote!(FLOAT),
            "this `range` is for floats and their vectors: for an integer, write whole numbers"
                .to_owned(),
        ),
        OptionValue::Range(..) => (
            quote!(RANGE),
            format!("`range` is for numbers and vectors: {NESTED}"),
        ),
        OptionValue::Precision(_) | OptionValue::Half => (
            quote!(ROUNDING),
            format!("`{name}` is for floats, their vectors and quaternions: {NESTED}"),
        ),
        OptionValue::Angle => (
            quote!(FLOAT),
            format!("`angle` is for floats and their vectors: {NESTED}"),
        ),
        OptionValue::MaxLen(_) => (
            quote!(LENGTH),
            format!("`max_len` is for strings, lists, maps and sets: {NESTED}"),
        ),
        OptionValue::Snap | OptionValue::Edge | OptionValue::Derived | OptionValue::Private(_) => {
            return None;
        }
    })
}
