//! What every generated method shares: matching on variants, and binding their fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member};

use super::options;
use crate::data::model::{DataModel, Field, Variant};

pub(super) struct Context<'a> {
    pub model: &'a DataModel<'a>,
    /// The runtime's hidden module.
    pub rt: TokenStream,
}

impl Context<'_> {
    /// The path through which a field's methods are called.
    pub fn ops(&self, field: &Field<'_>) -> TokenStream {
        let (rt, ty) = (&self.rt, field.ty);
        let kind = if field.module.is_some() {
            quote!(StaticModuleField)
        } else {
            quote!(PlainField)
        };
        quote!(<#ty as #rt::#kind>)
    }

    /// The variant with each field given by `value`.
    pub fn construct(
        &self,
        variant: &Variant<'_>,
        value: impl Fn(&Field<'_>) -> TokenStream,
    ) -> TokenStream {
        let (rt, path, rejected) = (&self.rt, path(variant), &variant.rejected);
        let members = variant.fields.iter().map(|field| &field.member);
        let values = variant.fields.iter().map(value);
        quote!(#path { #(#members: #values,)* #(#rejected: #rt::rejected_field(),)* })
    }

    pub fn blank(&self, variant: &Variant<'_>) -> TokenStream {
        self.construct(variant, |field| {
            let ops = self.ops(field);
            quote!(#ops::blank())
        })
    }

    /// Matches `self` and the `others` to the same variant, binding their fields as `A`, `B` and
    /// `C`. `mixed` is for different variants.
    pub fn match_all(
        &self,
        others: &[TokenStream],
        arm: impl Fn(usize, &Variant<'_>) -> TokenStream,
        mixed: TokenStream,
    ) -> TokenStream {
        if self.model.variants.is_empty() {
            let rt = &self.rt;
            return quote!(#rt::rejected_field());
        }
        let arms = self
            .model
            .variants
            .iter()
            .enumerate()
            .map(|(index, variant)| {
                let patterns = [A, B, C][..=others.len()]
                    .iter()
                    .map(|side| pattern(variant, side));
                let body = arm(index, variant);
                quote!((#(#patterns,)*) => { #body })
            });
        let can_mix = self.model.variants.len() > 1 && !others.is_empty();
        let mixed = can_mix.then(|| quote!((__own, ..) => { #mixed }));
        quote!(match (self, #(#others,)*) { #(#arms)* #mixed })
    }

    /// Like `match_all`, with a statement for each field.
    pub fn for_fields(
        &self,
        others: &[TokenStream],
        statement: impl Fn(BoundField<'_>) -> TokenStream,
        mixed: TokenStream,
    ) -> TokenStream {
        let arm = |_, variant: &Variant<'_>| {
            variant
                .fields
                .iter()
                .map(|field| statement(self.bind(field)))
                .collect()
        };
        let matched = self.match_all(others, arm, mixed);
        quote!(let () = #matched;)
    }

    /// Like `for_fields`, without the derived ones.
    pub fn for_sent_fields(
        &self,
        others: &[TokenStream],
        statement: impl Fn(BoundField<'_>) -> TokenStream,
        mixed: TokenStream,
    ) -> TokenStream {
        let if_sent = |bound: BoundField<'_>| match bound.field.derived {
            true => quote!(),
            false => statement(bound),
        };
        self.for_fields(others, if_sent, mixed)
    }

    pub fn bind<'f>(&self, field: &'f Field<'f>) -> BoundField<'f> {
        BoundField {
            field,
            ops: self.ops(field),
            options: options::of(&self.rt, field),
            a: binding(A, field),
            b: binding(B, field),
            c: binding(C, field),
        }
    }
}

pub(super) const A: &str = "a";
const B: &str = "b";
const C: &str = "c";

/// A field inside a match arm.
pub(super) struct BoundField<'a> {
    pub field: &'a Field<'a>,
    pub ops: TokenStream,
    pub options: TokenStream,
    pub a: Ident,
    pub b: Ident,
    pub c: Ident,
}

fn binding(side: &str, field: &Field<'_>) -> Ident {
    format_ident!("__{side}{}", field.number)
}

pub(super) fn path(variant: &Variant<'_>) -> TokenStream {
    match variant.name {
        Some(name) => quote!(Self::#name),
        None => quote!(Self),
    }
}

pub(super) fn pattern(variant: &Variant<'_>, side: &str) -> TokenStream {
    let path = path(variant);
    let members = variant.fields.iter().map(|field| &field.member);
    let bindings = variant.fields.iter().map(|field| binding(side, field));
    quote!(#path { #(#members: #bindings,)* .. })
}

pub(super) fn field_name(field: &Field<'_>) -> String {
    match &field.member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(super) fn variant_name(variant: &Variant<'_>) -> Option<String> {
    variant.name.map(|name| name.unraw().to_string())
}

/// As it appears in diffs and errors: `current`, or `Rifle.ammo` in an enum.
pub(super) fn field_path(variant: &Variant<'_>, field: &Field<'_>) -> String {
    match variant_name(variant) {
        Some(variant) => format!("{variant}.{}", field_name(field)),
        None => field_name(field),
    }
}
