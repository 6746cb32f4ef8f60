//! `encode`, `decode` and `forecast`. The runtime's `struct_layout` module owns the bits.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Member;

use super::context::{A, BoundField, Context, path, pattern};
use crate::data::model::{Field, Variant};

pub(super) fn methods(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let [encode, decode, forecast] = match &cx.model.variants[..] {
        [] => [(); 3].map(|()| quote!(#rt::rejected_field())),
        [only] => single_variant(cx, only),
        _ => [encode_enum(cx), decode_enum(cx), forecast_enum(cx)],
    };
    let base = quote!(__base: #rt::Baselines<'_, Self>, _: &#rt::Options);
    // A struct's forecast is straight-line code, which belongs inside the loop over rows.
    let (foreseen, inline) = match &cx.model.variants[..] {
        [only] => (matches_forecast(cx, only, &base), quote!(#[inline(always)])),
        _ => (quote!(), quote!(#[inline])),
    };
    quote! {
        #foreseen

        #[inline]
        fn encode(&self, #base, __w: &mut #rt::BitWriter) -> ::core::primitive::bool { #encode }

        #[inline]
        fn decode(&mut self, #base, __r: &mut #rt::BitReader<'_>) -> ::core::result::Result<(), #rt::DecodeError> {
            #decode
        }

        #inline
        fn forecast(&mut self, #base) { #forecast }
    }
}

fn matches_forecast(cx: &Context<'_>, variant: &Variant<'_>, base: &TokenStream) -> TokenStream {
    let own = pattern(variant, A);
    let fields = variant.sent_fields().map(|field| {
        let BoundField {
            ops, options, a, ..
        } = cx.bind(field);
        let test = quote!(#ops::matches_forecast(#a, __part, &#options));
        with_baselines(cx, variant, field, test)
    });
    quote! {
        #[inline(always)]
        fn matches_forecast(&self, #base) -> ::core::primitive::bool {
            let #own = self;
            true #(& #fields)*
        }
    }
}

fn single_variant(cx: &Context<'_>, variant: &Variant<'_>) -> [TokenStream; 3] {
    let (own, all) = (pattern(variant, A), all_fields(variant));
    let [encode, decode, forecast] = with_motion(cx, variant).unwrap_or_else(|| {
        [
            encode_fields(cx, variant, &all, quote!(begin)),
            decode_fields(cx, variant, &all, None),
            forecast_fields(cx, variant, &all),
        ]
    });
    [
        encode,
        quote!(#decode ::core::result::Result::Ok(())),
        forecast,
    ]
    .map(|body| quote!(let #own = self; #body))
}

/// For a struct that has a field with `__moved_by`. It is sent as two: that transform with its
/// velocity, and the other fields, which seldom change.
fn with_motion(cx: &Context<'_>, variant: &Variant<'_>) -> Option<[TokenStream; 3]> {
    let (rt, fields) = (&cx.rt, &variant.fields);
    let transform = fields.iter().find(|it| it.moved_by.is_some())?;
    let (member, other) = (
        &transform.member,
        Member::Named(transform.moved_by.clone()?),
    );
    let (a, b) = (
        cx.bind(transform).a,
        cx.bind(fields.iter().find(|it| it.member == other)?).a,
    );
    let rest: Vec<_> = fields
        .iter()
        .filter(|it| ![member, &other].contains(&&it.member))
        .collect();
    let moved = quote!(#rt::MovedTransform {
        transforms: __base.map(|__whole| &__whole.#member),
        velocities: __base.map(|__whole| &__whole.#other),
    });
    let encode = encode_fields(cx, variant, &rest, quote!(begin));
    let decode = decode_fields(cx, variant, &rest, Some(quote!(__outer.changed(1, __r))));
    let forecast = forecast_fields(cx, variant, &rest);
    Some([
        quote! {
            let mut __outer = #rt::MaskWriter::begin(2, __w);
            __outer.mark(0, #moved.encode(#a, #b, __w), __w);
            __outer.mark(1, { #encode }, __w);
            __outer.finish(__w)
        },
        quote! {
            let __outer = #rt::MaskReader::begin(2, __r)?;
            #moved.decode(#a, #b, __outer.changed(0, __r), __r)?;
            #decode
        },
        quote!(#moved.forecast(#a, #b); #forecast),
    ])
}

fn all_fields<'a, 'f>(variant: &'a Variant<'f>) -> Vec<&'a Field<'f>> {
    variant.sent_fields().collect()
}

/// Runs `body` with `__part` as the baselines of a field, which the newest baseline has.
fn with_baselines(
    cx: &Context<'_>,
    variant: &Variant<'_>,
    field: &Field<'_>,
    body: TokenStream,
) -> TokenStream {
    let (path, member) = (path(variant), &field.member);
    let pattern = quote!(#path { #member: __field, .. });
    if cx.model.variants.len() == 1 {
        return quote!({
            let __part = __base.map(|#pattern| __field);
            #body
        });
    }
    let option = quote!(::core::option::Option);
    quote! {
        if let #option::Some(__part) = __base.filter_map(|__value| {
            if let #pattern = __value { #option::Some(__field) } else { #option::None }
        }) {
            #body
        }
    }
}

fn encode_fields(
    cx: &Context<'_>,
    variant: &Variant<'_>,
    fields: &[&Field<'_>],
    begin: TokenStream,
) -> TokenStream {
    let (rt, count) = (&cx.rt, fields.len());
    if count == 0 {
        return quote!(false);
    }
    let fields = fields.iter().enumerate().map(|(index, field)| {
        let BoundField {
            ops, options, a, ..
        } = cx.bind(field);
        let body = quote!(__mask.mark(#index, #ops::encode(#a, __part, &#options, __w), __w););
        with_baselines(cx, variant, field, body)
    });
    quote! {
        let mut __mask = #rt::MaskWriter::#begin(#count, __w);
        #(#fields)*
        __mask.finish(__w)
    }
}

/// `changed` is the first argument of the mask of a group.
fn decode_fields(
    cx: &Context<'_>,
    variant: &Variant<'_>,
    fields: &[&Field<'_>],
    changed: Option<TokenStream>,
) -> TokenStream {
    let (rt, count) = (&cx.rt, fields.len());
    let begin = match changed {
        Some(changed) => quote!(begin_group(#changed, #count, __r)),
        None => quote!(begin(#count, __r)),
    };
    let fields = fields.iter().enumerate().map(|(index, field)| {
        let BoundField {
            ops, options, a, ..
        } = cx.bind(field);
        let body = quote!(#ops::decode(#a, __mask.changed(#index, __r), __part, &#options, __r)?;);
        with_baselines(cx, variant, field, body)
    });
    quote! {
        let __mask = #rt::MaskReader::#begin?;
        #(#fields)*
    }
}

fn forecast_fields(cx: &Context<'_>, variant: &Variant<'_>, fields: &[&Field<'_>]) -> TokenStream {
    let fields = fields.iter().map(|field| {
        let BoundField {
            ops, options, a, ..
        } = cx.bind(field);
        with_baselines(
            cx,
            variant,
            field,
            quote!(#ops::forecast(#a, __part, &#options);),
        )
    });
    fields.collect()
}

/// Binds `__variants`.
fn variants(cx: &Context<'_>) -> TokenStream {
    let (rt, count) = (&cx.rt, cx.model.variants.len());
    let arms = cx.model.variants.iter().enumerate().map(|(index, variant)| {
        let (path, has_fields) = (path(variant), variant.sent_fields().next().is_some());
        quote!(#path { .. } => #rt::Variants { count: #count, old: #index, old_has_fields: #has_fields },)
    });
    quote!(let __variants = match __base.newest { #(#arms)* };)
}

/// Makes `self` this variant, keeping its allocations if it already is, and runs `body` on it.
fn as_variant(cx: &Context<'_>, variant: &Variant<'_>, body: TokenStream) -> TokenStream {
    let (path, own, blank) = (path(variant), pattern(variant, A), cx.blank(variant));
    if variant.fields.is_empty() {
        return quote!(*self = #blank;);
    }
    quote! {
        if !::core::matches!(self, #path { .. }) {
            *self = #blank;
        }
        if let #own = self { #body }
    }
}

fn encode_enum(cx: &Context<'_>) -> TokenStream {
    let arm = |index, variant: &Variant<'_>| {
        let delta = encode_fields(cx, variant, &all_fields(variant), quote!(begin_variant));
        let full = variant.sent_fields().map(|field| {
            let BoundField {
                ops, options, a, ..
            } = cx.bind(field);
            quote!(#ops::encode_full_with(#a, &#options, __w);)
        });
        quote! {
            if __variants.old == #index {
                #delta
            } else {
                __variants.write_switch(#index, __w);
                #(#full)*
                true
            }
        }
    };
    let (variants, matched) = (variants(cx), cx.match_all(&[], arm, quote!()));
    quote!(#variants #matched)
}

fn decode_enum(cx: &Context<'_>) -> TokenStream {
    let (rt, variants) = (&cx.rt, variants(cx));
    let arms = cx
        .model
        .variants
        .iter()
        .enumerate()
        .map(|(index, variant)| {
            let delta = decode_fields(cx, variant, &all_fields(variant), None);
            let full = variant.sent_fields().map(|field| {
                let BoundField {
                    ops, options, a, ..
                } = cx.bind(field);
                quote!(#ops::decode_full_with(#a, &#options, __r)?;)
            });
            let body = as_variant(
                cx,
                variant,
                quote!(if __switch.is_some() { #(#full)* } else { #delta }),
            );
            quote!(#index => { #body })
        });
    quote! {
        #variants
        let __switch = __variants.read_switch(__r)?;
        match __switch.unwrap_or(__variants.old) {
            #(#arms)*
            _ => return ::core::result::Result::Err(#rt::DecodeError::Invalid),
        }
        ::core::result::Result::Ok(())
    }
}

fn forecast_enum(cx: &Context<'_>) -> TokenStream {
    let arms = cx.model.variants.iter().map(|variant| {
        let (path, body) = (
            path(variant),
            as_variant(
                cx,
                variant,
                forecast_fields(cx, variant, &all_fields(variant)),
            ),
        );
        quote!(#path { .. } => { #body })
    });
    quote!(match __base.newest { #(#arms)* })
}
