//! Runs the example of health, timer and burn modules.

use std::process::Command;

#[test]
fn a_burn_hurts_until_it_ends_or_is_doused_and_the_cooldown_holds() {
    let output = Command::new(env!("CARGO_BIN_EXE_modules"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let number = |line: &str, place| {
        let mut numbers = line
            .split([' ', ','])
            .filter_map(|it| it.parse::<i32>().ok());
        numbers.nth(place).unwrap()
    };
    let text = String::from_utf8(output.stdout).unwrap();
    let [health, flames] =
        [0, 1].map(|place| Vec::from_iter(text.lines().map(|it| number(it, place))));
    assert_eq!(flames, [1, 0, 0, 0, 1, 0], "{text}");
    assert!(health[0] < 900, "{text}");
    let healing = Vec::from_iter(health.windows(2).map(|pair| pair[1] > pair[0]));
    assert_eq!(healing, [false, true, true, false, true], "{text}");
}
