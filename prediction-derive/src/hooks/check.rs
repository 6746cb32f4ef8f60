//! Sorts the items of an impl into hooks, handlers and mistakes.
//!
//! A hook with a wrong signature is dropped, as its body may have been written for either
//! signature. An item that is out of place is hoisted, so that its uses still compile.

use syn::spanned::Spanned;
use syn::{
    Attribute, Ident, ImplItem, ImplItemConst, ImplItemFn, ImplItemType, Meta, Signature, Type,
    Visibility, parse_quote,
};

use super::model::{
    DeriveHook, HOOKS, Handler, Hook, HookRole, ImplHeader, ImplKind, ImplModel, ON_DERIVED,
};
use super::signature::{ExpectedSignature, beside_context, context, parameters};
use super::syntax::{ON, OPT_OUT, attributes, closest_name, referent, take, text};
use super::{associated_types, derived, forbidden_calls};
use crate::support::Errors;

pub(super) fn items(mut header: ImplHeader, errors: &mut Errors) -> ImplModel {
    let mut items = std::mem::take(&mut header.block.items);
    let mut checker = Checker {
        model: ImplModel {
            kind: header.kind,
            dynamic: header.dynamic,
            block: header.block,
            hoisted: Vec::new(),
            handlers: Vec::new(),
            flags: Vec::new(),
            declares_policy: false,
            derive: DeriveHook::Absent,
        },
        was_inherent: header.was_inherent,
        input: None,
        input_reported: false,
        has_memory: false,
        may_be_derived: false,
        dropped_types: Vec::new(),
        errors,
    };
    // What a hook takes depends on `type Input`, wherever that stands.
    items.sort_by_key(|item| !matches!(item, ImplItem::Type(_)));
    for item in items {
        checker.item(item);
    }
    checker.finish()
}

struct Checker<'e> {
    model: ImplModel,
    was_inherent: bool,
    /// The `type Input` of an identity.
    input: Option<Type>,
    /// An input where none can be is one mistake, however many items show it.
    input_reported: bool,
    /// Whether any method can change the state in the simulation.
    has_memory: bool,
    may_be_derived: bool,
    dropped_types: Vec<(Ident, Type)>,
    errors: &'e mut Errors,
}

impl Checker<'_> {
    fn item(&mut self, mut item: ImplItem) {
        if !matches!(item, ImplItem::Fn(_))
            && let Some(attrs) = attributes(&mut item)
        {
            for name in [ON, OPT_OUT] {
                for attr in take(attrs, name) {
                    self.errors
                        .at(attr, format!("`#[{name}]` belongs on a method: remove it"));
                }
            }
        }
        match item {
            ImplItem::Fn(method) => self.method(method),
            ImplItem::Type(item) => self.associated_type(item),
            ImplItem::Const(item) => self.constant(item),
            ImplItem::Macro(item) => {
                let message = format!(
                    "`#[{}]` can't see the hooks that a macro defines: write them out, or have \
                     the macro define the whole impl",
                    self.model.kind.attribute()
                );
                self.errors.at(item.mac.path, message);
            }
            // Such as a method without a body, which rustc reports.
            item => self.model.block.items.push(item),
        }
    }

    fn associated_type(&mut self, mut item: ImplItemType) {
        let name = item.ident.clone();
        let means_input = closest_name(&name.to_string(), ["Input"]).is_some();
        if name != "Input" || self.model.kind == ImplKind::Module {
            self.dropped_types.push((name.clone(), item.ty.clone()));
        }
        match self.model.kind {
            ImplKind::Module if means_input => self.unexpected_input(&name, Some(&item.ty)),
            ImplKind::Identity if name == "Input" || (means_input && self.input.is_none()) => {
                if name != "Input" {
                    self.errors
                        .at(&name, format!("unknown type `{name}`: write `type Input`"));
                    item.ident = Ident::new("Input", name.span());
                }
                self.input = Some(item.ty.clone());
                self.model.block.items.push(ImplItem::Type(item));
            }
            kind => {
                let message = format!(
                    "`{}` has no type `{name}`: remove it. The state is `Self`",
                    kind.trait_name()
                );
                self.errors.at(&name, message);
            }
        }
    }

    fn constant(&mut self, item: ImplItemConst) {
        let name = &item.ident;
        let means_policy = closest_name(&name.to_string(), ["POLICY"]).is_some();
        let message = match self.model.kind {
            ImplKind::Identity if name == "POLICY" => {
                self.model.declares_policy = true;
                return self.model.block.items.push(ImplItem::Const(item));
            }
            ImplKind::Identity if means_policy => {
                format!("unknown constant `{name}`: write `const POLICY`")
            }
            ImplKind::Module if means_policy => {
                "a module follows its identity's policy: move `const POLICY` to the `#[identity]` impl"
                    .to_owned()
            }
            kind => format!(
                "`{}` has no constant `{name}`: move it to {}",
                kind.trait_name(),
                self.plain_impl()
            ),
        };
        if !self.was_inherent {
            self.errors.at(name, message);
        }
        self.model.hoisted.push(ImplItem::Const(item));
    }

    fn method(&mut self, mut method: ImplItemFn) {
        let on = self.marker(&mut method.attrs, ON);
        let opted_out = self.marker(&mut method.attrs, OPT_OUT).is_some();
        if method.sig.ident == ON_DERIVED {
            self.may_be_derived = true;
            return self.model.block.items.push(ImplItem::Fn(method));
        }
        // Games had handlers called `derive` before that was a hook.
        let hook =
            Hook::named(&method.sig.ident).filter(|it| on.is_none() || it.role != HookRole::Derive);
        let role = match (hook, &on) {
            (Some(hook), _) => hook.role,
            (None, Some(_)) => HookRole::Simulation,
            (None, None) => return self.unknown_method(method),
        };
        self.has_memory |= matches!(role, HookRole::Simulation | HookRole::Server);
        if matches!(
            role,
            HookRole::Simulation | HookRole::Input | HookRole::Derive
        ) && !opted_out
        {
            forbidden_calls::nondeterminism(&method, role, self.errors);
        }
        if matches!(role, HookRole::Simulation | HookRole::Server) && !self.model.dynamic {
            forbidden_calls::disposal(&method, self.model.kind, self.errors);
        }
        match (hook, on) {
            (Some(hook), None) => self.hook(hook, method),
            (Some(hook), Some(on)) => {
                let message = format!(
                    "`{}` is a hook, and `#[on]` is for signals: remove `#[on]`, or give the handler another name",
                    hook.name
                );
                self.errors.at(on, message);
            }
            (None, _) => self.handler(method),
        }
    }

    /// Removes an attribute that stands once and bare.
    fn marker(&mut self, attrs: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
        let mut found = take(attrs, name).into_iter();
        let first = found.next()?;
        if !matches!(first.meta, Meta::Path(_)) {
            let why = if name == ON {
                ", as the parameter's type names the signal"
            } else {
                ""
            };
            self.errors.at(
                &first,
                format!("`{name}` takes no arguments{why}: write `#[{name}]`"),
            );
        }
        for repeated in found {
            self.errors.at(
                repeated,
                format!("`#[{name}]` is repeated: remove this one"),
            );
        }
        Some(first)
    }

    fn hook(&mut self, hook: &Hook, mut method: ImplItemFn) {
        let signature = &method.sig;
        let is_identity_simulate = self.model.kind == ImplKind::Identity && hook.name == "simulate";
        let takes_input = is_identity_simulate || hook.role == HookRole::Input;
        let input = self.input.as_ref().filter(|_| takes_input);
        let expected = ExpectedSignature::of_hook(hook.role, input);

        if input.is_none() && hook.role == HookRole::Input {
            let ty = parameters(signature)
                .first()
                .map(|parameter| &*parameter.ty);
            return self.unexpected_input(&signature.ident, ty);
        }
        if input.is_none()
            && hook.role == HookRole::Simulation
            && let Some(parameter) = beside_context(signature)
        {
            if self.input.is_none() && (takes_input || self.model.kind == ImplKind::Module) {
                return self.unexpected_input(parameter, Some(&parameter.ty));
            }
            let message = format!(
                "only `simulate` takes the input: {}, and call `sim.input::<{}>()`",
                expected.suggestion(signature),
                text(referent(&parameter.ty))
            );
            return self.errors.at(parameter, message);
        }
        if is_identity_simulate && input.is_some() && takes_only_context(signature) {
            let message = format!(
                "this identity has a `type Input`, so `simulate` takes it: {}, or remove `type Input`",
                expected.suggestion(signature)
            );
            return self.errors.at(&signature.ident, message);
        }
        let valid = expected.check(&format!("`{}`", hook.name), signature, self.errors);
        if hook.role == HookRole::Derive {
            self.model.derive = match valid {
                true => derived::take_hook(&mut method),
                false => DeriveHook::Rejected,
            };
        }
        if !valid {
            return;
        }

        if is_identity_simulate && input.is_none() {
            method.sig.inputs.insert(1, parse_quote!(_: &Self::Input));
        }
        if self.was_inherent {
            method.vis = Visibility::Inherited;
        }
        self.model.flags.extend(hook.flag);
        self.model.block.items.push(ImplItem::Fn(method));
    }

    fn unexpected_input(&mut self, at: impl quote::ToTokens, ty: Option<&Type>) {
        if std::mem::replace(&mut self.input_reported, true) {
            return;
        }
        let ty = ty
            .map(|ty| text(referent(ty)))
            .filter(|ty| ty != "Self::Input");
        let ty = ty.as_deref().unwrap_or("YourInput");
        let message = match self.model.kind {
            ImplKind::Module => format!(
                "a module has no input of its own: remove this, and read its identity's with `sim.input::<{ty}>()`"
            ),
            ImplKind::Identity => format!(
                "this identity declares no input: write `type Input = {ty};` in the impl, or remove this"
            ),
        };
        self.errors.at(at, message);
    }

    fn handler(&mut self, mut method: ImplItemFn) {
        let signature = &method.sig;
        let name = &signature.ident;
        if self.model.handlers.iter().any(|other| other.name == *name) {
            let message = format!("another `#[on]` method is called `{name}`: rename this one");
            return self.errors.at(name, message);
        }
        let valid = ExpectedSignature::of_handler(signature).check(
            "an `#[on]` method",
            signature,
            self.errors,
        );
        if valid && let [signal, context] = parameters(signature)[..] {
            let signal = referent(&signal.ty);
            let handlers = &mut self.model.handlers;
            if let Some(first) = handlers
                .iter()
                .find(|first| text(&first.signal) == text(signal))
            {
                self.errors.at(signal, first.duplicate_message());
            } else {
                handlers.push(Handler {
                    name: name.clone(),
                    signal: signal.clone(),
                    context: referent(&context.ty).span(),
                });
            }
        } else {
            method.sig.asyncness = None;
            method.block = parse_quote!({ ::core::unreachable!() });
            method.attrs.push(parse_quote!(#[allow(unused)]));
        }
        self.model.hoisted.push(ImplItem::Fn(method));
    }

    fn unknown_method(&mut self, mut method: ImplItemFn) {
        let name = &method.sig.ident;
        let hooks = HOOKS
            .iter()
            .filter(|hook| self.model.kind == ImplKind::Identity || hook.role != HookRole::Input)
            .map(|hook| hook.name);
        let near = match name.to_string().as_str() {
            "update" | "fixed_update" | "tick" | "step" => Some("simulate"),
            "init" | "start" | "awake" | "late_awake" => Some("initialize"),
            name => closest_name(name, hooks.clone()),
        };
        if near == Some("derive") && matches!(self.model.derive, DeriveHook::Absent) {
            self.model.derive = DeriveHook::Rejected;
        }
        let plain = self.plain_impl();
        let message = if let Some(near) = near {
            format!("`{name}` is not a hook: did you mean `{near}`? A helper belongs in {plain}")
        } else if beside_context(&method.sig).is_some() {
            format!(
                "`{name}` is not a hook: write `#[on]` above it if it handles a signal, or move it to {plain}"
            )
        } else {
            let hooks = hooks.collect::<Vec<_>>().join("`, `");
            format!("`{name}` is not a hook: move it to {plain}\nnote: the hooks are `{hooks}`")
        };
        if !self.was_inherent {
            self.errors.at(name, message);
        }
        method.attrs.push(parse_quote!(#[allow(unused)]));
        self.model.hoisted.push(ImplItem::Fn(method));
    }

    fn plain_impl(&self) -> String {
        format!("a plain `impl {}`", text(&self.model.block.self_ty))
    }

    fn finish(self) -> ImplModel {
        let mut model = self.model;
        for (name, ty) in &self.dropped_types {
            for item in model.block.items.iter_mut().chain(&mut model.hoisted) {
                associated_types::substitute(item, name, ty);
            }
        }
        if model.kind == ImplKind::Identity {
            let input = self.input.unwrap_or_else(|| {
                model.block.items.push(parse_quote!(
                    type Input = ();
                ));
                parse_quote!(())
            });
            let name = parse_quote!(Input);
            for item in &mut model.hoisted {
                associated_types::substitute(item, &name, &input);
            }
            // Each `Self::Input` in a signature would repeat the error for a missing `#[predicted]`.
            for item in &mut model.block.items {
                associated_types::substitute_in_signature(item, &name, &input);
            }
        }
        if !model.handlers.is_empty() {
            model.flags.push("SIGNAL");
        }
        if self.has_memory && !self.may_be_derived {
            model.flags.push("MEMORY");
        }
        model
    }
}

fn takes_only_context(signature: &Signature) -> bool {
    matches!(parameters(signature)[..], [only] if context(&only.ty).is_some())
}
