//! Holds the `derive` hook to the state's derived fields, which only the compiler knows here.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Ident, ImplItemFn, Item, Member};

use super::model::{DeriveHook, ImplModel};
use super::syntax::text;

/// Gives the hook its name in the trait. A trait method called `derive` would hide a game's own
/// `derive(&self)` from its hooks.
pub(super) fn take_hook(method: &mut ImplItemFn) -> DeriveHook {
    let mut writes = FieldWrites::default();
    writes.visit_block(&method.block);
    let hidden = Ident::new("__derive", method.sig.ident.span());
    DeriveHook::Present(std::mem::replace(&mut method.sig.ident, hidden), writes.0)
}

/// Constant expressions, one for each mistake that there may be.
pub(super) fn assertions(model: &ImplModel, runtime: &TokenStream) -> Vec<TokenStream> {
    let ty = &model.block.self_ty;
    let refuse = |condition: TokenStream, at: Span, message: String| {
        let span = Span::call_site().located_at(at);
        let panic = quote_spanned!(span=> ::core::panic!("{}", #message));
        quote!({
            #[allow(unused_imports)]
            use #runtime::__private::NoDerivedFields as _;
            let __derived = <#ty>::__PREDICTED_DERIVED;
            match #condition { false => {} true => #panic }
        })
    };
    let name = text(ty);
    match &model.derive {
        DeriveHook::Rejected => Vec::new(),
        DeriveHook::Absent => vec![refuse(
            quote!(!__derived.is_empty()),
            ty.span(),
            format!(
                "`{name}` has derived fields, and nothing computes them: add `fn derive(&mut self)` to this impl"
            ),
        )],
        DeriveHook::Present(hook, writes) => {
            let unused = refuse(
                quote!(__derived.is_empty()),
                hook.span(),
                format!(
                    "`{name}` has no derived field: write `#[predicted(derived)]` on those that this computes"
                ),
            );
            let others = writes.iter().map(|field| {
                let name = field.unraw().to_string();
                refuse(
                    quote!(!__derived.is_empty() && !#runtime::__private::is_listed(#name, __derived)),
                    field.span(),
                    format!(
                        "`derive` runs more often on some peers than on others, so it can't change `{name}`: mark that `#[predicted(derived)]`, or change it in `simulate`"
                    ),
                )
            });
            others.chain([unused]).collect()
        }
    }
}

/// The fields of `self` that are assigned to, or borrowed to change.
#[derive(Default)]
struct FieldWrites(Vec<Ident>);

impl Visit<'_> for FieldWrites {
    fn visit_expr(&mut self, expr: &Expr) {
        let place = match expr {
            Expr::Assign(it) => Some(&it.left),
            Expr::Binary(it) if assigns(&it.op) => Some(&it.left),
            Expr::Reference(it) if it.mutability.is_some() => Some(&it.expr),
            _ => None,
        };
        if let Some(field) = place.and_then(|it| field_of_self(it))
            && !self.0.contains(field)
        {
            self.0.push(field.clone());
        }
        visit::visit_expr(self, expr);
    }

    /// Its `self` is another.
    fn visit_item(&mut self, _: &Item) {}
}

fn assigns(operator: &BinOp) -> bool {
    let text = quote!(#operator).to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}

fn field_of_self(place: &Expr) -> Option<&Ident> {
    match place {
        Expr::Field(it) => match (&*it.base, &it.member) {
            (Expr::Path(base), Member::Named(name)) if base.path.is_ident("self") => Some(name),
            (base, _) => field_of_self(base),
        },
        Expr::Index(it) => field_of_self(&it.expr),
        Expr::Paren(it) => field_of_self(&it.expr),
        _ => None,
    }
}
