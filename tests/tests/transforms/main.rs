//! Transforms, smoothing and policies, without physics.

mod accuracy;
mod cargo;
mod game;
mod policies;
mod relative_poses;
mod reparenting;
mod settings;
mod smoothing;
mod soft_correction;
mod spawn_origins;
mod timeline_changes;
mod timelines;

#[test]
fn the_same_holds_in_deterministic_mode() {
    prediction_tests::support::modes::run_again_deterministic(&[
        // There, no state is rounded, every client gets every input, and policies change only
        // what is shown.
        "each_accuracy_arrives",
        "a_client_is_sent_the_inputs",
        "each_policy_treats",
        "children_take_their_parents_policy",
        "writes_and_signals_to_a_relayed",
        "a_relayed_identity_comes_emits_and_goes",
        "a_relayed_identity_runs_its_view_hooks",
        "soft_correction::",
        "soft_correction_snaps",
        "soft_correction_without",
        // A lost step holds up those after it.
        "a_relayed_identity_is_drawn_smoothly",
    ]);
}
