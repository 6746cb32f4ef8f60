//! `#[module]` and `#[identity]`.
//!
//! `parse` reads the attribute and the impl's header, `cfg` resolves conditional items, `check`
//! sorts the items into a [`model::ImplModel`], and `expand` writes the impls. Each stage repairs
//! or drops what it reports, so that rustc has nothing to add.

mod associated_types;
mod cfg;
mod check;
mod derived;
mod expand;
mod forbidden_calls;
mod model;
mod parse;
mod signature;
mod syntax;

use proc_macro2::TokenStream;

pub(crate) use model::ImplKind;

use crate::support::Errors;

pub(crate) fn run(kind: ImplKind, options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut output = match parse::item(kind, item.clone(), &mut errors) {
        Some(block) => {
            if let Some(branches) = cfg::split(kind, &options, &block) {
                return branches;
            }
            match parse::header(kind, options, block, &mut errors) {
                parse::Parsed::Hooks(header) => expand::all(&check::items(*header, &mut errors)),
                parse::Parsed::Unrelated(tokens) => tokens,
            }
        }
        None => item,
    };
    output.extend(errors.into_tokens());
    output
}
