//! Every program in `cases` fails to compile, with the errors in the file beside it.

mod expected;
mod messages;

use std::env;
use std::process::Command;

/// The compiler that wrote the `.stderr` files. Others word and lay out their errors differently.
const EXACT_COMPILER: &str = "rustc 1.95.0 ";

#[test]
fn each_mistake_gets_its_error() {
    if compares_whole_texts() {
        trybuild::TestCases::new().compile_fail("cases/*/*.rs");
    } else {
        messages::check(&expected::cases());
    }
}

#[test]
fn expected_texts_hold_nothing_that_varies() {
    let varying = [
        ("$RUST", "whether rust-src is installed"),
        ("$CARGO", "a dependency's source"),
        ("other types implement", "a list of impls"),
        ("is implemented for", "a list of impls"),
        ("\nwarning", "a second mistake in the case"),
    ];
    for case in expected::cases() {
        // `()` is the library's one input, whatever types it gains.
        let stderr = format!("\n{}", case.stderr).replace("`Input` is implemented for `()`", "");
        for (text, cause) in varying {
            let name = &case.name;
            assert!(!stderr.contains(text), "{name} depends on {cause}");
        }
    }
}

/// Keeps a follow-on error from being accepted along with a new expected text.
#[test]
fn one_mistake_gives_one_error() {
    for case in expected::cases() {
        let name = &case.name;
        let mut lines: Vec<_> = case.errors().iter().map(|error| error.line).collect();
        lines.sort_unstable();
        assert!(!lines.is_empty(), "{name} expects no error");
        assert_eq!(lines, case.marked_lines(), "the lines of {name}'s errors");
    }
}

fn compares_whole_texts() -> bool {
    match env::var("PREDICTION_UI").ok().as_deref() {
        Some("exact") => true,
        Some("messages") => false,
        Some(other) => panic!("PREDICTION_UI is `{other}`: write `exact` or `messages`"),
        None => {
            let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
            let version = Command::new(rustc).arg("--version").output();
            let version = version.expect("rustc runs").stdout;
            version.starts_with(EXACT_COMPILER.as_bytes())
        }
    }
}
