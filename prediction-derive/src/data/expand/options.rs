//! Each field's options, as a constant.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Ident};

use super::Context;
use crate::data::model::{Field, Number, Setting};

fn constant_name(field: &Field<'_>) -> Ident {
    format_ident!("__PREDICTED_OPTIONS_{}", field.number)
}

/// An expression of the type `Options`.
pub(super) fn of(cx: &Context<'_>, field: &Field<'_>) -> TokenStream {
    let (rt, name) = (&cx.rt, constant_name(field));
    if field.options.is_empty() {
        quote!(#rt::Options::NONE)
    } else {
        quote!(Self::#name)
    }
}

pub(super) fn constants(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let constants = cx
        .model
        .fields()
        .filter(|field| !field.options.is_empty())
        .map(|field| {
            let name = constant_name(field);
            let calls = field.options.iter().map(|option| call(&option.setting));
            quote!(const #name: #rt::Options = #rt::Options::NONE #(#calls)*;)
        });
    constants.collect()
}

fn call(setting: &Setting) -> TokenStream {
    match setting {
        Setting::Range(min, max) => {
            let (low, high, min, max) = (integer(min), integer(max), float(min), float(max));
            quote!(.range(#min, #max).integer_range(#low, #high))
        }
        Setting::Precision(step) => {
            let step = float(step);
            quote!(.precision(#step))
        }
        Setting::MaxLen(len) => quote!(.max_len((#len) as ::core::primitive::usize)),
        Setting::Half => quote!(.half()),
        Setting::Angle => quote!(.angle()),
        Setting::Snap => quote!(.snap()),
        Setting::Edge => quote!(.edge()),
    }
}

/// A literal is converted here, since in a cast it would first have to fit an `i32`.
pub(super) fn float(expr: &Expr) -> TokenStream {
    match Number::of(expr).map(|number| Literal::f64_suffixed(number.as_float())) {
        Some(literal) => quote!(#literal),
        None => quote!((#expr) as ::core::primitive::f64),
    }
}

fn integer(expr: &Expr) -> TokenStream {
    let value = match Number::of(expr) {
        Some(Number::Integer(value)) => value,
        Some(Number::Float(value)) => value as i128,
        None => return quote!((#expr) as ::core::primitive::i128),
    };
    quote!(#value)
}
