//! Counts the use of the heap, without that of the simulated link.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, ensure};
use prediction::transport::{ConnectionId, Transport, TransportError, TransportEvent};
use stats_alloc::INSTRUMENTED_SYSTEM;

/// Running totals. Only the difference between two readings means anything.
#[derive(Clone, Copy)]
pub struct Heap {
    pub allocations: i64,
    pub live_bytes: i64,
}

impl Heap {
    fn of_process() -> Self {
        let stats = INSTRUMENTED_SYSTEM.stats();
        Self {
            allocations: (stats.allocations + stats.reallocations) as i64,
            live_bytes: stats.bytes_allocated as i64 - stats.bytes_deallocated as i64,
        }
    }
}

/// Reads the heap, less what its wrapped transports have used.
#[derive(Clone, Default)]
pub struct HeapMeter(Arc<LinkUse>);

#[derive(Default)]
struct LinkUse {
    allocations: AtomicI64,
    live_bytes: AtomicI64,
}

impl HeapMeter {
    /// Fails if nothing is being counted, which would pass for a perfect result.
    pub fn check_installed() -> Result<()> {
        let before = Heap::of_process();
        drop(black_box(Box::new(0_u8)));
        ensure!(
            Heap::of_process().allocations > before.allocations,
            "the global allocator is not `stats_alloc::INSTRUMENTED_SYSTEM`"
        );
        Ok(())
    }

    pub fn read(&self) -> Heap {
        let all = Heap::of_process();
        Heap {
            allocations: all.allocations - self.0.allocations.load(Relaxed),
            live_bytes: all.live_bytes - self.0.live_bytes.load(Relaxed),
        }
    }

    pub fn exclude<T: Transport>(&self, transport: T) -> Excluded<T> {
        Excluded {
            transport,
            meter: self.clone(),
        }
    }

    fn excuse<R>(&self, action: impl FnOnce() -> R) -> R {
        let before = Heap::of_process();
        let result = action();
        let (after, link) = (Heap::of_process(), &self.0);
        // The usual case stays cheap, since this runs inside timed updates.
        if (after.allocations, after.live_bytes) != (before.allocations, before.live_bytes) {
            link.allocations
                .fetch_add(after.allocations - before.allocations, Relaxed);
            link.live_bytes
                .fetch_add(after.live_bytes - before.live_bytes, Relaxed);
        }
        result
    }
}

/// A transport whose use of the heap a [`HeapMeter`] leaves out.
pub struct Excluded<T> {
    transport: T,
    meter: HeapMeter,
}

impl<T: Transport> Transport for Excluded<T> {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        self.meter.excuse(|| self.transport.advance(elapsed))
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        self.meter.excuse(|| self.transport.poll(packet))
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        self.meter.excuse(|| self.transport.send(to, packet));
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.meter.excuse(|| self.transport.disconnect(connection));
    }
}
