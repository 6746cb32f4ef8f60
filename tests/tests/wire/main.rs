//! What lies below a game: the codec and the transports.

mod codec;
mod transports;

use prediction_tests::support::heap::{CountingAllocator, HEAP};

#[global_allocator]
static ALLOCATOR: CountingAllocator = HEAP;
