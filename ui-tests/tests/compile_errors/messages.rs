//! The check for any compiler: each case fails, with our own message where it has one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::expected::Case;

pub fn check(cases: &[Case]) {
    let cargo = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let output = Command::new(cargo)
        .args(["check", "--bins", "--keep-going", "--offline"])
        .args(["--message-format=json", "--target-dir=target"])
        .current_dir(write_package(cases))
        .output()
        .expect("cargo runs");
    let errors = errors_by_target(&String::from_utf8_lossy(&output.stdout));
    let log = String::from_utf8_lossy(&output.stderr);

    for case in cases {
        let name = &case.name;
        let Some(found) = errors.get(name) else {
            panic!("{name} gave no error\n{log}");
        };
        for message in case.errors().iter().filter_map(|error| error.own_message) {
            assert!(found.contains(message), "{name} lacks: {message}\n{found}");
        }
    }
}

/// A package with a binary for each case, and the workspace's versions of the dependencies.
fn write_package(cases: &[Case]) -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    // A JSON string is also a TOML string.
    let quoted = |path: &Path| Value::from(path.to_string_lossy()).to_string();
    let mut manifest = format!(
        "[workspace]\n[package]\nname = 'cases'\nedition = '2024'\n\
         [dependencies]\nprediction = {{ path = {}, default-features = false }}\n",
        quoted(&workspace.join("prediction"))
    );
    for Case { name, path, .. } in cases {
        manifest += &format!("[[bin]]\nname = '{name}'\npath = {}\n", quoted(path));
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ui-messages");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    folder
}

fn errors_by_target(json_lines: &str) -> BTreeMap<String, String> {
    let mut errors = BTreeMap::<_, String>::new();
    for line in json_lines.lines() {
        let line: Value = serde_json::from_str(line).expect("cargo prints JSON");
        if line["message"]["level"] == "error" {
            let target = line["target"]["name"].as_str().unwrap().to_owned();
            *errors.entry(target).or_default() += line["message"]["rendered"].as_str().unwrap();
        }
    }
    errors
}
