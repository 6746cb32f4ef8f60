//! Refuses map and set keys with rounded or private fields, since two of them could arrive as one.
//!
//! A type with such a field has an inherent constant, which hides that of the trait `ExactKey`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{GenericArgument, PathArguments, PathSegment, Type, TypePath};

use super::context::Context;
use crate::data::model::OptionValue;

const ROUNDED_KEY: &str = "a key can't have `precision` or `half` fields, since two keys could round to one: remove the option, or use integers";

const PRIVATE_KEY: &str = "a key can't have `owner_only` or `server_only` fields, since two keys could go blank alike: put the option on the whole map or set";

/// The inherent constants, if this type rounds or has private fields.
pub(super) fn markers(cx: &Context<'_>) -> TokenStream {
    let mut options = cx.model.fields().flat_map(|field| &field.options);
    let rounds = options.any(|option| {
        matches!(
            option.setting,
            OptionValue::Precision(_) | OptionValue::Half
        )
    });
    let is_private = cx.model.fields().any(|field| field.privacy.is_some());
    let names = [
        rounds.then(|| quote!(__PREDICTED_ROUNDS)),
        is_private.then(|| quote!(__PREDICTED_PRIVATE)),
    ];
    let names = names.into_iter().flatten();
    quote!(#(#[doc(hidden)] pub const #names: ::core::primitive::bool = true;)*)
}

/// One assertion for each type that is named in a key within `ty`.
pub(super) fn assertions(cx: &Context<'_>, ty: &Type) -> Vec<TokenStream> {
    let rt = &cx.rt;
    let mut keys = KeyFinder::default();
    keys.visit_type(ty);
    let assertion = |key: &&TypePath| {
        let span = Span::call_site().located_at(key.span());
        let [rounded, private] =
            [ROUNDED_KEY, PRIVATE_KEY].map(|it| quote_spanned!(span=> ::core::panic!(#it)));
        quote!({
            use #rt::ExactKey as _;
            match <#key>::__PREDICTED_ROUNDS { false => {} true => #rounded }
            match <#key>::__PREDICTED_PRIVATE { false => {} true => #private }
        })
    };
    keys.found.iter().map(assertion).collect()
}

#[derive(Default)]
struct KeyFinder<'a> {
    in_key: bool,
    found: Vec<&'a TypePath>,
}

impl<'a> Visit<'a> for KeyFinder<'a> {
    fn visit_type_path(&mut self, ty: &'a TypePath) {
        let last = ty.path.segments.last();
        if last.is_some_and(|last| last.ident == "PhantomData") {
            return;
        }
        if self.in_key {
            self.found.push(ty);
        } else if let Some(key) = last.and_then(key_of) {
            self.in_key = true;
            self.visit_generic_argument(key);
            self.in_key = false;
        }
        visit::visit_type_path(self, ty);
    }
}

fn key_of(segment: &PathSegment) -> Option<&GenericArgument> {
    let is_keyed = segment.ident == "BTreeMap" || segment.ident == "BTreeSet";
    match &segment.arguments {
        PathArguments::AngleBracketed(list) if is_keyed => list.args.first(),
        _ => None,
    }
}
