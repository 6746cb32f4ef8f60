//! Builds a game for wasm, and puts it in a folder with its page.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
const PAGE: [(&str, &str); 2] = [
    ("index.html", include_str!("../page/index.html")),
    ("page.js", include_str!("../page/page.js")),
];

/// Builds this game of the examples, optimised if this one is. Gives the folder.
pub fn page(game: &str) -> Result<PathBuf> {
    let program = &format!("{game}_page");
    let libraries =
        output_of(tool("rustc").args(["--print", "target-libdir", "--target", TARGET]))?;
    ensure!(
        Path::new(libraries.trim()).is_dir(),
        "Rust's library for the browser is missing. Install it with:\n\n    rustup target add {TARGET}\n"
    );
    let mut cargo = tool("cargo");
    cargo.args([
        "rustc",
        "--package",
        "prediction-examples",
        "--features",
        "page",
        "--bin",
        program,
    ]);
    cargo.args([
        "--target",
        TARGET,
        "--message-format",
        "json-render-diagnostics",
    ]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    // miniquad's script supplies these functions, in the browser.
    cargo.args(["--", "-C", "link-arg=--allow-undefined"]);
    let messages = output_of(&mut cargo)?;
    let path_in = |target: &str, pointer: &str| {
        let messages = messages
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let mut built = messages.filter(|it| it["target"]["name"] == target);
        let path = built.find_map(|it| Some(PathBuf::from(it.pointer(pointer)?.as_str()?)));
        path.with_context(|| format!("cargo did not say where {target} is"))
    };

    let wasm = path_in(program, "/executable")?;
    let folder = wasm.with_extension("site");
    if folder.exists() {
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&wasm).out_name("game").bundler(true)?;
    bindgen
        .remove_name_section(!cfg!(debug_assertions))
        .generate(&folder)?;
    let script = path_in("miniquad", "/manifest_path")?.with_file_name("js/gl.js");
    fs::copy(&script, folder.join("gl.js"))
        .with_context(|| format!("cannot copy {}", script.display()))?;
    for (name, text) in PAGE {
        fs::write(folder.join(name), text.replace("{game}", game))
            .with_context(|| format!("cannot write {name}"))?;
    }
    Ok(folder)
}

fn tool(name: &str) -> Command {
    let mut command = Command::new(name);
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(Stdio::inherit());
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed");
    Ok(String::from_utf8(output.stdout)?)
}
