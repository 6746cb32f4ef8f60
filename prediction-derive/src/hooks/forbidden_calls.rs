//! Finds forbidden calls in a method's body.
//!
//! It reads tokens rather than expressions, so that it sees into the arguments of macros.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ImplItemFn;

use super::model::{HookRole, ImplKind};
use super::syntax::OPT_OUT;
use crate::support::Errors;

/// Reports each direct read of something that differs between peers, or in a replay.
pub(super) fn nondeterminism(method: &ImplItemFn, role: HookRole, errors: &mut Errors) {
    for path in paths(method) {
        let Some(source) = Nondeterminism::of(&path) else {
            continue;
        };
        let (what, instead) = match source {
            Nondeterminism::Clock => ("the wall clock", "use `sim.time()` or `sim.tick()`"),
            Nondeterminism::Random => ("an unseeded random generator", "use `sim.random()`"),
            Nondeterminism::Environment => (
                "the environment",
                "use `sim.resource()`, with a resource filled at start-up",
            ),
        };
        let instead = match role {
            HookRole::Input => {
                &format!("work from the input alone, or move this to `simulate` and {instead}")
            }
            HookRole::Derive => {
                &format!("work from the state alone, or move this to `simulate` and {instead}")
            }
            _ => instead,
        };
        let message = format!(
            "`{}` reads {what}, so peers and replays would disagree: {instead}\n\
             note: this check is syntactic, so it goes by names and doesn't look into the functions that you call\n\
             help: if the value never reaches the simulation, write `#[{OPT_OUT}]` above `fn {}`",
            path.names.join("::"),
            method.sig.ident,
        );
        errors.at(path.tokens, message);
    }
}

/// Reports each `dispose_this_module`, for an impl that is not of a dynamic module.
pub(super) fn disposal(method: &ImplItemFn, kind: ImplKind, errors: &mut Errors) {
    for path in paths(method) {
        let ours = match (&path.after_dot, path.names().as_slice()) {
            (Some(receiver), ["dispose_this_module"]) => path.called && receiver != "self",
            (None, [.., "Sim" | "ServerSim", "dispose_this_module"]) => true,
            _ => false,
        };
        if ours {
            let message = match kind {
                ImplKind::Module => {
                    "only a dynamic module can be disposed: write `#[module(dynamic)]` above this impl"
                }
                ImplKind::Identity => {
                    "an identity is not a module, and can't be disposed: write `sim.despawn(sim.id())`"
                }
            };
            errors.at(path.tokens, message);
        }
    }
}

enum Nondeterminism {
    Clock,
    Random,
    Environment,
}

impl Nondeterminism {
    fn of(path: &NamePath) -> Option<Self> {
        let names = path.names();
        if let Some(receiver) = &path.after_dot {
            return (receiver == "UNIX_EPOCH" && names == ["elapsed"]).then_some(Self::Clock);
        }
        match names.as_slice() {
            [
                ..,
                "Instant" | "SystemTime" | "Utc" | "Local" | "Timestamp" | "Zoned" | "UtcDateTime",
                "now",
            ]
            | [.., "OffsetDateTime", "now_utc" | "now_local"]
            | [.., "Utc" | "Local", "today"] => Some(Self::Clock),

            ["thread_rng"] if path.called => Some(Self::Random),
            ["fastrand", function] if function.starts_with(char::is_lowercase) => {
                Some(Self::Random)
            }
            [
                ..,
                "rand",
                "thread_rng" | "rng" | "random" | "random_range" | "random_bool" | "random_ratio"
                | "random_iter" | "fill" | "make_rng",
            ]
            | [.., "rand", "rand" | "gen_range"]
            | ["fastrand", "Rng", "new" | "default"]
            | ["getrandom", "getrandom" | "fill" | "u32" | "u64"]
            | [.., "RandomState" | "ThreadRng", "new" | "default"]
            | [.., "OsRng" | "SysRng"]
            | [.., _, "from_entropy" | "from_os_rng" | "try_from_os_rng"]
            | [.., "Uuid", "new_v4" | "now_v7"] => Some(Self::Random),

            ["std", "env", function] | ["env", function] => {
                ENVIRONMENT.contains(function).then_some(Self::Environment)
            }
            _ => None,
        }
    }
}

const ENVIRONMENT: [&str; 10] = [
    "var",
    "var_os",
    "vars",
    "vars_os",
    "args",
    "args_os",
    "current_dir",
    "current_exe",
    "home_dir",
    "temp_dir",
];

/// Names joined by `::`.
struct NamePath {
    names: Vec<String>,
    tokens: TokenStream,
    /// For a field or method, the name before its dot; empty after any other expression.
    after_dot: Option<String>,
    called: bool,
}

impl NamePath {
    fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }
}

fn paths(method: &ImplItemFn) -> Vec<NamePath> {
    let mut paths = Vec::new();
    collect(method.block.to_token_stream(), &mut paths);
    paths
}

fn collect(stream: TokenStream, paths: &mut Vec<NamePath>) {
    let tokens = flatten(stream);
    let mut start = 0;
    while let Some(token) = tokens.get(start) {
        let (before, rest) = tokens.split_at(start);
        start += match token {
            TokenTree::Group(group) => {
                collect(group.stream(), paths);
                1
            }
            // An import reads nothing; the call is reported.
            TokenTree::Ident(word) if word == "use" => {
                rest.iter().position(|token| is(token, ';')).unwrap_or(1)
            }
            // The name that follows is being defined.
            TokenTree::Ident(word)
                if word == "fn" && matches!(rest, [_, TokenTree::Ident(_), ..]) =>
            {
                2
            }
            TokenTree::Ident(_) => {
                let (path, length) = path(before, rest);
                paths.push(path);
                length
            }
            _ => 1,
        };
    }
}

/// The path at the start of `rest`, and its length in tokens.
fn path(before: &[TokenTree], rest: &[TokenTree]) -> (NamePath, usize) {
    let mut names = vec![rest[0].to_string()];
    let mut length = 1;
    while let [TokenTree::Punct(first), second, TokenTree::Ident(name), ..] = &rest[length..]
        && first.as_char() == ':'
        && first.spacing() == Spacing::Joint
        && is(second, ':')
    {
        names.push(name.to_string());
        length += 3;
    }
    let after_dot = match before {
        // Two dots are a range.
        [.., receiver, dot] if is(dot, '.') && !is(receiver, '.') => Some(match receiver {
            TokenTree::Ident(name) => name.to_string(),
            _ => String::new(),
        }),
        _ => None,
    };
    let called = matches!(rest.get(length), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
    let tokens = rest[..length].iter().cloned().collect();
    (
        NamePath {
            names,
            tokens,
            after_dot,
            called,
        },
        length,
    )
}

/// Opens the invisible groups around `macro_rules!` fragments.
fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    stream.into_iter().flat_map(open).collect()
}

fn is(token: &TokenTree, punctuation: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punctuation)
}
