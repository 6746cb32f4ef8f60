//! What a modified client can learn, and what it can do to the others.

mod abuse;
mod accounts;
mod crowd;
mod fuzzing;
mod game;
mod interest;
mod limits;
mod pacing;
mod script;
mod table;

#[global_allocator]
static HEAP: &stats_alloc::StatsAlloc<std::alloc::System> = &stats_alloc::INSTRUMENTED_SYSTEM;
