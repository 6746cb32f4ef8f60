//! Runs the smallest example.

use crate::support::program;

#[test]
fn the_runner_is_drawn_ahead_of_the_server_which_then_catches_up() {
    let output = program(env!("CARGO_BIN_EXE_minimal"), "").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    let places = |line: Option<&str>| {
        let words = line.unwrap().split([' ', ',']);
        Vec::from_iter(words.filter_map(|word| word.parse::<f32>().ok()))
    };
    let (first, last) = (places(text.lines().next()), places(text.lines().last()));
    assert!(first[0] > 0.0 && first[1] == 0.0, "{text}");
    assert!(last[0] > 1.0 && last[0] == last[1], "{text}");
}

#[test]
fn it_fits_in_sixty_lines() {
    assert!(include_str!("../../src/bin/minimal.rs").lines().count() <= 60);
}
