//! The methods of `Data` that do not touch the wire.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{BoundField, Context, field_name, field_path, path, variant_name};
use super::{assertions, privacy};
use crate::data::model::{Field, FieldPrivacy, Variant};
use crate::support::mentions;

pub(super) fn methods(cx: &Context<'_>) -> TokenStream {
    [
        blank, copying, comparing, blending, diff, describe, limits, inputs,
    ]
    .iter()
    .map(|part| part(cx))
    .collect()
}

/// The first variant whose blank needs no box, since a box may hold the enum itself.
fn blank(cx: &Context<'_>) -> TokenStream {
    let (rt, variants) = (&cx.rt, &cx.model.variants);
    let allocates = |variant: &Variant<'_>| {
        let ops = variant.fields.iter().map(|field| cx.ops(field));
        quote!(false #(| #ops::BLANK_ALLOCATES)*)
    };
    let is_recursive = |variant: &&Variant<'_>| {
        variant
            .fields
            .iter()
            .any(|field| mentions(field.ty, &|name| name == "Self" || name == cx.model.name))
    };
    let fallback = variants
        .iter()
        .find(|variant| !is_recursive(variant))
        .or(variants.first());
    let mut body = fallback.map_or_else(
        || quote!(#rt::rejected_field()),
        |variant| cx.blank(variant),
    );
    let mut all_allocate = quote!(true);
    for variant in variants.iter().rev() {
        let (blank, allocates) = (cx.blank(variant), allocates(variant));
        if variant.fields.is_empty() || variants.len() == 1 {
            (body, all_allocate) = (blank, allocates);
        } else {
            body = quote!(if #allocates { #body } else { #blank });
            all_allocate = quote!(if #allocates { #all_allocate } else { false });
        }
    }
    quote! {
        const BLANK_ALLOCATES: ::core::primitive::bool = #all_allocate;

        #[inline]
        fn blank() -> Self { #body }
    }
}

fn copying(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let replace = quote!(*__own = #rt::Data::duplicate(__other););
    let other = [quote!(__other)];
    let copy = cx.for_fields(
        &other,
        |BoundField { ops, a, b, .. }| quote!(#ops::copy_from(#a, #b);),
        replace.clone(),
    );
    let adopt = cx.for_sent_fields(
        &other,
        |BoundField {
             ops, options, a, b, ..
         }| quote!(#ops::adopt(#a, #b, &#options);),
        replace,
    );
    let duplicate_field = |field: &Field<'_>| {
        let BoundField { ops, a, .. } = cx.bind(field);
        quote!(#ops::duplicate(#a))
    };
    let duplicate = cx.match_all(
        &[],
        |_, variant| cx.construct(variant, duplicate_field),
        quote!(),
    );
    quote! {
        #[inline]
        fn copy_from(&mut self, __other: &Self) {
            use #rt::NotCopy as _;
            if !#rt::BlockCopy::<Self>::copy(self, __other) { #copy }
        }

        #[inline]
        fn adopt(&mut self, __other: &Self, _: &#rt::Options) { #adopt }

        #[inline]
        fn duplicate(&self) -> Self { #duplicate }
    }
}

/// Joined with `&`, not `&&`: values mostly agree, and then branches only cost.
fn comparing(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let all = |test: fn(BoundField<'_>) -> TokenStream| {
        let arm = |_, variant: &Variant<'_>| {
            let tests = variant.sent_fields().map(|field| test(cx.bind(field)));
            quote!(true #(& #tests)*)
        };
        cx.match_all(&[quote!(__other)], arm, quote!(false))
    };
    let same = all(|BoundField { ops, a, b, .. }| quote!(#ops::same(#a, #b)));
    let agrees = all(
        |BoundField {
             ops, options, a, b, ..
         }| quote!(#ops::agrees(#a, #b, &#options)),
    );
    quote! {
        #[inline]
        fn same(&self, __other: &Self) -> ::core::primitive::bool { #same }

        #[inline]
        fn agrees(&self, __other: &Self, _: &#rt::Options) -> ::core::primitive::bool { #agrees }
    }
}

fn blending(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let blend_field = |field: &Field<'_>| {
        let BoundField {
            ops, options, a, b, ..
        } = cx.bind(field);
        // The runtime derives it anew from the blend.
        match field.derived {
            true => quote!(#ops::duplicate(#b)),
            false => quote!(#ops::blend(#a, #b, __t, &#options.within(__o))),
        }
    };
    let blend = cx.match_all(
        &[quote!(__next)],
        |_, variant| cx.construct(variant, blend_field),
        quote!(#rt::blend_discrete(__own, __next, __t)),
    );
    let correct = cx.for_sent_fields(
        &[quote!(__predicted), quote!(__verified)],
        |BoundField {
             ops,
             options,
             a,
             b,
             c,
             ..
         }| quote!(#ops::correct(#a, #b, #c, __step, &#options.within(__o));),
        quote!(#rt::correct_discrete(__own, __predicted, __verified, __o);),
    );
    quote! {
        #[inline]
        fn blend(&self, __next: &Self, __t: ::core::primitive::f32, __o: &#rt::Options) -> Self { #blend }

        #[inline]
        fn correct(&mut self, __predicted: &Self, __verified: &Self, __step: #rt::Correction, __o: &#rt::Options) {
            #correct
        }
    }
}

fn diff(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let variants = (cx.model.is_enum && !cx.model.variants.is_empty()).then(|| {
        let paths = cx.model.variants.iter().map(path);
        let names = cx.model.variants.iter().map(variant_name);
        quote! {
            let __name = |__value: &Self| match __value { #(#paths { .. } => #names,)* };
            __out.variant(__name(self), __name(__other));
        }
    });
    let arm = |_, variant: &Variant<'_>| {
        let statements = variant.sent_fields().map(|field| {
            let (
                BoundField {
                    ops, options, a, b, ..
                },
                name,
            ) = (cx.bind(field), field_path(variant, field));
            quote!(#ops::diff(#a, #b, #name, &#options, __out);)
        });
        statements.collect()
    };
    let fields = cx.match_all(&[quote!(__other)], arm, quote!());
    quote! {
        fn diff(&self, __other: &Self, _: &#rt::Options, __out: &mut #rt::Differ) {
            #variants
            #fields
        }
    }
}

fn describe(cx: &Context<'_>) -> TokenStream {
    let (rt, assertions) = (&cx.rt, assertions::generic(cx));
    let variants = cx
        .model
        .variants
        .iter()
        .enumerate()
        .map(|(index, variant)| {
            let fields = variant.sent_fields().map(|field| {
                let (BoundField { ops, options, .. }, name) = (cx.bind(field), field_name(field));
                let privacy = privacy::describe(cx, field);
                quote!(#privacy #ops::describe(#name, &#options.within(__o), __out);)
            });
            match variant_name(variant) {
                Some(name) => {
                    quote!(__out.variant::<Self>(#name, #index, __o, |__out| { #(#fields)* });)
                }
                None => fields.collect(),
            }
        });
    quote! {
        fn describe(__o: &#rt::Options, __out: &mut #rt::Schema) {
            #assertions
            __out.composite::<Self>(|__out| { #(#variants)* });
        }
    }
}

fn limits(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let sent = cx.model.variants.iter().flat_map(Variant::sent_fields);
    let has_limits = |field: &&Field<'_>| field.privacy != Some(FieldPrivacy::ServerOnly);
    let all_ops = sent.filter(has_limits).map(|field| cx.ops(field));
    let arm = |_, variant: &Variant<'_>| {
        let statements = variant.sent_fields().filter(has_limits).map(|field| {
            let (
                BoundField {
                    ops, options, a, ..
                },
                name,
            ) = (cx.bind(field), field_path(variant, field));
            quote!(#ops::measure(#a, #name, &#options, __budget)?;)
        });
        quote!(#(#statements)* ::core::result::Result::Ok(()))
    };
    let measure = cx.match_all(&[], arm, quote!());
    let result = quote!(::core::result::Result<(), #rt::LimitError>);
    quote! {
        const HAS_LIMITS: ::core::primitive::bool = false #(| #all_ops::HAS_LIMITS)*;

        #[inline]
        fn check(&self, __o: &#rt::Options) -> #result {
            #rt::Data::measure(self, __o, &mut #rt::Budget::for_check())
        }

        #[inline]
        fn measure(&self, _: &#rt::Options, __budget: &mut #rt::Budget) -> #result { #measure }
    }
}

fn inputs(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let clean = cx.for_fields(
        &[],
        |BoundField {
             ops, options, a, ..
         }| quote!(#ops::clean(#a, &#options);),
        quote!(),
    );
    let clear_field = |BoundField { field, ops, a, .. }: BoundField<'_>| {
        let is_edge = field.is_edge();
        quote!(#ops::clear_edges(#a, #is_edge);)
    };
    let keep_field = |BoundField {
                          field, ops, a, b, ..
                      }: BoundField<'_>| {
        let is_edge = field.is_edge();
        quote!(#ops::keep_edges(#a, #b, #is_edge);)
    };
    let clear = cx.for_fields(&[], clear_field, quote!());
    let keep = cx.for_fields(&[quote!(__pending)], keep_field, quote!());
    quote! {
        #[inline]
        fn clean(&mut self, _: &#rt::Options) { #clean }

        #[inline]
        fn clear_edges(&mut self) { #clear }

        #[inline]
        fn keep_edges(&mut self, __pending: &Self) { #keep }
    }
}
