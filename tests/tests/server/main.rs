//! What a server spends on its clients, what a modified client can learn from it, and what that
//! client can do to the others.
//!
//! Many of these tests count allocations, so each starts with `heap::take_turn`.

mod abuse;
mod accounts;
mod budgets;
mod client_limits;
mod congestion;
mod fuzzed_files;
mod fuzzed_match;
mod fuzzing;
mod game;
mod interest;
mod recording_memory;
mod shared_deltas;
mod suspect;

use prediction_tests::support::heap::{CountingAllocator, HEAP};

#[global_allocator]
static ALLOCATOR: CountingAllocator = HEAP;
