//! `#[predicted]` on a type, which hands the work to a hidden derive.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Path, Token, parse_quote};

use super::refused_types;
use crate::support::{Errors, runtime_path};

pub(crate) fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut input) = syn::parse2::<DeriveInput>(item.clone()) else {
        let message = "`#[predicted]` goes on a struct or an enum; an impl takes `#[module]` or `#[identity]`";
        let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    if !arguments.is_empty() {
        errors.at(
            arguments,
            "options go on fields: write a bare `#[predicted]` on the type",
        );
    }
    for attribute in &mut input.attrs {
        drop_conflicting_derives(attribute, &mut errors);
    }

    match &mut input.data {
        Data::Struct(data) => data
            .fields
            .iter_mut()
            .for_each(refused_types::replace_refused),
        Data::Enum(data) => (data.variants.iter_mut())
            .flat_map(|variant| &mut variant.fields)
            .for_each(refused_types::replace_refused),
        Data::Union(_) => {}
    }

    let (runtime, errors) = (runtime_path(), errors.into_tokens());
    quote! {
        #errors
        #[derive(#runtime::__private::PredictedState)]
        #input
    }
}

/// Removes `Predicted` and `Input` from a derive list, since their impls would conflict with the
/// state's.
fn drop_conflicting_derives(attribute: &mut Attribute, errors: &mut Errors) {
    if !attribute.path().is_ident("derive") {
        return;
    }
    let Ok(paths) = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
    else {
        return;
    };
    let (conflicting, others): (Vec<_>, Vec<_>) = paths.iter().partition(|path| {
        path.segments
            .last()
            .is_some_and(|last| last.ident == "Predicted" || last.ident == "Input")
    });
    for derive in &conflicting {
        errors.at(
            derive,
            "a type is a `#[predicted]` state or a derived plain value, not both: remove one",
        );
    }
    if !conflicting.is_empty() {
        *attribute = parse_quote!(#[derive(#(#others),*)]);
    }
}
