//! Bodies, colliders, signals and queries. The tests in `shared/` run once in each dimension.

#![allow(clippy::duplicate_mod)]

mod assets;
mod dim2;
mod dim3;
mod forces_2d;
mod forces_3d;
mod locks_3d;
mod odd_values_3d;
mod saves;
mod traffic;

#[test]
fn the_same_holds_in_deterministic_mode() {
    // There, policies change only what is shown, no state is sent, and nothing is hidden.
    prediction_tests::support::modes::run_again_deterministic(&[
        "a_change_of_owner_turns_a_relayed_body",
        "a_relayed_body_is_a_wall",
        "a_relayed_body_takes_no_write",
        "accuracy_rounds",
        "a_soft_body",
        "a_hidden_sensor",
        "hiding_and_showing",
        "what_hangs_from_a_hidden",
        "each_policy_keeps",
        "contacts_without_a_handler",
    ]);
}
