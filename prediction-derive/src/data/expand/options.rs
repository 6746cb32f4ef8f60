//! Each field's options, as a constant.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Ident};

use crate::data::model::{DataModel, Field, Number, OptionValue};

fn constant_name(field: &Field<'_>) -> Ident {
    format_ident!("__PREDICTED_OPTIONS_{}", field.number)
}

/// An expression of the type `Options`.
pub(super) fn of(rt: &TokenStream, field: &Field<'_>) -> TokenStream {
    let name = constant_name(field);
    if field.options.is_empty() {
        quote!(#rt::Options::NONE)
    } else {
        quote!(Self::#name)
    }
}

pub(super) fn constants(rt: &TokenStream, model: &DataModel<'_>) -> TokenStream {
    let constants = model
        .fields()
        .filter(|field| !field.options.is_empty())
        .map(|field| {
            let name = constant_name(field);
            let calls = field.options.iter().map(|option| call(&option.setting));
            quote!(const #name: #rt::Options = #rt::Options::NONE #(#calls)*;)
        });
    constants.collect()
}

fn call(setting: &OptionValue) -> TokenStream {
    match setting {
        OptionValue::Range(min, max) => {
            let (low, high, min, max) = (integer(min), integer(max), float(min), float(max));
            quote!(.range(#min, #max).integer_range(#low, #high))
        }
        OptionValue::Precision(step) => {
            let step = float(step);
            quote!(.precision(#step))
        }
        OptionValue::MaxLen(len) => quote!(.max_len((#len) as ::core::primitive::usize)),
        OptionValue::Half => quote!(.half()),
        OptionValue::Angle => quote!(.angle()),
        OptionValue::Snap => quote!(.snap()),
        OptionValue::Edge => quote!(.edge()),
        OptionValue::Derived | OptionValue::Private(_) => quote!(),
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
