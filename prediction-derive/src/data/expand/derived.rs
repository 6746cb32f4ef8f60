//! What the runtime and the hooks macros need to know of derived fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{BoundField, Context, field_name};

/// An inherent constant with their names. It hides that of the trait `NoDerivedFields`.
pub(super) fn names(cx: &Context<'_>) -> Option<TokenStream> {
    let derived = cx.model.fields().filter(|field| field.derived);
    let names: Vec<_> = derived.map(field_name).collect();
    (!names.is_empty()).then(|| {
        quote! {
            #[doc(hidden)]
            pub const __PREDICTED_DERIVED: &'static [&'static ::core::primitive::str] = &[#(#names),*];
        }
    })
}

/// The methods of `State`, if there is any.
pub(super) fn methods(cx: &Context<'_>) -> Option<TokenStream> {
    cx.model.fields().find(|field| field.derived)?;
    let rt = &cx.rt;
    let clear = |BoundField { field, ops, a, .. }: BoundField<'_>| match field.derived {
        true => quote!(#ops::copy_from(#a, &#ops::blank());),
        false => quote!(),
    };
    let visit = |BoundField { field, ops, a, .. }: BoundField<'_>| match field.module {
        Some(_) if field.derived => quote!(#ops::visit_mut(#a, __visitor);),
        _ => quote!(),
    };
    let clear = cx.for_fields(&[], clear, quote!());
    let visit = cx.for_fields(&[], visit, quote!());
    Some(quote! {
        #[inline]
        fn __clear_derived(&mut self) { #clear }

        #[inline]
        fn __visit_derived<'__a, __V: #rt::VisitMut<'__a>>(&'__a mut self, __visitor: &mut __V) { #visit }
    })
}
