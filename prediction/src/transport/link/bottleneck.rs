//! A drop-tail queue that a trace drains.

use std::collections::VecDeque;

use super::trace::Trace;
use crate::transport::HEADER_BYTES;

const OPPORTUNITY_BYTES: usize = 1500;

/// Packets leave in order, so each one's time is known when it joins the queue.
pub(super) struct Bottleneck {
    trace: Trace,
    start_ns: u64,
    /// The trace's last delivery opportunity that was used, and the bytes left in it.
    opportunity: u128,
    bytes_left: usize,
    /// When the waiting packets leave.
    departures_ns: VecDeque<u64>,
}

impl Bottleneck {
    pub fn new(trace: Trace, start_ns: u64) -> Self {
        Self {
            trace,
            start_ns,
            opportunity: 0,
            bytes_left: OPPORTUNITY_BYTES,
            departures_ns: VecDeque::new(),
        }
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// When a packet's last byte crosses, or `None` if `capacity` packets are waiting.
    pub fn enqueue(&mut self, now_ns: u64, payload_bytes: usize, capacity: usize) -> Option<u64> {
        let departed = self.departures_ns.partition_point(|&at_ns| at_ns <= now_ns);
        self.departures_ns.drain(..departed);
        if self.departures_ns.len() >= capacity {
            return None;
        }
        // Opportunities that found the queue empty are not saved up.
        let first = self
            .trace
            .first_opportunity((now_ns - self.start_ns).into());
        if first > self.opportunity {
            (self.opportunity, self.bytes_left) = (first, OPPORTUNITY_BYTES);
        }
        let bytes = payload_bytes + HEADER_BYTES;
        while self.bytes_left < bytes {
            self.opportunity += 1;
            self.bytes_left += OPPORTUNITY_BYTES;
        }
        self.bytes_left -= bytes;
        let departure_ns = u128::from(self.start_ns) + self.trace.time_ns(self.opportunity);
        let departure_ns = departure_ns.try_into().unwrap_or(u64::MAX);
        self.departures_ns.push_back(departure_ns);
        Some(departure_ns)
    }
}
