//! Spells out `Self::Input`, which means nothing once its method has left the trait impl.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprPath, ExprStruct, Ident, ImplItem, Item, Macro, Path, Token, Type, parse_quote,
};

use super::syntax::strip_parens;
use crate::support::mentions;

/// Replaces `Self::name` with `ty` throughout `item`.
pub(super) fn substitute(item: &mut ImplItem, name: &Ident, ty: &Type) {
    Substitute { name, ty }.visit_impl_item_mut(item);
}

/// Replaces `Self::name` with `ty` in the signature of `item`, if it is a method.
pub(super) fn substitute_in_signature(item: &mut ImplItem, name: &Ident, ty: &Type) {
    if let ImplItem::Fn(method) = item {
        Substitute { name, ty }.visit_signature_mut(&mut method.sig);
    }
}

struct Substitute<'a> {
    name: &'a Ident,
    ty: &'a Type,
}

impl Substitute<'_> {
    /// The segments after `Self::name`, if the path starts so.
    fn rest(&self, path: &Path) -> Option<Vec<syn::PathSegment>> {
        let mut segments = path.segments.iter();
        (segments.next()?.ident == "Self" && segments.next()?.ident == *self.name)
            .then(|| segments.cloned().collect())
    }
}

impl VisitMut for Substitute<'_> {
    /// A nested item has a `Self` of its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if self.rest(&path.path).is_some_and(|rest| rest.is_empty()) => {
                *ty = self.ty.clone();
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        visit_mut::visit_expr_path_mut(self, expr);
        // With nothing after it, `Self::Input` is a variant of the state.
        if let Some(rest) = self.rest(&expr.path).filter(|rest| !rest.is_empty()) {
            let ty = self.ty;
            *expr = parse_quote!(<#ty> #(:: #rest)*);
        }
    }

    fn visit_expr_struct_mut(&mut self, expr: &mut ExprStruct) {
        visit_mut::visit_expr_struct_mut(self, expr);
        if let (Some(rest), Type::Path(ty)) = (self.rest(&expr.path), strip_parens(self.ty))
            && ty.qself.is_none()
            && ty
                .path
                .segments
                .iter()
                .all(|segment| segment.arguments.is_none())
        {
            expr.path = ty.path.clone();
            expr.path.segments.extend(rest);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if mentions(&call.tokens, &|ident| ident == self.name)
            && let Ok(mut arguments) =
                call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        {
            arguments
                .iter_mut()
                .for_each(|argument| self.visit_expr_mut(argument));
            call.tokens = arguments.into_token_stream();
        }
    }
}
