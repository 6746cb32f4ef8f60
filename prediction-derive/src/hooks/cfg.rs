//! Resolves `cfg` and `cfg_attr` on the items of an impl.
//!
//! An attribute macro sees disabled items and can't evaluate a condition. So it emits the impl
//! twice, with one condition taken as true and as false, each under the attribute again. rustc
//! discards one copy unexpanded, so the cost is linear, and later stages meet no conditions.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, ItemImpl, Meta, Token, parse::Parser};

use super::model::ImplKind;
use super::syntax::attributes;
use crate::support::runtime_path;

/// Both branches for the first condition in `block`, if it has one.
pub(super) fn split(
    kind: ImplKind,
    options: &TokenStream,
    block: &ItemImpl,
) -> Option<TokenStream> {
    let mut items = block.items.clone();
    let mut attrs = items.iter_mut().filter_map(attributes).flatten();
    let predicate = attrs.find_map(|attr| Condition::of(attr))?.predicate;

    let runtime = runtime_path();
    let attribute = format_ident!("{}", kind.attribute());
    let [enabled, disabled] = [true, false].map(|holds| assume(block.clone(), &predicate, holds));
    Some(quote! {
        #[cfg(#predicate)]
        #[#runtime::#attribute(#options)]
        #enabled

        #[cfg(not(#predicate))]
        #[#runtime::#attribute(#options)]
        #disabled
    })
}

fn assume(mut block: ItemImpl, predicate: &TokenStream, holds: bool) -> ItemImpl {
    let predicate = predicate.to_string();
    block.items.retain_mut(|item| {
        let Some(attrs) = attributes(item) else {
            return true;
        };
        for attr in std::mem::take(attrs) {
            match Condition::of(&attr).filter(|found| found.predicate.to_string() == predicate) {
                None => attrs.push(attr),
                Some(Condition { adds: None, .. }) if !holds => return false,
                Some(Condition {
                    adds: Some(adds), ..
                }) if holds => {
                    attrs.extend(adds.into_iter().map(|meta| Attribute {
                        meta,
                        ..attr.clone()
                    }));
                }
                Some(_) => {}
            }
        }
        true
    });
    block
}

struct Condition {
    predicate: TokenStream,
    /// What a `cfg_attr` adds. `None` for a `cfg`.
    adds: Option<Punctuated<Meta, Token![,]>>,
}

impl Condition {
    /// A malformed condition is `None`, and so stays for rustc to report.
    fn of(attr: &Attribute) -> Option<Self> {
        let list = attr.meta.require_list().ok()?;
        let mut tokens = list.tokens.clone().into_iter();
        let predicate: TokenStream = tokens
            .by_ref()
            .take_while(|token| !matches!(token, TokenTree::Punct(p) if p.as_char() == ','))
            .collect();
        let rest = Punctuated::parse_terminated.parse2(tokens.collect()).ok()?;
        let adds = if list.path.is_ident("cfg_attr") {
            Some(rest)
        } else if list.path.is_ident("cfg") && rest.is_empty() {
            None
        } else {
            return None;
        };
        (!predicate.is_empty()).then_some(Self { predicate, adds })
    }
}
