//! Lets a test count allocations, although the counters cover every thread of the process.

use std::alloc::System;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

pub type CountingAllocator = &'static StatsAlloc<System>;

/// It counts only in a binary that makes it the `#[global_allocator]`.
pub const HEAP: CountingAllocator = &INSTRUMENTED_SYSTEM;

/// Keeps the other tests waiting, in a binary where every test calls this.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    assert_counting();
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the calling test has the process to itself. If not, this runs the test in a new process
/// and checks that it passes there, so the caller has nothing left to do.
pub fn is_alone() -> bool {
    const ALONE: &str = "PREDICTION_TEST_ALONE";
    assert_counting();
    if std::env::var_os(ALONE).is_some() {
        return true;
    }
    // The harness names each test's thread after the test.
    let thread = std::thread::current();
    let mut alone = Command::new(std::env::current_exe().unwrap());
    alone.args(["--exact", thread.name().unwrap(), "--test-threads=1"]);
    let output = alone.env(ALONE, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && report.contains(" 1 passed"),
        "{report}"
    );
    false
}

fn assert_counting() {
    let counting = HEAP.stats().allocations > 0;
    assert!(counting, "make `HEAP` the global allocator of this binary");
}
