//! The life cycle of identities, modules, signals and events.

mod access;
mod appearance;
mod bad_files;
mod bulk_changes;
mod churn;
mod churn_game;
mod derived;
mod dynamic_modules;
mod events;
mod game;
mod ids_and_random;
mod match_start_and_end;
mod messages;
mod migrations;
mod mispredictions;
mod recordings;
mod rounding_check;
mod saved_game;
mod saves;
mod signals;
mod spawning;
mod static_modules;
mod stats;
mod sync_test;
mod tick_order;
mod timer;
mod whole_match;

#[test]
fn the_same_holds_in_deterministic_mode() {
    prediction_tests::support::modes::run_again_deterministic(&[
        // No state is sent, and nothing can be hidden.
        "stats_count_bytes_by_identity_type",
        "every_appearance_and_disappearance_has_its_reason",
        "rounding_check::it_names",
        "private_fields::",
        "::secrets_",
        "visibility_of_groups::",
        // A client simulates everything, and each tick twice.
        "a_client_drops_writes_and_signals_to_a_relayed_identity",
        "each_pass_covers_types_then_ids",
        "initialize_does_not_run_on_what_is_rebuilt_from_a_server_frame",
    ]);
}
