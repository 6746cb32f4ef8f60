//! A server and its clients: ticks, inputs, server frames, clocks, players and bad packets, in both
//! replication modes.

mod bad_packets;
mod bandwidth;
mod clock;
mod compatibility;
mod convergence_check;
mod deterministic;
mod game;
mod handover;
mod hidden_and_relayed;
mod input_delay;
mod input_sizes;
mod inputs;
mod interpolation;
mod large_states;
mod lossy_links;
mod memory;
mod messages;
mod misuse;
mod overload;
mod panics;
mod players;
mod precision;
mod presses;
mod reconciliation;
mod rejected_joins;
mod replay_modes;
mod settings;
mod tick_order;
mod visibility;

use prediction_tests::support::heap::{CountingAllocator, HEAP};

#[global_allocator]
static ALLOCATOR: CountingAllocator = HEAP;

#[test]
fn the_same_holds_in_deterministic_mode() {
    prediction_tests::support::modes::run_again_deterministic(&[
        // There, no state is sent, nothing is hidden, and a client runs each tick twice.
        "large_states::",
        "most_of_a_ten_packet_server_frame",
        "the_server_never_rounds",
        "visibility::",
        "a_host_gets_no_view",
        "events_of_what_lives_for_less",
        "a_brief_showing_ends",
        "a_hidden_spawn",
        "each_kind_of_misprediction",
        "hooks_run_by_phase",
        // These choose their mode themselves.
        "deterministic::",
        "bandwidth::",
        // Too long to run twice.
        "memory::",
        "replay_modes::",
        "bad_packets::",
        "drifting_clocks",
        // Steps are repeated until acknowledged, a client must run them all, and repairs are rationed.
        "a_list_over_its_max_len_holds_up",
        "a_client_that_stops_acknowledging",
        "an_outage_short_of_the_timeout",
    ]);
}
