//! The fuzzer's match and files, from fixed seeds.

use prediction::Random;
use prediction_tests::support::heap::take_turn;

use crate::fuzzed_files;
use crate::fuzzed_match::run;

#[test]
fn an_undamaged_match_has_no_bad_packets() {
    let _turn = take_turn();
    assert_eq!([run(&[0]), run(&[1])], [0, 0]);
}

#[test]
fn seeded_damage_in_both_modes_is_counted_and_never_panics() {
    let (_turn, mut bad) = (take_turn(), 0);
    for seed in 0..2000 {
        let mut random = Random::from_seed(seed);
        let script: Vec<_> = (0..random.range(2..200))
            .map(|_| random.u64() as u8)
            .collect();
        let outcome = std::panic::catch_unwind(|| run(&script));
        bad += outcome.unwrap_or_else(|_| panic!("seed {seed}"));
    }
    assert!(bad > 2000, "{bad}");
}

#[test]
fn seeded_forgeries_of_saves_and_recordings_never_panic() {
    let _turn = take_turn();
    assert!((0..4).all(|mode| fuzzed_files::run(&[mode])));
    let mut opened = 0;
    for seed in 0..3000 {
        let mut random = Random::from_seed(seed);
        let length = 1 + 5 * random.range(1..4_u32);
        let script: Vec<_> = (0..length).map(|_| random.u64() as u8).collect();
        let outcome = std::panic::catch_unwind(|| fuzzed_files::run(&script));
        opened += u32::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")));
    }
    assert!((500..2500).contains(&opened), "{opened}");
}
