//! What both macro families need.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// The path of the `prediction` crate, under whatever name the user's manifest gives it.
pub(crate) fn runtime_path() -> TokenStream {
    match crate_name("prediction") {
        Ok(FoundCrate::Name(name)) => {
            let name = format_ident!("{name}");
            quote!(::#name)
        }
        // The crate names itself `prediction`, so this holds in it and in its doctests.
        Ok(FoundCrate::Itself) | Err(_) => quote!(::prediction),
    }
}

/// The attributes of a generated impl of a trait that errors mention. The library's own types are
/// left out of the compiler's "is implemented for" hints, where they would only distract.
pub(crate) fn impl_attributes() -> TokenStream {
    let is_itself = |name| matches!(crate_name(name), Ok(FoundCrate::Itself));
    let is_library = is_itself("prediction") || is_itself("prediction-physics");
    let unlisted = is_library.then(|| quote!(#[diagnostic::do_not_recommend]));
    quote!(#[automatically_derived] #unlisted)
}

/// Whether any name among the tokens is wanted.
pub(crate) fn mentions(tokens: impl ToTokens, wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens
        .into_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Ident(name) => wanted(&name),
            TokenTree::Group(group) => mentions(group.stream(), wanted),
            _ => false,
        })
}

/// Collects mistakes, so that one compile reports them all.
#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub(crate) fn into_tokens(self) -> TokenStream {
        self.0.iter().map(syn::Error::to_compile_error).collect()
    }
}
