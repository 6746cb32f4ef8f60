//! Characters, projectiles, joints and vehicles. `shared/` is compiled once for each dimension.

#![allow(clippy::duplicate_mod)]

mod dim2;
mod dim3;
mod third_axis;

#[test]
fn the_same_holds_in_deterministic_mode() {
    // There, nothing is corrected softly or hidden.
    prediction_tests::support::modes::run_again_deterministic(&["a_soft_projectile", "hidden"]);
}
