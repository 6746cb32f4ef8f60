//! `State`: the walk over `#[module]` fields.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::context::{Context, field_name};
use super::privacy;

pub(super) fn items(cx: &Context<'_>) -> TokenStream {
    let (rt, name) = (&cx.rt, cx.model.name.unraw().to_string());
    let modules: Vec<_> = cx
        .model
        .fields()
        .filter(|field| field.module.is_some())
        .collect();
    let ops: Vec<_> = modules.iter().map(|field| cx.ops(field)).collect();
    let members: Vec<_> = modules.iter().map(|field| &field.member).collect();
    let names = modules.iter().map(|field| field_name(field));
    let split_visits = (0..modules.len()).map(|own| {
        let others = (0..modules.len())
            .filter(|&other| other != own)
            .map(|other| {
                let (ops, member) = (&ops[other], members[other]);
                quote!(#ops::as_search(&mut self.#member))
            });
        let (ops, member) = (&ops[own], members[own]);
        let visit = quote!(#ops::visit_split(&mut self.#member, &mut [#(#others),*], __visitor););
        privacy::visit(cx, modules[own], visit)
    });
    quote! {
        const NAME: &'static ::core::primitive::str = #name;
        const FIELD_HOOKS: #rt::Hooks = #rt::Hooks::NONE #(.with(#ops::TREE_HOOKS))*;

        #[inline]
        fn visit<'__a, __V: #rt::Visit<'__a>>(&'__a self, __visitor: &mut __V) {
            #(#ops::visit(&self.#members, #names, __visitor);)*
        }

        #[inline]
        fn visit_mut<'__a, __V: #rt::VisitMut<'__a>>(&'__a mut self, __visitor: &mut __V) {
            #(#ops::visit_mut(&mut self.#members, __visitor);)*
        }

        #[inline(always)]
        fn visit_split<__V: #rt::VisitSplit>(&mut self, __visitor: &mut __V) {
            #(#split_visits)*
        }
    }
}
