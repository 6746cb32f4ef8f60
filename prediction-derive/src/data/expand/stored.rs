//! `Stored`: the type in saves and recordings.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::super::model::Variant;
use super::context::{BoundField, Context, field_name, path, variant_name};

pub(super) fn methods(cx: &Context<'_>) -> TokenStream {
    [layout, store, load].iter().map(|part| part(cx)).collect()
}

fn layout(cx: &Context<'_>) -> TokenStream {
    let (rt, type_name) = (&cx.rt, cx.model.name.unraw().to_string());
    let records = cx.model.variants.iter().map(|variant| {
        let name = variant_name(variant).unwrap_or_else(|| type_name.clone());
        let fields = variant.sent_fields().map(|field| {
            let (BoundField { ops, options, .. }, name) = (cx.bind(field), field_name(field));
            quote!((#name, #ops::layout(&#options, __out)))
        });
        let derived = variant.fields.iter().filter(|field| field.derived);
        let derived = derived.map(field_name);
        quote!(#rt::Record::new(#name, &[#(#fields),*], &[#(#derived),*]))
    });
    let layout = if cx.model.variants.is_empty() {
        quote!(#rt::rejected_field())
    } else if cx.model.is_enum {
        quote!(#rt::Layout::enumeration(#type_name, &<Self as #rt::Data>::blank(), &[#(#records),*]))
    } else {
        quote!(#rt::Layout::Struct(#(#records)*))
    };
    quote! {
        fn __layout(_: #rt::Precision, __out: &mut #rt::Layouts) -> #rt::LayoutId {
            __out.named::<Self>(|__out| #layout)
        }
    }
}

fn store(cx: &Context<'_>) -> TokenStream {
    let rt = &cx.rt;
    let arm = |index: usize, variant: &Variant<'_>| {
        let tag = cx.model.is_enum.then(|| quote!(__w.count(#index);));
        let fields = variant.sent_fields().map(|field| {
            let BoundField { ops, a, .. } = cx.bind(field);
            quote!(#ops::store(#a, __w);)
        });
        quote!(#tag #(#fields)*)
    };
    let body = cx.match_all(&[], arm, quote!());
    quote! {
        fn __store(&self, __w: &mut #rt::StoreWriter) {
            #body
        }
    }
}

fn load(cx: &Context<'_>) -> TokenStream {
    let (rt, variants) = (&cx.rt, &cx.model.variants);
    let switch = (cx.model.is_enum && !variants.is_empty()).then(|| {
        let count = variants.len();
        let arms = variants.iter().enumerate().map(|(index, variant)| {
            let (path, blank) = (path(variant), cx.blank(variant));
            // With one variant, a second arm could never be reached.
            let other = (count > 1).then(|| quote!((#index, _) => *self = #blank,));
            quote!((#index, #path { .. }) => {} #other)
        });
        quote!(match (__r.count(#count)?, &*self) { #(#arms)* _ => {} })
    });
    let fields = cx.for_sent_fields(
        &[],
        |BoundField { ops, a, .. }| quote!(#ops::load(#a, __r)?;),
        quote!(),
    );
    quote! {
        fn __load(&mut self, __r: &mut #rt::StoreReader<'_>) -> ::core::result::Result<(), #rt::LoadError> {
            #switch
            #fields
            ::core::result::Result::Ok(())
        }
    }
}
