//! Holds the library's source to the rules of `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The modules of `prediction`. Each imports only from the lines above its own.
const LAYERS: &[&[&str]] = &[
    &["agones", "ids"],
    &["codec", "connection", "transport"],
    &["error"],
    &["settings", "stats"],
    &["stored"],
    &["world"],
    &["protocol", "view"],
    &["recording"],
    &["local"],
    &["deterministic"],
    &["client", "playback", "server"],
    &["game"],
    &["manager"],
    &["testing"],
];

/// The files that can't help naming each other. A hook takes a context, which holds the tables, whose
/// rows run hooks; and the codec's trait takes a reader, which measures any value.
const MUTUALLY_RECURSIVE: &str = "
    codec::data codec::diff codec::limits codec::options codec::reader codec::schema codec::writer
    world::builtin world::command world::context world::derived world::drawn
    world::dynamic_modules world::ground world::history
    world::hooks world::input_buffers world::iter world::last_input world::pass world::engine
    world::rewind world::row world::row_codec world::row_ref world::rows world::rules
    world::server_sim world::sim world::sim_world world::tree world::table
    world::verified world::view_context world::view_hooks
";

type ModulePath = Vec<String>;

/// What one crate's source names.
#[derive(Default)]
struct Outline {
    /// The modules that are files.
    files: BTreeSet<ModulePath>,
    /// A file, and a path from the crate's root that it spells with `crate` or `super`.
    imports: BTreeSet<(ModulePath, ModulePath)>,
    /// A module and a name that it imports, and the path that it imports it by.
    reexports: BTreeMap<ModulePath, ModulePath>,
    /// The files that define a type or trait of each name.
    types: BTreeMap<String, Vec<ModulePath>>,
}

impl Outline {
    fn of_crate(folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("..")
            .join(folder)
            .join("src");
        let mut outline = Self::default();
        for path in rust_files(&root) {
            let relative = path.strip_prefix(&root).unwrap().with_extension("");
            let parts = relative.iter().map(|part| part.to_str().unwrap());
            let module: Vec<_> = parts.filter(|it| !["mod", "lib"].contains(it)).collect();
            outline.add_file(&module, &fs::read_to_string(&path).unwrap());
        }
        outline
    }

    fn add_file(&mut self, module: &[&str], source: &str) {
        let file: ModulePath = module.iter().map(ToString::to_string).collect();
        self.scan(&file, &file, source.parse().unwrap());
        self.files.insert(file);
    }

    /// Goes by tokens, so that it sees into macros and test modules too.
    fn scan(&mut self, file: &ModulePath, scope: &ModulePath, stream: TokenStream) {
        let tokens: Vec<_> = stream.into_iter().collect();
        let word = |index: usize| {
            tokens
                .get(index)
                .map(ToString::to_string)
                .unwrap_or_default()
        };
        for (index, token) in tokens.iter().enumerate() {
            let before = |count: usize| word(index.wrapping_sub(count));
            if before(1) == "use" && !file.is_empty() {
                let start = if word(index) == "self" {
                    index + 3
                } else {
                    index
                };
                for path in paths(scope.clone(), &tokens[start..]) {
                    let name = file.iter().chain(path.last()).cloned().collect();
                    if name != path {
                        self.reexports.insert(name, path);
                    }
                }
            }
            match token {
                TokenTree::Group(group) => {
                    let mut scope = scope.clone();
                    scope.extend((before(2) == "mod").then(|| before(1)));
                    self.scan(file, &scope, group.stream());
                }
                TokenTree::Ident(name)
                    if (name == "crate" || name == "super")
                        && word(index + 1) == ":"
                        && before(3) != "super" =>
                {
                    let paths = paths(scope.clone(), &tokens[index..]).into_iter();
                    self.imports.extend(paths.map(|path| (file.clone(), path)));
                }
                TokenTree::Ident(name) if ["struct", "enum", "trait"].contains(&&*before(1)) => {
                    self.types
                        .entry(name.to_string())
                        .or_default()
                        .push(file.clone());
                }
                _ => {}
            }
        }
    }

    /// The path to where a name is defined, through the re-exports of folders.
    fn resolve(&self, path: &ModulePath) -> ModulePath {
        let names = (2..=path.len()).map(|len| &path[..len]);
        let reexported = names
            .filter(|it| !self.files.contains(*it))
            .find_map(|it| self.reexports.get(it));
        let defined = reexported.filter(|it| self.files.contains(&it[..it.len() - 1]));
        defined.map_or_else(|| path.clone(), |it| self.resolve(it))
    }

    /// The imports that go through the root's re-exports, or not to a layer above.
    fn imports_against_layers(&self) -> Vec<String> {
        let layer = |path: &ModulePath| {
            let top = path.first()?.as_str();
            LAYERS.iter().position(|it| it.contains(&top))
        };
        let unlisted = self
            .files
            .iter()
            .filter(|it| it.len() == 1 && layer(it).is_none());
        let unlisted = unlisted.map(|it| format!("{} is in no layer", it[0]));
        let wrong = self.imports.iter().filter(|(file, path)| {
            let is_above = layer(path).is_some_and(|it| Some(it) < layer(file));
            !file.is_empty() && file.first() != path.first() && !is_above
        });
        let wrong = wrong
            .map(|(file, path)| format!("{} uses crate::{}", file.join("::"), path.join("::")));
        unlisted.chain(wrong).collect()
    }

    /// The files and folders that import each other, directly or not, within one folder.
    fn circles(&self) -> BTreeSet<String> {
        let mut edges = BTreeSet::new();
        for (file, path) in &self.imports {
            let path = self.resolve(path);
            let shared = file.iter().zip(&path).take_while(|(a, b)| a == b).count();

            if let (Some(from), Some(to)) = (file.get(..=shared), path.get(..=shared))
                && self.files.contains(to)
            {
                edges.insert((from.join("::"), to.join("::")));
            }
        }
        loop {
            let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
            let count = edges.len();
            edges.retain(|(from, to)| targets.contains(from) && sources.contains(to));
            if edges.len() == count {
                return sources;
            }
        }
    }

    /// The names of several types, other than a 2D and a 3D form.
    fn shared_names(&self) -> Vec<(&String, &Vec<ModulePath>)> {
        let is_pair = |files: &[ModulePath]| {
            let mut tops: Vec<_> = files.iter().filter_map(|it| it.first()).collect();
            tops.sort();
            tops == ["dim2", "dim3"]
        };
        let shared = self
            .types
            .iter()
            .filter(|(_, files)| files.len() > 1 && !is_pair(files));
        shared.collect()
    }
}

/// The paths that a path or a `use` tree spells, starting in the module `path`.
fn paths(mut path: ModulePath, tokens: &[TokenTree]) -> Vec<ModulePath> {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    match tokens.first() {
        Some(TokenTree::Ident(name)) if name == "crate" => path.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => drop(path.pop()),
        Some(TokenTree::Ident(name)) => path.push(name.to_string()),
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let items = inner.split(|it| is(it, ',')).filter(|it| !it.is_empty());
            return items.flat_map(|item| paths(path.clone(), item)).collect();
        }
        _ => {}
    }
    match tokens {
        [_, first, second, rest @ ..] if is(first, ':') && is(second, ':') => paths(path, rest),
        _ => vec![path],
    }
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|it| it == "rs") {
            files.push(path);
        }
    }
    files
}

#[test]
fn imports_follow_the_layers() {
    let outline = Outline::of_crate("prediction");
    assert!(outline.imports.len() > 100, "the source was not read");
    assert_eq!(outline.imports_against_layers(), [""; 0]);
}

#[test]
fn no_file_joins_an_import_circle() {
    let known = MUTUALLY_RECURSIVE
        .split_whitespace()
        .map(String::from)
        .collect();
    let circles = Outline::of_crate("prediction").circles();
    let differences: Vec<_> = circles.symmetric_difference(&known).collect();
    assert!(
        differences.is_empty(),
        "newly in a circle, or out of one: {differences:?}"
    );
    for folder in ["prediction-derive", "physics"] {
        assert_eq!(
            Outline::of_crate(folder).circles(),
            [].into(),
            "in {folder}"
        );
    }
}

#[test]
fn no_two_types_of_a_crate_share_a_name() {
    for folder in ["prediction", "prediction-derive", "physics"] {
        assert_eq!(Outline::of_crate(folder).shared_names(), [], "in {folder}");
    }
}

#[test]
fn the_checks_find_each_kind_of_breach() {
    let mut outline = Outline::default();
    outline.add_file(&["ids"], "mod tests { use super::super::world::World; }");
    outline.add_file(
        &["view", "scene"],
        "use crate::{Error, ids::Tick}; struct Entry;",
    );
    outline.add_file(&["server", "a"], "use super::B; use crate::client::Client;");
    outline.add_file(
        &["server", "b"],
        "fn f() { m!(crate::server::a::A) } enum Entry {}",
    );
    outline.add_file(&["server", "c"], "use super::{a, b};");
    outline.add_file(&["server"], "mod b; pub use self::b::{B, C};");
    outline.add_file(&["extra"], "");

    let expected = [
        "extra is in no layer",
        "ids uses crate::world::World",
        "server::a uses crate::client::Client",
        "view::scene uses crate::Error",
    ];
    assert_eq!(outline.imports_against_layers(), expected);
    assert_eq!(
        Vec::from_iter(outline.circles()),
        ["server::a", "server::b"]
    );
    assert_eq!(outline.shared_names()[0].0, "Entry");
}
