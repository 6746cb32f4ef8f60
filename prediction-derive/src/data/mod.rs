//! `#[predicted]`, `#[derive(Predicted)]` and `#[derive(Input)]`.

mod attribute;
mod check;
mod expand;
mod model;
mod parse;
mod refused_types;

use proc_macro2::TokenStream;

pub(crate) use attribute::attribute;
pub(crate) use model::DataRole;

use crate::support::Errors;

/// Reports every mistake, and still implements the traits, so that no other error follows.
pub(crate) fn derive(role: DataRole, item: TokenStream) -> TokenStream {
    let input = match syn::parse2(item) {
        Ok(input) => input,
        Err(error) => return syn::Error::into_compile_error(error),
    };
    let mut errors = Errors::default();
    let mut model = parse::model(role, &input, &mut errors);
    check::model(&mut model, &input, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(expand::model(&model));
    output
}
