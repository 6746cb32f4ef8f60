//! Reads the attribute's options and the header of the impl under it.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Block, Expr, ImplItem, Item, ItemImpl, Stmt, parse_quote};

use super::model::{Hook, ImplHeader, ImplKind};
use super::syntax::{ON, OPT_OUT, attributes, closest_name, take, text};
use crate::support::{Errors, runtime_path};

pub(super) enum Parsed {
    Hooks(Box<ImplHeader>),
    /// An impl that has nothing to do with hooks, to emit as it is.
    Unrelated(TokenStream),
}

pub(super) fn item(kind: ImplKind, tokens: TokenStream, errors: &mut Errors) -> Option<ItemImpl> {
    let error = match syn::parse2(tokens.clone()) {
        Ok(Item::Impl(block)) => return Some(block),
        Ok(item) => {
            let (attribute, name) = (kind.attribute(), kind.trait_name());
            let ident = match &item {
                Item::Struct(item) => Some(&item.ident),
                Item::Enum(item) => Some(&item.ident),
                _ => None,
            };
            let suggestion = match ident {
                Some(ident) => format!(
                    "give the type `#[predicted]`, and write `#[{attribute}] impl {name} for {ident} {{}}` below it"
                ),
                None => format!("write it above `impl {name} for YourState`"),
            };
            let message = format!("`#[{attribute}]` belongs on an impl: {suggestion}");
            syn::Error::new(Span::call_site(), message)
        }
        Err(error) => match with_opaque_bodies(tokens) {
            Some(block) => return Some(block),
            None => error,
        },
    };
    errors.push(error);
    None
}

/// Parses an impl in which some body has a syntax error. Such a body passes through untouched,
/// so that rustc alone reports it and an editor can still complete inside it.
fn with_opaque_bodies(tokens: TokenStream) -> Option<ItemImpl> {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let TokenTree::Group(items) = tokens.last_mut()? else {
        return None;
    };
    let wrapped = items.stream().into_iter().map(|token| match token {
        TokenTree::Group(body)
            if body.delimiter() == Delimiter::Brace
                && syn::parse2::<Block>(body.to_token_stream()).is_err() =>
        {
            regroup(&body, quote!(__unparsed! #body)).into()
        }
        token => token,
    });
    *items = regroup(items, wrapped.collect());

    let mut block: ItemImpl = syn::parse2(tokens.into_iter().collect()).ok()?;
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let [Stmt::Macro(body)] = method.block.stmts.as_slice()
            && body.mac.path.is_ident("__unparsed")
        {
            method.block.stmts = vec![Stmt::Expr(Expr::Verbatim(body.mac.tokens.clone()), None)];
        }
    }
    Some(block)
}

fn regroup(group: &Group, stream: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new
}

pub(super) fn header(
    written: ImplKind,
    options: TokenStream,
    mut block: ItemImpl,
    errors: &mut Errors,
) -> Parsed {
    let dynamic = dynamic(written, options, errors);
    let has_second_attribute = impl_attributes(&mut block, errors);
    let was_inherent = block.trait_.is_none();
    let Some(kind) = implemented_trait(written, has_second_attribute, &mut block, errors) else {
        for attrs in block.items.iter_mut().filter_map(attributes) {
            take(attrs, ON);
            take(attrs, OPT_OUT);
        }
        return Parsed::Unrelated(block.into_token_stream());
    };
    Parsed::Hooks(Box::new(ImplHeader {
        kind,
        // Where the attribute is in doubt, so is its option; dynamic allows the most.
        dynamic: kind == ImplKind::Module && (dynamic || has_second_attribute || kind != written),
        was_inherent,
        block,
    }))
}

/// Whether the options ask for a dynamic module. A wrong option is taken to mean that.
fn dynamic(kind: ImplKind, options: TokenStream, errors: &mut Errors) -> bool {
    let tokens: Vec<TokenTree> = options.into_iter().collect();
    let mut seen = false;
    for option in tokens.split(|token| matches!(token, TokenTree::Punct(p) if p.as_char() == ',')) {
        let Some(first) = option.first() else {
            continue;
        };
        let named_dynamic = first.to_string() == "dynamic";
        let message = match kind {
            ImplKind::Identity if named_dynamic => {
                "only a module can be `dynamic`, as any identity can be spawned: write `#[identity]`"
                    .to_owned()
            }
            ImplKind::Identity => "`#[identity]` takes no options: write `type Input = ...;` and \
                               `const POLICY: PredictionPolicy = ...;` inside the impl"
                .to_owned(),
            ImplKind::Module if !named_dynamic => {
                format!("unknown option `{first}`: write `#[module]` or `#[module(dynamic)]`")
            }
            ImplKind::Module if std::mem::replace(&mut seen, true) => {
                "`dynamic` is repeated: remove this one".to_owned()
            }
            ImplKind::Module if option.len() > 1 => {
                "`dynamic` takes no value: write `#[module(dynamic)]` or `#[module]`".to_owned()
            }
            ImplKind::Module => continue,
        };
        errors.at(option.iter().cloned().collect::<TokenStream>(), message);
    }
    !tokens.is_empty()
}

/// Removes our attributes from the impl itself. Tells whether one was a second `#[module]` or
/// `#[identity]`.
fn impl_attributes(block: &mut ItemImpl, errors: &mut Errors) -> bool {
    for name in [ON, OPT_OUT] {
        for attr in take(&mut block.attrs, name) {
            errors.at(
                attr,
                format!("`#[{name}]` belongs on a method: move it there"),
            );
            if name == OPT_OUT {
                for item in &mut block.items {
                    if let ImplItem::Fn(method) = item {
                        take(&mut method.attrs, OPT_OUT);
                        method.attrs.push(parse_quote!(#[allow_nondeterminism]));
                    }
                }
            }
        }
    }
    let mut has_second_attribute = false;
    for kind in ImplKind::ALL {
        for attr in take(&mut block.attrs, kind.attribute()) {
            has_second_attribute = true;
            errors.at(
                attr,
                "an impl takes one `#[module]` or `#[identity]`: keep the one that matches its \
                 trait. A type that is both needs an impl of each trait",
            );
        }
    }
    has_second_attribute
}

/// The trait that the impl is meant to be of. Corrects the header to say so.
fn implemented_trait(
    written: ImplKind,
    has_second_attribute: bool,
    block: &mut ItemImpl,
    errors: &mut Errors,
) -> Option<ImplKind> {
    let (attribute, expected) = (written.attribute(), written.trait_name());
    let suggestion = format!("write `impl {expected} for {}`", text(&block.self_ty));
    let meant = match &block.trait_ {
        None => {
            let message = format!(
                "`#[{attribute}]` needs a trait impl: {suggestion}, or remove the attribute"
            );
            errors.at(&block.self_ty, message);
            block.items.is_empty() || has_hooks(block)
        }
        Some((path, _)) => {
            let name = path.segments.last()?.ident.to_string();
            if let Some(kind) = ImplKind::ALL
                .into_iter()
                .find(|kind| name == kind.trait_name())
            {
                if kind != written && !has_second_attribute {
                    let other = kind.attribute();
                    let message = format!(
                        "`#[{attribute}]` is for `{expected}`: write `#[{other}]` above an impl of `{name}`"
                    );
                    errors.at(path, message);
                }
                return Some(kind);
            }
            let message = format!(
                "`#[{attribute}]` is for `{expected}`, under that name: {suggestion}, or remove the attribute"
            );
            errors.at(path, message);
            closest_name(&name, [expected, attribute]).is_some() || has_hooks(block)
        }
    };
    meant.then(|| {
        let (runtime, name) = (runtime_path(), written.trait_ident());
        block.trait_ = Some((parse_quote!(#runtime::#name), parse_quote!(for)));
        written
    })
}

fn has_hooks(block: &ItemImpl) -> bool {
    block.items.iter().any(|item| {
        matches!(item, ImplItem::Fn(method) if Hook::named(&method.sig.ident).is_some()
            || method.attrs.iter().any(|attr| attr.path().is_ident(ON)))
    })
}
