//! Reads the cases and their expected texts.

use std::fs;
use std::path::{Path, PathBuf};

/// Ends each line of a case that has a mistake, once for each error that it gets.
const MARK: &str = "// error";

pub struct Case {
    /// The folder and the file, as in `fields-hash_map`.
    pub name: String,
    pub path: PathBuf,
    pub stderr: String,
    source: String,
}

pub struct Expected<'a> {
    /// `None` if the words are the compiler's.
    pub own_message: Option<&'a str>,
    pub line: usize,
}

pub fn cases() -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let files = entries(&root).into_iter().flat_map(|group| entries(&group));
    let sources = files.filter(|path| path.extension().is_some_and(|end| end == "rs"));
    let cases: Vec<_> = sources.map(Case::read).collect();
    assert!(cases.len() >= 35, "only {} cases", cases.len());
    cases
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let read = |path: &Path| {
            fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
        };
        let stem = |path: &Path| path.file_stem().unwrap().display().to_string();
        Self {
            name: format!("{}-{}", stem(path.parent().unwrap()), stem(&path)),
            stderr: read(&path.with_extension("stderr")),
            source: read(&path),
            path,
        }
    }

    pub fn marked_lines(&self) -> Vec<usize> {
        let lines = (1..).zip(self.source.lines());
        let marks = lines.flat_map(|(number, line)| line.matches(MARK).map(move |_| number));
        marks.collect()
    }

    pub fn errors(&self) -> Vec<Expected<'_>> {
        let mut lines = self.stderr.lines();
        let mut errors = Vec::new();
        while let Some(headline) = lines.find(|line| line.starts_with("error")) {
            let place = lines.find_map(|line| line.trim_start().strip_prefix("--> cases/"));
            let line = place.and_then(|place| place.split(':').nth(1)?.parse().ok());
            errors.push(Expected {
                own_message: own_message(headline),
                line: line.unwrap_or_else(|| panic!("{}: no place for {headline}", self.name)),
            });
        }
        errors
    }
}

/// Ours come from a macro, a trait's `on_unimplemented`, or an assertion in a constant.
fn own_message(headline: &str) -> Option<&str> {
    let prefixes = [
        "error: ",
        "error[E0277]: ",
        "error[E0080]: evaluation panicked: ",
    ];
    let message = prefixes.iter().find_map(|text| headline.strip_prefix(text));
    let compilers = ["the trait bound", "derive helper attribute"];
    message.filter(|message| !compilers.iter().any(|text| message.starts_with(text)))
}
