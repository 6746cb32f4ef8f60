//! Compares a method's signature with the one that its hook has.
//!
//! Only what is certainly wrong is reported. A type of an unknown name may be an alias, and is
//! left to rustc.

use quote::ToTokens;
use syn::{FnArg, GenericParam, PatType, ReceiverKind, ReturnType, Safety, Signature, Type};

use super::model::HookRole;
use super::syntax::{referent, strip_parens, text, type_name};
use crate::support::Errors;

const CONTEXTS: [&str; 4] = ["Sim", "ServerSim", "View", "ServerWorld"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Shared,
    Mutable,
}

struct Parameter {
    name: &'static str,
    /// `None` for a parameter taken by value.
    access: Option<Access>,
    ty: String,
}

impl Parameter {
    fn new(name: &'static str, access: Option<Access>, ty: &str) -> Self {
        let ty = ty.to_owned();
        Self { name, access, ty }
    }

    fn written_type(&self) -> String {
        format!("{}{}", prefix(self.access), self.ty)
    }

    fn accepts(&self, ty: &Type) -> bool {
        let context_fits = match context(ty) {
            Some(found) => found == self.ty,
            None => !CONTEXTS.contains(&self.ty.as_str()) || type_name(ty).is_some(),
        };
        access(ty) == self.access && context_fits
    }
}

/// The signature that a method should have.
pub(super) struct ExpectedSignature {
    role: HookRole,
    receiver: Option<Access>,
    parameters: Vec<Parameter>,
}

impl ExpectedSignature {
    /// `input` is the input's type, for a hook that takes it.
    pub(super) fn of_hook(role: HookRole, input: Option<&Type>) -> Self {
        use Access::{Mutable, Shared};
        let input = |access| input.map(|ty| Parameter::new("input", Some(access), &text(ty)));
        let sim = |ty| Parameter::new("sim", Some(Mutable), ty);
        let view = Parameter::new("view", Some(Mutable), "View");
        let (receiver, parameters) = match role {
            HookRole::Simulation => {
                let parameters = input(Shared).into_iter().chain([sim("Sim")]);
                (Some(Mutable), parameters.collect())
            }
            HookRole::Server => (Some(Mutable), vec![sim("ServerSim")]),
            HookRole::ViewLifecycle => (Some(Shared), vec![view]),
            HookRole::UpdateView => {
                let verified = Parameter::new("verified", None, "Option<&Self>");
                (Some(Shared), vec![verified, view])
            }
            HookRole::Interpolate => {
                let next = Parameter::new("next", Some(Shared), "Self");
                (Some(Shared), vec![next, Parameter::new("t", None, "f32")])
            }
            HookRole::Derive => (Some(Mutable), Vec::new()),
            HookRole::Input => (None, input(Mutable).into_iter().collect()),
        };
        Self {
            role,
            receiver,
            parameters,
        }
    }

    /// For an `#[on]` method, keeping the signal that it seems to be for.
    pub(super) fn of_handler(signature: &Signature) -> Self {
        let signal = parameters(signature)
            .into_iter()
            .map(|parameter| referent(&parameter.ty))
            .find(|ty| context(ty).is_none() && may_be_signal(ty))
            .map_or_else(|| "YourSignal".to_owned(), text);
        let mut expected = Self::of_hook(HookRole::Simulation, None);
        let signal = Parameter::new("signal", Some(Access::Shared), &signal);
        expected.parameters.insert(0, signal);
        expected
    }

    /// "write `fn name(..)`".
    pub(super) fn suggestion(&self, signature: &Signature) -> String {
        let receiver = self
            .receiver
            .map(|access| format!("{}self", prefix(Some(access))));
        let parameters = self.parameters.iter();
        let parameters = parameters.map(|p| format!("{}: {}", p.name, p.written_type()));
        let list = receiver
            .into_iter()
            .chain(parameters)
            .collect::<Vec<_>>()
            .join(", ");
        let output = if self.role == HookRole::Interpolate {
            " -> Self"
        } else {
            ""
        };
        format!("write `fn {}({list}){output}`", signature.ident)
    }

    /// Reports how `signature` differs, calling the method `subject`. True if it doesn't.
    pub(super) fn check(&self, subject: &str, signature: &Signature, errors: &mut Errors) -> bool {
        let found_errors = [
            qualifier_error(signature),
            self.receiver_error(signature),
            self.parameter_error(signature),
            self.output_error(signature),
        ];
        let mut valid = true;
        for SignatureError { at, problem } in found_errors.into_iter().flatten() {
            errors.at(
                at,
                format!("{subject} {problem}: {}", self.suggestion(signature)),
            );
            valid = false;
        }
        valid
    }

    fn receiver_error(&self, signature: &Signature) -> Option<SignatureError> {
        let Some(receiver) = signature.receiver() else {
            let expected = prefix(Some(self.receiver?));
            return signature_error(&signature.ident, format!("takes `{expected}self` first"));
        };
        let found = match &receiver.kind {
            ReceiverKind::Reference(_, _, None) => Some(Access::Shared),
            ReceiverKind::Reference(_, _, Some(_)) => Some(Access::Mutable),
            ReceiverKind::Typed(_, ty) => access(ty),
            _ => None,
        };
        match (self.receiver, found) {
            (None, _) => signature_error(receiver, "sees only the input, and takes no `self`"),
            (expected, found) if expected == found => None,
            (Some(Access::Shared), Some(Access::Mutable)) => {
                signature_error(receiver, "is a view hook, and can't change the state")
            }
            (expected, _) => signature_error(receiver, format!("takes `{}self`", prefix(expected))),
        }
    }

    /// The first error only: one missing or misplaced parameter shifts all the others.
    fn parameter_error(&self, signature: &Signature) -> Option<SignatureError> {
        let found = parameters(signature);
        let mismatch = |(found, expected): &(&&PatType, &Parameter)| !expected.accepts(&found.ty);
        let mismatch = found.iter().zip(&self.parameters).find(mismatch);
        if found.len() < self.parameters.len() {
            let missing = mismatch.map_or(&self.parameters[found.len()], |(_, expected)| expected);
            return signature_error(
                &signature.ident,
                format!("lacks its `{}` parameter", missing.name),
            );
        }
        if let Some(last) = found.get(self.parameters.len()) {
            let extra = mismatch.map_or(last, |(found, _)| found);
            return signature_error(extra, "has no such parameter");
        }
        if let Some((found, expected)) = mismatch {
            let reason = match (expected.ty.as_str(), context(&found.ty)) {
                ("Sim", Some("ServerSim" | "ServerWorld")) => {
                    "runs on clients too (server-only code belongs in `server_simulate`), so it "
                }
                ("View", Some("Sim" | "ServerSim" | "ServerWorld")) => {
                    "runs outside the simulation, so it "
                }
                _ => "",
            };
            let problem = format!("{reason}takes `{}` here", expected.written_type());
            return signature_error(&found.ty, problem);
        }
        let (signal, _) = found
            .iter()
            .zip(&self.parameters)
            .find(|(_, p)| p.name == "signal")?;
        match strip_parens(&signal.ty) {
            Type::Reference(reference) if !may_be_signal(&reference.elem) => {
                signature_error(&reference.elem, "handles one type that implements `Signal`")
            }
            _ => None,
        }
    }

    fn output_error(&self, signature: &Signature) -> Option<SignatureError> {
        let returned = match &signature.output {
            ReturnType::Type(_, ty) if text(strip_parens(ty)) != "()" => Some(ty),
            _ => None,
        };
        match (self.role, returned) {
            (HookRole::Interpolate, None) => {
                signature_error(&signature.ident, "returns the state to show")
            }
            (HookRole::Interpolate, Some(_)) | (_, None) => None,
            (_, Some(ty)) => signature_error(ty, "returns nothing"),
        }
    }
}

struct SignatureError {
    at: proc_macro2::TokenStream,
    problem: String,
}

fn signature_error(at: impl ToTokens, problem: impl Into<String>) -> Option<SignatureError> {
    Some(SignatureError {
        at: at.into_token_stream(),
        problem: problem.into(),
    })
}

fn qualifier_error(signature: &Signature) -> Option<SignatureError> {
    let mut generics = signature.generics.params.iter();
    if let Some(token) = &signature.asyncness {
        signature_error(token, "can't be `async`")
    } else if let Safety::Unsafe(token) = &signature.safety {
        signature_error(token, "can't be `unsafe`")
    } else {
        let parameter = generics.find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        signature_error(parameter?, "can't be generic")
    }
}

/// The parameters after `self`.
pub(super) fn parameters(signature: &Signature) -> Vec<&PatType> {
    let typed = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    });
    typed.collect()
}

/// The parameter beside the context, in a method that has just these two.
pub(super) fn beside_context(signature: &Signature) -> Option<&PatType> {
    match parameters(signature)[..] {
        [first, second] => match (context(&first.ty), context(&second.ty)) {
            (None, _) if access(&second.ty) == Some(Access::Mutable) => Some(first),
            (Some(_), None) if access(&second.ty) == Some(Access::Shared) => Some(second),
            _ => None,
        },
        _ => None,
    }
}

/// The context that `ty` names, if it is one by its name.
pub(super) fn context(ty: &Type) -> Option<&'static str> {
    let name = type_name(ty)?;
    CONTEXTS.into_iter().find(|context| name == context)
}

fn may_be_signal(ty: &Type) -> bool {
    match strip_parens(ty) {
        Type::Path(path) => !path.path.is_ident("str"),
        Type::Macro(_) | Type::Array(_) | Type::Tuple(_) => true,
        _ => false,
    }
}

fn access(ty: &Type) -> Option<Access> {
    match strip_parens(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Some(Access::Mutable),
        Type::Reference(_) => Some(Access::Shared),
        _ => None,
    }
}

fn prefix(access: Option<Access>) -> &'static str {
    match access {
        Some(Access::Mutable) => "&mut ",
        Some(Access::Shared) => "&",
        None => "",
    }
}
