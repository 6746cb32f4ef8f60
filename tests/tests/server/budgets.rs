//! The benchmark's exact figures keep to their targets. Times vary, so they are not tested.

use prediction_tests::support::heap::take_turn;
use prediction_tests::workloads::figures;

fn assert_within_target(key: &str) {
    let _turn = take_turn();
    let figure = figures().find(|it| it.key == key).unwrap();
    let (value, target) = ((figure.measure)().unwrap(), figure.target.unwrap());
    assert!(value <= target, "{key} is {value}, over its {target}");
}

macro_rules! budgets {
    ($($key:ident,)*) => {$(
        #[test]
        fn $key() {
            assert_within_target(stringify!($key));
        }
    )*};
}

budgets! {
    swervers_bytes,
    swervers_rounded_bytes,
    swervers_sparse_bytes,
    swervers_sparse_delay,
    bullets_bytes,
    movers_bytes,
    movers_bytes_jitter,
    movers_allocations,
    movers_heap_mb,
    movers_deterministic_heap,
    heroes_bytes,
    idle_bytes,
    arena_bytes,
    arena_bytes_20hz,
    arena_client_extra_steps,
    arena_deterministic_bytes,
}
