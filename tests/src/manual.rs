//! Compiles and runs the Rust samples of the manual as doctests.

macro_rules! pages {
    ($($name:ident => $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../", $path))]
            mod $name {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme => "README.md",
    engines => "docs/engines.md",
    events => "docs/events.md",
    examples => "docs/examples.md",
    characters => "docs/characters.md",
    agones => "docs/agones.md",
    architecture => "docs/architecture.md",
    bandwidth => "docs/bandwidth.md",
    browser => "docs/browser.md",
    compatibility => "docs/compatibility.md",
    deterministic => "docs/deterministic.md",
    file_formats => "docs/file-formats.md",
    genres => "docs/genres.md",
    interest => "docs/interest.md",
    getting_started => "docs/getting-started.md",
    networking => "docs/networking.md",
    identities => "docs/identities.md",
    inputs => "docs/inputs.md",
    hosting => "docs/hosting.md",
    joints => "docs/joints.md",
    lag_compensation => "docs/lag-compensation.md",
    matches => "docs/matches.md",
    performance => "docs/performance.md",
    physics => "docs/physics.md",
    players => "docs/players.md",
    policies => "docs/policies.md",
    purrdiction => "docs/purrdiction.md",
    recordings => "docs/recordings.md",
    saves => "docs/saves.md",
    state => "docs/state.md",
    testing => "docs/testing.md",
    transforms => "docs/transforms.md",
    vehicles => "docs/vehicles.md",
}

#[test]
fn every_page_is_compiled_and_linked() {
    let docs = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap();
    let paths = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    for page in paths.filter(|path| path.ends_with(".md")) {
        // `examples/bevy` compiles that one.
        let is_compiled = PAGES.contains(&&*page) || page == "docs/bevy.md";
        assert!(is_compiled, "add {page} to {}", file!());
        let linked = include_str!("../../README.md").contains(&format!("({page})"));
        assert!(linked, "add {page} to the table in README.md");
    }
}
