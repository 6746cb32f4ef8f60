//! The conditions of a simulated link, and what they do to a packet.

use std::time::Duration;

use super::{random::LinkRng, trace::Trace};
use crate::transport::{MAX_PACKET_BYTES, MIN_PACKET_BYTES, TransportError};

pub(super) const MAX_QUEUED_PACKETS: usize = 4096;

const MAX_DELAY: Duration = Duration::from_secs(3600);
/// Just over two packet intervals at 60 a second.
const MIN_HOLD_NS: u64 = 35_000_000;
/// Over one interval, so that held packets can also overtake each other.
const HOLD_SPREAD_NS: u64 = 20_000_000;

/// The conditions of a simulated link. The default is clean, with a round trip of 100 ms.
///
/// Shares run from 0 to 1, and delays up to an hour. They are checked when the link is put to use.
///
/// ```
/// use prediction::transport::{Link, LinkServer};
/// use std::time::Duration;
///
/// let link = Link::default().rtt(Duration::from_millis(80)).loss(0.05).seed(7);
/// let server = LinkServer::new(link)?;
/// let client = server.network().connect();
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Link {
    rtt: Duration,
    jitter: Duration,
    burst: Duration,
    loss_up: f64,
    loss_down: f64,
    duplication: f64,
    reordering: f64,
    seed: u64,
    trace_up: Option<Trace>,
    trace_down: Option<Trace>,
    trace_queue: usize,
    max_packet_bytes: usize,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            rtt: Duration::from_millis(100),
            jitter: Duration::ZERO,
            burst: Duration::ZERO,
            loss_up: 0.0,
            loss_down: 0.0,
            duplication: 0.0,
            reordering: 0.0,
            seed: 0,
            trace_up: None,
            trace_down: None,
            trace_queue: 256,
            max_packet_bytes: MAX_PACKET_BYTES,
        }
    }
}

impl Link {
    /// The round trip. Each direction takes half.
    pub fn rtt(self, rtt: Duration) -> Self {
        Self { rtt, ..self }
    }

    /// Adds a random delay, from zero to `jitter`, to each packet in each direction.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The share of packets that is lost in each direction.
    pub fn loss(self, share: f64) -> Self {
        self.loss_up(share).loss_down(share)
    }

    /// The share of packets that is lost on the way to the server.
    pub fn loss_up(mut self, share: f64) -> Self {
        self.loss_up = share;
        self
    }

    /// The share of packets that is lost on the way to the client.
    pub fn loss_down(mut self, share: f64) -> Self {
        self.loss_down = share;
        self
    }

    /// The share of the packets not lost that arrives twice. Each copy has its own delay.
    pub fn duplication(mut self, share: f64) -> Self {
        self.duplication = share;
        self
    }

    /// The share of packets that is held back long enough to be overtaken at 60 packets a second:
    /// by 35 to 55 ms, plus the whole [`jitter`](Self::jitter).
    pub fn reordering(mut self, share: f64) -> Self {
        self.reordering = share;
        self
    }

    /// Releases packets to the client only at multiples of `period`. Zero turns this off.
    pub fn burst(mut self, period: Duration) -> Self {
        self.burst = period;
        self
    }

    /// Limits the way to the client to a recorded capacity.
    ///
    /// Packets wait in a [queue](Self::trace_queue) for the trace's delivery opportunities, and
    /// then meet the link's other delays and faults. Each counts 47 bytes of headers. Small ones
    /// share an opportunity, one may span two, and an opportunity that finds the queue empty is
    /// wasted. Each connection replays the trace for itself, from when it gets it.
    pub fn trace_down(mut self, trace: Trace) -> Self {
        self.trace_down = Some(trace);
        self
    }

    /// Like [`trace_down`](Self::trace_down), on the way to the server.
    pub fn trace_up(mut self, trace: Trace) -> Self {
        self.trace_up = Some(trace);
        self
    }

    /// How many packets may wait for a trace in each direction, from 1 to 4,096. A packet that
    /// finds the queue full is lost. The default is 256.
    pub fn trace_queue(mut self, packets: usize) -> Self {
        self.trace_queue = packets;
        self
    }

    /// The largest packet that it carries, from 256 bytes to 1,200, which is the default. Both ends
    /// [report](crate::transport::Transport::max_packet_bytes) it, and a longer packet is lost.
    pub fn max_packet_bytes(mut self, bytes: usize) -> Self {
        self.max_packet_bytes = bytes;
        self
    }

    /// Chooses the random numbers: the same seed and traffic give the same run on any machine.
    ///
    /// Each direction of each connection has its own stream, so none affects another.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.rtt
    }

    pub(crate) fn without_faults(&self) -> Self {
        let clean = Self::default().rtt(self.rtt).seed(self.seed);
        clean.max_packet_bytes(self.max_packet_bytes)
    }

    pub(super) fn packet_limit(&self) -> usize {
        self.max_packet_bytes
    }

    pub(super) fn check(&self) -> Result<(), TransportError> {
        let same_loss = self.loss_up.to_bits() == self.loss_down.to_bits();
        for (setting, value) in [
            (if same_loss { "loss" } else { "loss_up" }, self.loss_up),
            ("loss_down", self.loss_down),
            ("duplication", self.duplication),
            ("reordering", self.reordering),
        ] {
            if !(0.0..=1.0).contains(&value) {
                return Err(TransportError::InvalidShare { setting, value });
            }
        }
        for (setting, value) in [
            ("rtt", self.rtt),
            ("jitter", self.jitter),
            ("burst", self.burst),
        ] {
            if value > MAX_DELAY {
                return Err(TransportError::DelayTooLong {
                    setting,
                    value,
                    limit: MAX_DELAY,
                });
            }
        }
        if !(MIN_PACKET_BYTES..=MAX_PACKET_BYTES).contains(&self.max_packet_bytes) {
            return Err(TransportError::InvalidPacketSize {
                bytes: self.max_packet_bytes,
            });
        }
        if !(1..=MAX_QUEUED_PACKETS).contains(&self.trace_queue) {
            return Err(TransportError::InvalidQueue {
                packets: self.trace_queue,
                limit: MAX_QUEUED_PACKETS,
            });
        }
        Ok(())
    }

    pub(super) fn trace(&self, direction: Direction) -> Option<&Trace> {
        match direction {
            Direction::Up => self.trace_up.as_ref(),
            Direction::Down => self.trace_down.as_ref(),
        }
    }

    pub(super) fn queue_capacity(&self) -> usize {
        self.trace_queue
    }

    pub(super) fn random(&self, connection: u64, direction: Direction) -> LinkRng {
        LinkRng::new(self.seed, connection * 2 + direction as u64)
    }

    /// When something sent at `now_ns` arrives if nothing delays it.
    pub(super) fn arrival_ns(&self, now_ns: u64) -> u64 {
        now_ns.saturating_add(nanoseconds(self.rtt) / 2)
    }

    /// When the copies of a packet arrive: there are none, one or two.
    ///
    /// It always draws as many numbers, so that one setting doesn't shift the choices of another.
    pub(super) fn schedule(
        &self,
        now_ns: u64,
        direction: Direction,
        random: &mut LinkRng,
    ) -> [Option<Arrival>; 2] {
        let (loss, burst_ns) = match direction {
            Direction::Up => (self.loss_up, 0),
            Direction::Down => (self.loss_down, nanoseconds(self.burst)),
        };
        let survives = !random.chance(loss);
        let doubled = random.chance(self.duplication);
        [survives, survives && doubled].map(|arrives| {
            let arrived_ns = self
                .arrival_ns(now_ns)
                .saturating_add(self.extra_delay_ns(random));
            let released_ns = arrived_ns
                .checked_next_multiple_of(burst_ns)
                .unwrap_or(arrived_ns);
            arrives.then_some(Arrival {
                released_ns,
                arrived_ns,
            })
        })
    }

    fn extra_delay_ns(&self, random: &mut LinkRng) -> u64 {
        let max_jitter_ns = nanoseconds(self.jitter);
        let jitter_ns = random.up_to(max_jitter_ns);
        let hold_ns = max_jitter_ns + MIN_HOLD_NS + random.up_to(HOLD_SPREAD_NS);
        jitter_ns
            + if random.chance(self.reordering) {
                hold_ns
            } else {
                0
            }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Direction {
    Up,
    Down,
}

/// When a packet reaches the far end. Sorts in the order of delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arrival {
    pub released_ns: u64,
    /// Orders the packets of one burst.
    arrived_ns: u64,
}

pub(super) fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
