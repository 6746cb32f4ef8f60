//! `redact`, and what the schema says of private fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{BoundField, Context, field_name};
use crate::data::model::{Field, FieldPrivacy, Variant};

fn path(cx: &Context<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let rt = &cx.rt;
    Some(match field.privacy? {
        FieldPrivacy::OwnerOnly => quote!(#rt::Privacy::OwnerOnly),
        FieldPrivacy::ServerOnly => quote!(#rt::Privacy::ServerOnly),
    })
}

/// A statement for `describe`.
pub(super) fn describe(cx: &Context<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let (privacy, name) = (path(cx, field)?, field_name(field));
    Some(quote!(__out.private(#name, #privacy);))
}

/// Wraps the statement that runs the hooks of a module field.
pub(super) fn visit(cx: &Context<'_>, field: &Field<'_>, visit: TokenStream) -> TokenStream {
    match path(cx, field) {
        Some(privacy) => quote!(__visitor.private(#privacy, |__visitor| { #visit });),
        None => visit,
    }
}

pub(super) fn redact(cx: &Context<'_>) -> TokenStream {
    let option = quote!(::core::option::Option);
    let redact_field = |field: &Field<'_>| {
        let BoundField { ops, a, .. } = cx.bind(field);
        let privacy = match path(cx, field) {
            Some(privacy) => quote!(#option::Some(#privacy)),
            None => quote!(#option::None),
        };
        quote!(#ops::redact(#a, #privacy, __is_owner))
    };
    let arm = |_, variant: &Variant<'_>| {
        let fields = variant.sent_fields().map(redact_field);
        quote!(false #(| #fields)*)
    };
    let body = cx.match_all(&[], arm, quote!());
    quote! {
        #[inline]
        fn redact(&mut self, __is_owner: ::core::primitive::bool) -> ::core::primitive::bool { #body }
    }
}
