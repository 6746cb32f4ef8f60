//! From the checked model to impls.
//!
//! A struct is treated as an enum of one variant. Every path is absolute and every local name
//! starts with two underscores, so that nothing in the user's scope can capture them.

mod assertions;
mod bounds;
mod keys;
mod options;
mod state;
mod values;
mod wire;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member};

use super::model::{Field, Model, Role, Variant};
use crate::runtime_path;
use crate::support::impl_attributes;

pub(super) fn model(model: &Model<'_>) -> TokenStream {
    let runtime = runtime_path();
    let cx = Context {
        model,
        rt: quote!(#runtime::__private),
    };
    let generics = bounds::generics(&cx, &runtime);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (name, rt) = (model.name, &cx.rt);
    let attributes = impl_attributes();
    let implement = |what: TokenStream, items: TokenStream| {
        quote! {
            #attributes
            impl #parameters #what for #name #arguments #bounds { #items }
        }
    };

    let mut data = values::methods(&cx);
    data.extend(wire::methods(&cx));
    let mut output = implement(quote!(#rt::Data), data);
    if model.is_state {
        output.extend(implement(quote!(#rt::State), state::items(&cx)));
    }
    if model.role != Role::State {
        output.extend(implement(quote!(#runtime::Predicted), TokenStream::new()));
    }
    if model.role == Role::Input {
        // A generic input is one only where its derived `Default` applies.
        let mut generics = generics.clone();
        if generics.type_params().next().is_some() {
            generics
                .make_where_clause()
                .predicates
                .push(syn::parse_quote!(Self: ::core::default::Default));
        }
        let bounds = &generics.where_clause;
        output.extend(quote! {
            #[automatically_derived]
            impl #parameters #runtime::Input for #name #arguments #bounds {
                type __Age = ::core::primitive::u8;
            }
        });
    }

    let mut constants = options::constants(&cx);
    constants.extend(keys::marker(&cx));
    if !constants.is_empty() {
        output.extend(quote!(impl #parameters #name #arguments #bounds { #constants }));
    }
    output.extend(assertions::standalone(&cx));
    output
}

struct Context<'a> {
    model: &'a Model<'a>,
    /// The runtime's hidden module.
    rt: TokenStream,
}

impl Context<'_> {
    /// The path through which a field's methods are called.
    fn ops(&self, field: &Field<'_>) -> TokenStream {
        let (rt, ty) = (&self.rt, field.ty);
        let kind = if field.module.is_some() {
            quote!(StaticModuleField)
        } else {
            quote!(PlainField)
        };
        quote!(<#ty as #rt::#kind>)
    }

    /// The variant with each field given by `value`.
    fn construct(
        &self,
        variant: &Variant<'_>,
        value: impl Fn(&Field<'_>) -> TokenStream,
    ) -> TokenStream {
        let (rt, path, rejected) = (&self.rt, path(variant), &variant.rejected);
        let members = variant.fields.iter().map(|field| &field.member);
        let values = variant.fields.iter().map(value);
        quote!(#path { #(#members: #values,)* #(#rejected: #rt::rejected_field(),)* })
    }

    fn blank(&self, variant: &Variant<'_>) -> TokenStream {
        self.construct(variant, |field| {
            let ops = self.ops(field);
            quote!(#ops::blank())
        })
    }

    /// Matches `self` and the `others` to the same variant, binding their fields as `A`, `B` and
    /// `C`. `mixed` is for different variants.
    fn match_all(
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

    /// The same, with a statement for each field.
    fn for_fields(
        &self,
        others: &[TokenStream],
        statement: impl Fn(Bound<'_>) -> TokenStream,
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

    fn bind<'f>(&self, field: &'f Field<'f>) -> Bound<'f> {
        Bound {
            field,
            ops: self.ops(field),
            options: options::of(self, field),
            a: binding(A, field),
            b: binding(B, field),
            c: binding(C, field),
        }
    }
}

const A: &str = "a";
const B: &str = "b";
const C: &str = "c";

/// A field inside a match arm.
struct Bound<'a> {
    field: &'a Field<'a>,
    ops: TokenStream,
    options: TokenStream,
    a: Ident,
    b: Ident,
    c: Ident,
}

fn binding(side: &str, field: &Field<'_>) -> Ident {
    format_ident!("__{side}{}", field.number)
}

fn path(variant: &Variant<'_>) -> TokenStream {
    match variant.name {
        Some(name) => quote!(Self::#name),
        None => quote!(Self),
    }
}

fn pattern(variant: &Variant<'_>, side: &str) -> TokenStream {
    let path = path(variant);
    let members = variant.fields.iter().map(|field| &field.member);
    let bindings = variant.fields.iter().map(|field| binding(side, field));
    quote!(#path { #(#members: #bindings,)* .. })
}

fn field_name(field: &Field<'_>) -> String {
    match &field.member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

fn variant_name(variant: &Variant<'_>) -> Option<String> {
    variant.name.map(|name| name.unraw().to_string())
}

/// As it appears in diffs and errors: `current`, or `Rifle.ammo` in an enum.
fn field_path(variant: &Variant<'_>, field: &Field<'_>) -> String {
    match variant_name(variant) {
        Some(variant) => format!("{variant}.{}", field_name(field)),
        None => field_name(field),
    }
}
