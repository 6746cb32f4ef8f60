//! From the checked model to impls.
//!
//! A struct is treated as an enum of one variant. Every path is absolute and every local name
//! starts with two underscores, so that nothing in the user's scope can capture them.

mod assertions;
mod bounds;
mod context;
mod derived;
mod encoding;
mod map_keys;
mod options;
mod privacy;
mod state;
mod stored;
mod values;

use proc_macro2::TokenStream;
use quote::quote;

use self::context::Context;
use super::model::{DataModel, DataRole};
use crate::support::{impl_attributes, runtime_path};

pub(super) fn model(model: &DataModel<'_>) -> TokenStream {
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
    data.extend(encoding::methods(&cx));
    data.extend(privacy::redact(&cx));
    let mut output = implement(quote!(#rt::Data), data);
    output.extend(implement(quote!(#rt::Stored), stored::methods(&cx)));
    if model.is_state {
        let mut items = state::items(&cx);
        items.extend(derived::methods(&cx));
        output.extend(implement(quote!(#rt::State), items));
    }
    if model.role != DataRole::State {
        output.extend(implement(quote!(#runtime::Predicted), TokenStream::new()));
    }
    if model.role == DataRole::Input {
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

    let mut constants = options::constants(rt, model);
    constants.extend(map_keys::markers(&cx));
    constants.extend(derived::names(&cx));
    if !constants.is_empty() {
        output.extend(quote!(impl #parameters #name #arguments #bounds { #constants }));
    }
    output.extend(assertions::standalone(&cx));
    output
}
