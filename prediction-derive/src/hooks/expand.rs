//! Writes the impls for a checked model.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{AttrStyle, Attribute, Generics, Ident, Meta, parse_quote};

use super::derived;
use super::model::{Handler, ImplKind, ImplModel};
use crate::support::{impl_attributes, mentions, runtime_path};

pub(super) fn all(model: &ImplModel) -> TokenStream {
    let runtime = runtime_path();
    let mut block = model.block.clone();
    if !model.hoisted.is_empty() {
        block.attrs.iter_mut().for_each(relax_expectation);
    }
    let lints: Vec<Attribute> = block.attrs.iter().filter_map(lint_level).collect();
    let hoisted = hoisted(model, &lints);
    // Those of a generic impl can only be evaluated with its `HOOKS`.
    let mut standalone = derived::assertions(model, &runtime);
    let generic = match model.block.generics.params.is_empty() {
        true => Vec::new(),
        false => std::mem::take(&mut standalone),
    };
    let glue = glue(model, &runtime, &generic);
    let dynamic = model.dynamic.then(|| dynamic(model, &runtime));
    let distinct = distinct_signals(model);
    quote! {
        #block
        #hoisted
        #(#lints)*
        const _: () = {
            #glue
            #dynamic
            #distinct
            #(const _: () = #standalone;)*
        };
    }
}

/// The impl is split in two, and an expected lint may arise in either half alone.
fn relax_expectation(attr: &mut Attribute) {
    if let Meta::List(list) = &mut attr.meta
        && list.path.is_ident("expect")
    {
        list.path = parse_quote!(allow);
    }
}

fn lint_level(attr: &Attribute) -> Option<Attribute> {
    let levels = ["allow", "warn", "deny", "forbid"];
    levels
        .iter()
        .any(|level| attr.path().is_ident(level))
        .then(|| Attribute {
            style: AttrStyle::Outer,
            ..attr.clone()
        })
}

fn hoisted(model: &ImplModel, lints: &[Attribute]) -> Option<TokenStream> {
    let (generics, _, bounds) = model.block.generics.split_for_impl();
    let (ty, items) = (&model.block.self_ty, &model.hoisted);
    (!items.is_empty()).then(|| {
        quote! {
            #(#lints)*
            // A handler's signature is not the user's choice.
            #[allow(
                clippy::missing_const_for_fn,
                clippy::needless_pass_by_ref_mut,
                clippy::trivially_copy_pass_by_ref,
                clippy::unused_self,
                clippy::wrong_self_convention
            )]
            impl #generics #ty #bounds {
                #(#items)*
            }
        }
    })
}

fn glue(model: &ImplModel, runtime: &TokenStream, assertions: &[TokenStream]) -> TokenStream {
    let (generics, _, bounds) = model.block.generics.split_for_impl();
    let ty = &model.block.self_ty;
    let (glue, policy) = match model.kind {
        ImplKind::Module => (quote!(ModuleGlue), None),
        ImplKind::Identity => {
            let declares = model.declares_policy;
            let policy = quote!(const DECLARES_POLICY: ::core::primitive::bool = #declares;);
            (quote!(IdentityGlue), Some(policy))
        }
    };
    let flags = model.flags.iter().map(|flag| format_ident!("{flag}"));
    let signals = model.handlers.iter().map(|handler| &handler.signal);
    let handles = if model.handlers.is_empty() {
        quote!(false)
    } else {
        quote! {
            fn __handler_of<S: #runtime::__private::HandledSignal>() -> ::core::any::TypeId {
                ::core::any::TypeId::of::<S>()
            }
            #(__signal == __handler_of::<#signals>())||*
        }
    };
    let calls = model.handlers.iter().map(
        |Handler {
             name,
             signal,
             context,
         }| {
            let sim = Ident::new("__sim", Span::call_site().located_at(*context));
            quote! {
                if let ::core::option::Option::Some(__signal) = __signal.downcast_ref::<#signal>() {
                    Self::#name(self, __signal, #sim);
                }
            }
        },
    );
    let attributes = impl_attributes();
    quote! {
        #attributes
        impl #generics #runtime::__private::#glue for #ty #bounds {
            const HOOKS: #runtime::__private::Hooks = {
                #(#assertions;)*
                #runtime::__private::Hooks::NONE #(.with(#runtime::__private::Hooks::#flags))*
            };
            #policy

            #[inline]
            fn handles(__signal: ::core::any::TypeId) -> ::core::primitive::bool {
                #handles
            }

            #[inline]
            fn deliver(&mut self, __signal: &dyn ::core::any::Any, __sim: &mut #runtime::Sim<'_>) {
                #(#calls)*
            }
        }
    }
}

fn dynamic(model: &ImplModel, runtime: &TokenStream) -> TokenStream {
    let ty = &model.block.self_ty;
    let mut generics = model.block.generics.clone();
    // Assumed here, so that a type without `#[predicted]` fails once, at the user's impl. The
    // binder keeps rustc from checking the bound where it is written.
    let assumed = parse_quote!(for<'__any> #ty: #runtime::__private::State);
    generics.make_where_clause().predicates.push(assumed);
    let (generics, _, bounds) = generics.split_for_impl();
    let attributes = impl_attributes();
    quote! {
        #attributes
        impl #generics #runtime::DynamicModule for #ty #bounds {
            #[inline]
            fn __construct() -> Self {
                <Self as #runtime::__private::Data>::blank()
            }
        }
    }
}

/// Has rustc find two handlers whose signals are one type under different names.
///
/// Signals that depend on the impl's parameters are left out: they may coincide for some
/// arguments only, and then both handlers run.
fn distinct_signals(model: &ImplModel) -> Option<TokenStream> {
    let concrete = |handler: &&Handler| {
        let generic = |ident: &Ident| is_parameter(ident, &model.block.generics);
        !mentions(&handler.signal, &generic)
    };
    let handlers: Vec<&Handler> = model.handlers.iter().filter(concrete).collect();
    let checks = handlers.iter().enumerate().skip(1).map(|(index, later)| {
        let later = &later.signal;
        let comparisons = handlers[..index].iter().map(|first| {
            let (signal, message) = (&first.signal, first.duplicate_message());
            let span = Span::call_site().located_at(later.span());
            let fail = quote_spanned!(span=> ::core::panic!("{}", #message));
            quote!(if <__Pair<#signal, #later>>::SAME { #fail })
        });
        quote!(const _: () = { #(#comparisons)* };)
    });
    (handlers.len() > 1).then(|| {
        quote! {
            // An inherent constant hides the trait's, but only where its impl applies.
            struct __Pair<A: ?::core::marker::Sized, B: ?::core::marker::Sized>(
                ::core::marker::PhantomData<A>,
                ::core::marker::PhantomData<B>,
            );
            impl<A: ?::core::marker::Sized> __Pair<A, A> {
                const SAME: ::core::primitive::bool = true;
            }
            trait __Distinct {
                const SAME: ::core::primitive::bool = false;
            }
            impl<A: ?::core::marker::Sized, B: ?::core::marker::Sized> __Distinct for __Pair<A, B> {}
            #(#checks)*
        }
    })
}

fn is_parameter(ident: &Ident, generics: &Generics) -> bool {
    ident == "Self"
        || generics
            .type_params()
            .any(|parameter| parameter.ident == *ident)
        || generics
            .const_params()
            .any(|parameter| parameter.ident == *ident)
        || generics
            .lifetimes()
            .any(|parameter| parameter.lifetime.ident == *ident)
}
