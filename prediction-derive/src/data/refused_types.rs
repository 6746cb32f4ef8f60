//! Field types that are known by name not to be predictable.
//!
//! The trait bounds would refuse them too, but could not name the replacement.

use syn::visit::{self, Visit};
use syn::{Field, Type, TypePath, parse_quote};

use crate::support::mentions;

/// One error for each offending type, outermost only.
pub(super) fn refusals(ty: &Type) -> Vec<syn::Error> {
    let mut finder = RefusedTypeFinder(Vec::new());
    finder.visit_type(ty);
    finder.0
}

/// Moves a field's errors into its type. The compiler lets an erroneous type pass every test, so
/// it does not go on to report that a state with an `Rc` is not `Send`.
pub(super) fn replace_refused(field: &mut Field) {
    let errors: Vec<_> = (refusals(&field.ty).iter())
        .map(syn::Error::to_compile_error)
        .collect();
    if !errors.is_empty() {
        // The old type stays, so that its imports and parameters are still used. The errors are
        // array lengths, since in the place of a type one would count as `()`.
        let ty = &field.ty;
        field.ty = parse_quote!(<(fn(&#ty), #([(); #errors],)*) as ::core::ops::Deref>::Target);
    }
}

/// Whether this is what [`replace_refused`] wrote.
pub(super) fn is_replaced(ty: &Type) -> bool {
    mentions(ty, &|name| name == "compile_error")
}

struct RefusedTypeFinder(Vec<syn::Error>);

impl Visit<'_> for RefusedTypeFinder {
    fn visit_type(&mut self, ty: &Type) {
        const OWN: &str =
            "use an owned type such as `String` or `Vec<T>`, or the id of another identity";
        const ENUM: &str = "other peers can't rebuild it; use an enum with `#[derive(Predicted)]`";
        let refusal = match ty {
            Type::Reference(_) => Some(("a reference".to_owned(), OWN)),
            Type::Ptr(_) => Some(("a pointer".to_owned(), OWN)),
            Type::Slice(_) => Some(("a slice".to_owned(), "use `Vec<T>` or an array")),
            Type::FnPtr(_) => Some(("a function".to_owned(), ENUM)),
            Type::TraitObject(_) => Some(("a trait object".to_owned(), ENUM)),
            Type::Path(path) => match standard_name(path) {
                Some((name, _)) if name == "PhantomData" => return,
                Some((name, generic)) => {
                    advice(&name, generic).map(|advice| (format!("`{name}`"), advice))
                }
                None => None,
            },
            _ => None,
        };
        match refusal {
            Some((what, advice)) => self.0.push(syn::Error::new_spanned(
                ty,
                format!("{what} can't be predicted: {advice}"),
            )),
            None => visit::visit_type(self, ty),
        }
    }

    /// An array's length may mention any type.
    fn visit_expr(&mut self, _: &syn::Expr) {}
}

/// The name, and whether it has arguments, of a type that may be the standard library's.
/// A user's type of the same name can be written with a path, as in `self::Instant`.
fn standard_name(ty: &TypePath) -> Option<(String, bool)> {
    const ROOTS: [&str; 9] = [
        "std",
        "core",
        "alloc",
        "collections",
        "time",
        "rc",
        "cell",
        "sync",
        "marker",
    ];
    let segments = &ty.path.segments;
    let (first, last) = (segments.first()?, segments.last()?);
    let standard = segments.len() == 1 || ROOTS.iter().any(|root| first.ident == root);
    (standard && ty.qself.is_none()).then(|| (last.ident.to_string(), !last.arguments.is_none()))
}

fn advice(name: &str, generic: bool) -> Option<&'static str> {
    Some(match (name, generic) {
        ("HashMap", true) => "its order differs between peers; use `BTreeMap`",
        ("HashSet", true) => "its order differs between peers; use `BTreeSet`",
        ("LinkedList" | "BinaryHeap", true) => "use `Vec` or `VecDeque`",
        ("usize", false) => "its width differs between platforms; use `u32` or `u64`",
        ("isize", false) => "its width differs between platforms; use `i32` or `i64`",
        ("Instant" | "SystemTime", false) => {
            "the clock does not roll back; use a tick (`u64`), a `Duration` or a `TimerModule`"
        }
        ("Rc" | "Arc" | "Weak", true) => {
            "shared data does not roll back; hold the value itself or a `Box`, or the id of another identity"
        }
        ("Cell" | "RefCell" | "OnceCell" | "Mutex" | "RwLock" | "OnceLock", true) => {
            "a view could change it; hold the value itself, since simulation hooks get `&mut self`"
        }
        ("str", false) => "use `String`",
        ("Cow", true) => "use the owned type, such as `String` or `Vec<T>`",
        _ => return None,
    })
}
