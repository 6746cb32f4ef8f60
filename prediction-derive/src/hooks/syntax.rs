//! Small questions about syntax that several stages ask.

use quote::ToTokens;
use syn::{Attribute, Ident, ImplItem, Type};

/// Marks a signal handler.
pub(super) const ON: &str = "on";
/// Turns the determinism check off for one method.
pub(super) const OPT_OUT: &str = "allow_nondeterminism";

pub(super) fn attributes(item: &mut ImplItem) -> Option<&mut Vec<Attribute>> {
    match item {
        ImplItem::Const(item) => Some(&mut item.attrs),
        ImplItem::Fn(item) => Some(&mut item.attrs),
        ImplItem::Type(item) => Some(&mut item.attrs),
        ImplItem::Macro(item) => Some(&mut item.attrs),
        _ => None,
    }
}

/// Removes the attributes of this name, and returns them.
pub(super) fn take(attrs: &mut Vec<Attribute>, name: &str) -> Vec<Attribute> {
    attrs
        .extract_if(.., |attr| attr.path().is_ident(name))
        .collect()
}

/// The type without parentheses, including the invisible ones around a `macro_rules!` fragment.
pub(super) fn strip_parens(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => strip_parens(&group.elem),
        Type::Paren(paren) => strip_parens(&paren.elem),
        _ => ty,
    }
}

/// The type behind any references.
pub(super) fn referent(ty: &Type) -> &Type {
    match strip_parens(ty) {
        Type::Reference(reference) => referent(&reference.elem),
        ty => ty,
    }
}

/// `Sim`, for `&mut prediction::Sim<'_>`.
pub(super) fn type_name(ty: &Type) -> Option<&Ident> {
    match referent(ty) {
        Type::Path(path) => path.path.segments.last().map(|segment| &segment.ident),
        _ => None,
    }
}

/// A type as a person would write it, for messages.
pub(super) fn text(ty: &Type) -> String {
    let mut text = ty.to_token_stream().to_string();
    for (spaced, tight) in [
        (" ::", "::"),
        (":: ", "::"),
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        ("& ", "&"),
    ] {
        text = text.replace(spaced, tight);
    }
    text
}

/// The candidate of which `name` may be a misspelling.
pub(super) fn closest_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (edit_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(edit_distance, candidate)| *edit_distance <= (candidate.len() / 3).clamp(2, 3))
        .min_by_key(|(edit_distance, _)| *edit_distance)
        .map(|(_, candidate)| candidate)
}

/// The Levenshtein distance.
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, a) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, b) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[j].min(row[j + 1]) + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
