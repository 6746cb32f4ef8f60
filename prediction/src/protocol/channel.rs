//! Reliable, ordered messages, carried in fragments by whatever packets go out.

use std::collections::VecDeque;

use bitvec::prelude::{BitArray, Lsb0};

use super::packet::{FIRST_SEQUENCE, PACKET_BITS, expand, read_bytes, write_bytes};
use crate::codec::{BitReader, BitWriter, DecodeError, read_count};

/// With the headers, it fits in the 1,024 bytes that any browser carries.
const FRAGMENT_BYTES: usize = 960;
const FRAGMENT_HEADER_BITS: usize = 48;
/// How many fragments may be on their way.
const WINDOW: usize = 256;
/// With this many waiting, short messages share fragments, so that a backlog takes one round trip.
const BUNDLE_FROM: usize = WINDOW / 4;
/// The most that may wait to be acknowledged. A fragment counts as at least `MIN_FRAGMENT_BYTES`.
const BACKLOG_BYTES: usize = 1 << 20;
const MIN_FRAGMENT_BYTES: usize = 128;
/// A fragment up to this size may be repeated before it is known to be lost, which saves a round
/// trip. Each wait is a tick longer than the last.
const EAGER_BYTES: usize = 200;
/// In ticks. On a long round trip, a timely fragment would expire before it is known to be lost.
const MAX_TIMELY_WAIT: f64 = 12.0;
const ACK_REPEATS: u8 = 4;
/// After this many packets, a steady stream of messages gives way to a large state or a snapshot.
const MOST_CROWDED_OUT: u8 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    /// A message goes on in the next fragment.
    Part,
    /// A message, or its end.
    End,
    /// Whole messages, each after a byte with its length.
    Bundle,
}

impl Contents {
    fn write(self, out: &mut BitWriter) {
        out.bit(self == Self::End);
        if self != Self::End {
            out.bit(self == Self::Bundle);
        }
    }

    fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(if reader.bit()? {
            Self::End
        } else if reader.bit()? {
            Self::Bundle
        } else {
            Self::Part
        })
    }
}

struct Fragment {
    bytes: Vec<u8>,
    contents: Contents,
}

impl Fragment {
    fn cost(&self) -> usize {
        self.bytes.len().max(MIN_FRAGMENT_BYTES)
    }
}

struct Outgoing {
    fragment: Fragment,
    sends: u8,
    /// Set if it is worth sending in every tick at first, and not at all in the end.
    timely: Option<Timely>,
    /// Set if it gets no copies, however short it is.
    is_patient: bool,
    /// In ticks of the sender's clock. Infinite once acknowledged.
    due: f64,
}

impl Outgoing {
    /// The ticks from this sending to the next.
    fn wait(&self, sending: Sending) -> f64 {
        let lost = sending.round_trip * 1.25 + 2.0;
        match self.timely {
            Some(timely) if self.sends < timely.copies => 0.9,
            Some(_) => lost.min(MAX_TIMELY_WAIT),
            None if self.is_patient => lost,
            None if self.fragment.bytes.len() <= EAGER_BYTES && self.sends < sending.copies => {
                (self.eager_wait(sending.round_trip) - 0.1).min(lost)
            }
            None => lost,
        }
    }

    /// Few need a fourth copy, so one that would just cross the acknowledgement waits for that.
    fn eager_wait(&self, round_trip: f64) -> f64 {
        let sends = f64::from(self.sends);
        let unanswered = round_trip + 2.0 - sends * (sends - 1.0) / 2.0;
        match self.sends >= 3 && unanswered < 2.0 * sends {
            true => unanswered.max(sends),
            false => sends,
        }
    }
}

/// The terms on which a packet takes fragments.
#[derive(Clone, Copy)]
pub(crate) struct Sending {
    /// In ticks.
    pub now: f64,
    pub round_trip: f64,
    /// How often to send a short fragment before it is known to be lost.
    pub copies: u8,
    /// The connection's size. Only a packet's first fragment may go beyond it.
    pub packet_bits: usize,
    /// No fragment begins beyond this.
    pub allowed_bits: usize,
}

impl Sending {
    /// With as many copies as there is time for, and no limit but the packet's.
    pub fn eager(now: f64, round_trip: f64, packet_bits: usize) -> Self {
        Self {
            now,
            round_trip,
            copies: u8::MAX,
            packet_bits,
            allowed_bits: usize::MAX,
        }
    }
}

/// How to send a message whose worth fades.
#[derive(Clone, Copy)]
pub(crate) struct Timely {
    /// It goes out in this many ticks in a row, ahead of all other messages.
    pub copies: u8,
    /// From this time on, its fragments go out empty. The receiver must notice that from its length.
    pub expires: f64,
}

/// The backlog has no room for a message.
pub(crate) struct BacklogFull;

/// One channel's end: what it sends, and what it receives.
pub(crate) struct Channel {
    first_unacknowledged: u64,
    outgoing: VecDeque<Outgoing>,
    backlog: usize,
    first_missing: u64,
    early: VecDeque<Option<Fragment>>,
    partial: Vec<u8>,
    /// Set while the rest of an oversized message is thrown away.
    skipping: bool,
    /// The rest of the bundle that is being read.
    bundle: VecDeque<u8>,
    acks_owed: u8,
}

impl Default for Channel {
    fn default() -> Self {
        Self {
            first_unacknowledged: FIRST_SEQUENCE,
            outgoing: VecDeque::new(),
            backlog: 0,
            first_missing: FIRST_SEQUENCE,
            early: VecDeque::new(),
            partial: Vec::new(),
            skipping: false,
            bundle: VecDeque::new(),
            acks_owed: 0,
        }
    }
}

impl Channel {
    pub fn send(&mut self, message: &BitWriter) -> Result<(), BacklogFull> {
        self.send_within(message, BACKLOG_BYTES, None)
    }

    pub fn send_timely(&mut self, message: &BitWriter, timely: Timely) -> Result<(), BacklogFull> {
        self.send_within(message, BACKLOG_BYTES, Some(timely))
    }

    /// Sends what can wait for a round trip when it is lost.
    pub fn send_patiently(&mut self, message: &BitWriter) -> Result<(), BacklogFull> {
        let first = self.outgoing.len();
        self.send(message)?;
        (self.outgoing.range_mut(first..)).for_each(|it| it.is_patient = true);
        Ok(())
    }

    /// Sends an answer that the other end waits for, from room that `send` leaves free.
    pub fn send_urgent(&mut self, message: &BitWriter) {
        // Only a peer that asks without end, and never listens, uses up that room.
        let _ = self.send_within(message, 2 * BACKLOG_BYTES, None);
    }

    fn send_within(
        &mut self,
        message: &BitWriter,
        limit: usize,
        timely: Option<Timely>,
    ) -> Result<(), BacklogFull> {
        let mut bytes = Vec::new();
        message.to_bytes(&mut bytes);
        if self.backlog + bytes.len() + MIN_FRAGMENT_BYTES > limit {
            return Err(BacklogFull);
        }
        let may_bundle = timely.is_none() && self.outgoing.len() >= BUNDLE_FROM;
        if let Some(len) = u8::try_from(bytes.len()).ok().filter(|_| may_bundle) {
            bytes.insert(0, len);
            self.add_to_bundle(bytes);
            return Ok(());
        }
        let mut chunks = bytes.chunks(FRAGMENT_BYTES).peekable();
        while let Some(bytes) = chunks.next() {
            let contents = chunks.peek().map_or(Contents::End, |_| Contents::Part);
            self.push(bytes.to_vec(), contents, timely);
        }
        Ok(())
    }

    fn add_to_bundle(&mut self, bytes: Vec<u8>) {
        let unsent = self.outgoing.back_mut().filter(|it| it.sends == 0);
        let open = unsent.map(|it| &mut it.fragment).filter(|it| {
            it.contents == Contents::Bundle && it.bytes.len() + bytes.len() <= FRAGMENT_BYTES
        });
        let Some(bundle) = open else {
            return self.push(bytes, Contents::Bundle, None);
        };
        self.backlog -= bundle.cost();
        bundle.bytes.extend(bytes);
        self.backlog += bundle.cost();
    }

    fn push(&mut self, bytes: Vec<u8>, contents: Contents, timely: Option<Timely>) {
        let fragment = Fragment { bytes, contents };
        self.backlog += fragment.cost();
        self.outgoing.push_back(Outgoing {
            fragment,
            sends: 0,
            timely,
            is_patient: false,
            due: f64::NEG_INFINITY,
        });
    }

    /// The next message, or an error in place of one longer than `limit` bytes.
    pub fn receive(&mut self, limit: usize) -> Option<Result<Vec<u8>, DecodeError>> {
        loop {
            if let Some(len) = self.bundle.pop_front().map(usize::from) {
                let message: Vec<_> = self.bundle.drain(..len.min(self.bundle.len())).collect();
                let valid = message.len() == len && len <= limit;
                return Some(valid.then_some(message).ok_or(DecodeError::Invalid));
            }
            let fragment = self.early.front_mut()?.take()?;
            self.early.pop_front();
            self.first_missing += 1;
            if fragment.contents == Contents::Bundle {
                self.bundle = fragment.bytes.into();
                continue;
            }
            self.skipping |= self.partial.len() + fragment.bytes.len() > limit;
            if !self.skipping {
                self.partial.extend(fragment.bytes);
            }
            if fragment.contents == Contents::End {
                let message = std::mem::take(&mut self.partial);
                let skipped = std::mem::take(&mut self.skipping);
                return Some(if skipped {
                    Err(DecodeError::TooLarge)
                } else {
                    Ok(message)
                });
            }
        }
    }

    /// The number of the next fragment, unless all have been acknowledged.
    pub fn mark(&self) -> Option<u64> {
        let waiting = self.outgoing.len() as u64;
        (waiting > 0).then_some(self.first_unacknowledged + waiting)
    }

    /// Whether all that was sent before one of this end's marks has been acknowledged.
    pub fn has_delivered(&self, mark: u64) -> bool {
        mark <= self.first_unacknowledged
    }

    /// Whether all that was sent before the other end's mark has been received.
    pub fn has_reached(&self, mark: u64) -> bool {
        expand(mark, self.first_missing) <= self.first_missing
    }

    /// Whether a new message would have to wait for others to be acknowledged.
    pub fn is_busy(&self) -> bool {
        self.outgoing.len() >= WINDOW
    }

    /// Makes the oldest unacknowledged fragment due.
    pub fn repeat(&mut self) {
        if let Some(oldest) = self.outgoing.front_mut() {
            oldest.due = f64::NEG_INFINITY;
        }
    }

    /// Makes its oldest few timely fragments due, if they are short.
    fn repeat_timely(&mut self) {
        const MOST: usize = 8;
        let waiting = self
            .outgoing
            .iter_mut()
            .filter(|it| it.due < f64::INFINITY)
            .take(MOST);
        let short =
            waiting.filter(|it| it.timely.is_some() && it.fragment.bytes.len() <= EAGER_BYTES);
        short.for_each(|it| it.due = f64::NEG_INFINITY);
    }

    fn is_due(&self, now: f64) -> bool {
        self.outgoing.iter().take(WINDOW).any(|it| it.due <= now)
    }

    fn write_ack(&mut self, out: &mut BitWriter) {
        out.bit(self.acks_owed > 0);
        if self.acks_owed > 0 {
            self.acks_owed -= 1;
            out.bits(self.first_missing & 0xffff, 16);
            out.varint(self.early.len() as u64);
            self.early
                .iter()
                .for_each(|fragment| out.bit(fragment.is_some()));
        }
    }

    /// The bits that its timely fragments need now.
    fn timely_bits(&self, now: f64) -> usize {
        let due = self
            .outgoing
            .iter()
            .take(WINDOW)
            .filter(|it| it.timely.is_some() && it.due <= now);
        due.map(|it| it.fragment.bytes.len() * 8 + FRAGMENT_HEADER_BITS)
            .sum()
    }

    /// Leaves `reserved` bits of the packet free. `count` is how many fragments the packet has.
    fn write_fragments(
        &mut self,
        sending: Option<Sending>,
        reserved: usize,
        count: &mut usize,
        out: &mut BitWriter,
    ) {
        if let Some(sending @ Sending { now, .. }) = sending {
            let numbered = (self.first_unacknowledged..).zip(&mut self.outgoing);
            for (sequence, it) in numbered.take(WINDOW).filter(|(_, it)| it.due <= now) {
                let expired = it.timely.is_some_and(|timely| timely.expires <= now);
                let bytes = if expired { &[] } else { &it.fragment.bytes[..] };
                let end = out.len() + reserved + bytes.len() * 8 + 2 * FRAGMENT_HEADER_BITS;
                let limit = if *count == 0 {
                    PACKET_BITS
                } else {
                    sending.packet_bits
                };
                if end > limit || out.len() > sending.allowed_bits {
                    break;
                }
                out.bit(true);
                out.bits(sequence & 0xffff, 16);
                it.fragment.contents.write(out);
                write_bytes(bytes, out);
                it.sends = it.sends.saturating_add(1);
                it.due = now + it.wait(sending);
                *count += 1;
            }
        }
        out.bit(false);
    }

    fn accept(&mut self, part: ChannelPart) {
        if let Some((first_missing, early)) = part.ack {
            self.acknowledge(expand(first_missing, self.first_unacknowledged), &early);
        }
        for (sequence, fragment) in part.fragments {
            self.acks_owed = ACK_REPEATS;
            let offset = expand(sequence, self.first_missing).checked_sub(self.first_missing);
            if let Some(offset) = offset.map(|it| it as usize).filter(|it| *it < WINDOW) {
                self.early
                    .resize_with(self.early.len().max(offset + 1), || None);
                // A later copy may have expired.
                self.early[offset].get_or_insert(fragment);
            }
        }
    }

    fn acknowledge(&mut self, first_missing: u64, early: &Mask) {
        let numbered = (self.first_unacknowledged..).zip(&mut self.outgoing);
        for (sequence, it) in numbered.take(WINDOW).filter(|(_, it)| it.sends > 0) {
            let offset = sequence.checked_sub(first_missing);
            if offset.is_none_or(|it| early.get(it as usize).is_some_and(|bit| *bit)) {
                it.due = f64::INFINITY;
            }
        }
        while let Some(done) = self.outgoing.pop_front_if(|it| it.due == f64::INFINITY) {
            self.backlog -= done.fragment.cost();
            self.first_unacknowledged += 1;
        }
    }
}

type Mask = BitArray<[u32; WINDOW / 32], Lsb0>;

#[derive(Default)]
struct ChannelPart {
    ack: Option<(u64, Mask)>,
    fragments: Vec<(u64, Fragment)>,
}

/// The channels' share of one packet: read first, and applied once the whole packet proves valid.
pub(crate) struct ChannelData([ChannelPart; 2]);

impl ChannelData {
    pub fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut parts = <[ChannelPart; 2]>::default();
        for part in &mut parts {
            if reader.bit()? {
                let (first_missing, mut early) = (reader.bits(16)?, Mask::ZERO);
                for index in 0..read_count(reader, WINDOW)? {
                    early.set(index, reader.bit()?);
                }
                part.ack = Some((first_missing, early));
            }
        }
        for part in &mut parts {
            while reader.bit()? {
                let (sequence, contents) = (reader.bits(16)?, Contents::read(reader)?);
                let bytes = read_bytes(reader, FRAGMENT_BYTES)?;
                part.fragments
                    .push((sequence, Fragment { bytes, contents }));
            }
        }
        Ok(Self(parts))
    }
}

/// Two channels, so that a large state holds up no event, and a client's message no press.
#[derive(Default)]
pub(crate) struct Channels {
    pub control: Channel,
    /// From the server, large states and snapshots. From a client, presses.
    pub bulk: Channel,
    /// When timely fragments last went along with others.
    accompanied: f64,
    /// The packets in a row in which `control` has left no room for `bulk`.
    crowded_out: u8,
}

impl Channels {
    pub fn is_due(&self, now: f64) -> bool {
        self.control.is_due(now) || self.bulk.is_due(now)
    }

    /// Writes acknowledgements and, given terms, as many due fragments as those allow. Gives the bits
    /// that the fragments took.
    pub fn write(&mut self, sending: Option<Sending>, out: &mut BitWriter) -> usize {
        self.control.write_ack(out);
        self.bulk.write_ack(out);
        let (start, mut count) = (out.len(), 0);
        if let Some(Sending { now, .. }) = sending
            && now > self.accompanied
            && self.control.is_due(now)
        {
            // A packet that gets a message through gets the presses before it through too.
            self.accompanied = now;
            self.bulk.repeat_timely();
        }
        let reserved = sending.map_or(0, |it| self.bulk.timely_bits(it.now));
        let bulk_is_due = sending.is_some_and(|it| self.bulk.is_due(it.now));
        let gives_way = bulk_is_due && self.crowded_out >= MOST_CROWDED_OUT;
        self.control
            .write_fragments(sending.filter(|_| !gives_way), reserved, &mut count, out);
        let of_control = count;
        self.bulk.write_fragments(sending, 0, &mut count, out);
        if count > 0 {
            let is_crowded_out = bulk_is_due && count == of_control;
            self.crowded_out = if is_crowded_out {
                self.crowded_out + 1
            } else {
                0
            };
        }
        if count == 0 { 0 } else { out.len() - start }
    }

    pub fn accept(&mut self, ChannelData([control, bulk]): ChannelData) {
        self.control.accept(control);
        self.bulk.accept(bulk);
    }
}
