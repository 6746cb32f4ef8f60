//! Lag compensation, hitboxes and queries against the view. Every test in `shared/` runs once in 3D and once in 2D.

#![allow(clippy::duplicate_mod)]

mod dim2;
mod dim3;
mod kill_cam;

#[test]
fn the_same_holds_in_deterministic_mode() {
    // There, view offsets are inputs, which every client gets.
    prediction_tests::support::modes::run_again_deterministic(&[
        "::secrets_",
        "forwarding_costs",
        "each_server_frame_carries",
        "without_forwarding",
        "a_misprediction_of_a_shooters_view",
        // And nothing can be hidden.
        "what_is_hidden_is_not_found",
    ]);
}
