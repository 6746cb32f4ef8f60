//! The networking spine, as a game sees it: ticks, inputs, frames, clocks, players and bad bytes.

mod game;
mod tap;

mod bad_packets;
mod clock;
mod compatibility;
mod concealment;
mod convergence;
mod inputs;
mod large_states;
mod lossy_links;
mod memory;
mod messages;
mod mistakes;
mod oracle;
mod players;
mod precision;
mod reconciliation;
mod tick;
mod timer;
mod view;
mod visibility;

#[test]
fn the_same_holds_in_deterministic_mode() {
    prediction_tests::modes::run_again_deterministic(&[
        // There, no state is sent, nothing is hidden, and a client runs each tick twice.
        "large_states::",
        "most_of_a_ten_packet_frame",
        "the_server_never_rounds",
        "visibility::",
        "a_host_neither_draws",
        "what_comes_and_goes_within_a_tick",
        "a_glimpse_ends",
        "a_hidden_spawn",
        "each_kind_of_surprise",
        "hooks_run_by_phase",
        // Too long to run twice.
        "memory::",
        "oracle::",
        "bad_packets::",
        "drifting_clocks",
        // Steps are repeated until acknowledged, a client must run them all, and repairs are rationed.
        "a_list_over_its_max_len_holds_up",
        "a_client_that_stops_acknowledging",
        "an_outage_short_of_the_timeout",
    ]);
}
