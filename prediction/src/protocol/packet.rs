//! The layout of packets.
//!
//! ```text
//! greeting  0:8  version:16  attempt:16  [server: tick of its arrival:64]  channels
//! goodbye   1:8  reason:8  length:16  text
//! frame     2:2  sequence:16  tick:16  floor  slack?  events mark?  channels  (1 segment)*  0
//! inputs    3:2  sequence:16  acks  channels  newest tick:16?  (1 kind handle:32 ticks..)*  0
//! segment   start  end  baselines  entries
//! ```
//!
//! The first three bytes of a greeting, and the goodbye, are the same in every version, so that any
//! two versions can refuse each other.

use super::ranges::IdRange;
use crate::codec::{BitReader, BitWriter, DecodeError, Trend};
use crate::ids::Tick;
use crate::transport::{ConnectionId, MAX_PACKET_BYTES, Transport};
use crate::{DisconnectReason, IdentityId, Stats};

const WIRE_VERSION: u16 = 1;
const MAX_REASON_BYTES: usize = 1000;

pub(crate) const PACKET_BITS: usize = MAX_PACKET_BYTES * 8;
/// Counters start just short of their wrap, so that every run exercises it.
pub(crate) const FIRST_SEQUENCE: u64 = (1 << 16) - 50;
/// How far back from its newest tick an input packet reaches.
pub(crate) const MAX_INPUT_TICKS: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PacketKind {
    Greeting,
    Goodbye,
    Frame,
    Inputs,
}

impl PacketKind {
    pub fn write(self, out: &mut BitWriter) {
        out.clear();
        let whole_byte = matches!(self, Self::Greeting | Self::Goodbye);
        out.bits(self as u64, if whole_byte { 8 } else { 2 });
    }

    pub fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let kinds = [Self::Greeting, Self::Goodbye, Self::Frame, Self::Inputs];
        let kind = kinds[reader.bits(2)? as usize];
        if matches!(kind, Self::Greeting | Self::Goodbye) && reader.bits(6)? != 0 {
            return Err(DecodeError::Invalid);
        }
        Ok(kind)
    }
}

/// A transport, and the packet being written for it.
pub(crate) struct Wire {
    pub transport: Box<dyn Transport>,
    pub out: BitWriter,
    bytes: Vec<u8>,
}

impl Wire {
    pub fn new(transport: Box<dyn Transport>) -> Self {
        Self {
            transport,
            out: BitWriter::default(),
            bytes: Vec::with_capacity(2 * MAX_PACKET_BYTES),
        }
    }

    pub fn send(&mut self, to: ConnectionId, stats: &mut Stats) {
        self.out.to_bytes(&mut self.bytes);
        debug_assert!(self.bytes.len() <= MAX_PACKET_BYTES);
        stats.packets_sent += 1;
        stats.bytes_sent += self.bytes.len() as u64;
        self.transport.send(to, &self.bytes);
    }
}

/// The counter nearest to `near` that ends in these 16 bits.
pub(crate) fn expand(low: u64, near: u64) -> u64 {
    let offset = (low as u16).wrapping_sub(near as u16) as i16;
    near.saturating_add_signed(offset.into())
}

pub(crate) fn read_count(reader: &mut BitReader<'_>, limit: usize) -> Result<usize, DecodeError> {
    let count = usize::try_from(reader.varint()?).ok();
    count.filter(|it| *it <= limit).ok_or(DecodeError::TooLarge)
}

/// Checks that only the padding of the last byte is left.
pub(crate) fn read_end(reader: &BitReader<'_>) -> Result<(), DecodeError> {
    (reader.remaining() < 8)
        .then_some(())
        .ok_or(DecodeError::Invalid)
}

pub(super) fn write_bytes(bytes: &[u8], out: &mut BitWriter) {
    out.varint(bytes.len() as u64);
    out.bytes(bytes);
}

pub(super) fn read_bytes(reader: &mut BitReader<'_>, limit: usize) -> Result<Vec<u8>, DecodeError> {
    let (len, mut bytes) = (read_count(reader, limit)?, Vec::new());
    reader.bytes(len, &mut bytes)?;
    Ok(bytes)
}

pub(crate) fn write_greeting(attempt: u16, out: &mut BitWriter) {
    PacketKind::Greeting.write(out);
    out.bits(WIRE_VERSION.into(), 16);
    out.bits(attempt.into(), 16);
}

/// Reads a greeting's version, and gives the refusal if it is not ours.
pub(crate) fn read_version(
    reader: &mut BitReader<'_>,
) -> Result<Option<DisconnectReason>, DecodeError> {
    let version = reader.bits(16)?;
    Ok((version != u64::from(WIRE_VERSION)).then(|| {
        DisconnectReason::Incompatible(format!(
            "one speaks wire version {WIRE_VERSION} and the other {version}: \
             build both with one version of the library"
        ))
    }))
}

pub(crate) fn write_goodbye(reason: &DisconnectReason, out: &mut BitWriter) {
    let (code, text) = match reason {
        DisconnectReason::Incompatible(text) => (0, text.as_str()),
        DisconnectReason::Rejected(text) => (1, text.as_str()),
        DisconnectReason::Kicked(text) => (2, text.as_str()),
        DisconnectReason::Full => (3, ""),
        DisconnectReason::Replaced => (4, ""),
        DisconnectReason::TimedOut => (5, ""),
        _ => (6, ""),
    };
    PacketKind::Goodbye.write(out);
    out.bits(code, 8);
    let len = text.floor_char_boundary(MAX_REASON_BYTES);
    out.bits(len as u64, 16);
    out.bytes(&text.as_bytes()[..len]);
}

pub(crate) fn read_goodbye(reader: &mut BitReader<'_>) -> Result<DisconnectReason, DecodeError> {
    let (code, mut text) = (reader.bits(8)?, Vec::new());
    let len = reader.bits(16)? as usize;
    reader.bytes(len, &mut text)?;
    read_end(reader)?;
    let text = String::from_utf8(text).map_err(|_| DecodeError::Invalid)?;
    Ok(match (code, text.is_empty()) {
        (0, _) => DisconnectReason::Incompatible(text),
        (1, _) => DisconnectReason::Rejected(text),
        (2, _) => DisconnectReason::Kicked(text),
        (3, true) => DisconnectReason::Full,
        (4, true) => DisconnectReason::Replaced,
        (5, true) => DisconnectReason::TimedOut,
        (6, true) => DisconnectReason::ServerClosed,
        _ => return Err(DecodeError::Invalid),
    })
}

/// What every packet of a frame starts with. Counters are as read: only their low 16 bits.
#[derive(Clone, Copy)]
pub(crate) struct FrameHeader {
    pub sequence: u64,
    pub tick: Tick,
    /// No later frame has a baseline more than this many ticks before `tick`.
    pub floor_age: u64,
    /// By how many ticks the most urgent new input came early for this tick.
    pub slack: Option<i64>,
    /// The end of the control channel, unless the client has acknowledged all of it.
    pub events_mark: Option<u64>,
}

impl FrameHeader {
    pub fn write(&self, out: &mut BitWriter) {
        PacketKind::Frame.write(out);
        out.bits(self.sequence & 0xffff, 16);
        out.bits(self.tick.0 & 0xffff, 16);
        out.varint(self.floor_age);
        out.bit(self.slack.is_some());
        if let Some(slack) = self.slack {
            out.signed(slack);
        }
        out.bit(self.events_mark.is_some());
        if let Some(mark) = self.events_mark {
            out.bits(mark & 0xffff, 16);
        }
    }

    pub fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(Self {
            sequence: reader.bits(16)?,
            tick: Tick(reader.bits(16)?),
            floor_age: reader.varint()?,
            slack: reader.bit()?.then(|| reader.signed()).transpose()?,
            events_mark: reader.bit()?.then(|| reader.bits(16)).transpose()?,
        })
    }
}

/// The acknowledged ticks that a segment is a delta against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BaselineTicks {
    pub newest: Tick,
    /// The middle and the oldest.
    pub older: Option<(Tick, Tick)>,
}

impl BaselineTicks {
    const MAX_AGE: usize = 4096;

    pub fn all(self) -> [Tick; 3] {
        let (middle, oldest) = self.older.unwrap_or((self.newest, self.newest));
        [self.newest, middle, oldest]
    }

    pub fn trend(self, now: Tick) -> Trend {
        let span = |later: Tick, earlier| later.since(earlier) as u32;
        self.older.map_or(Trend::NONE, |(middle, oldest)| {
            let newest = self.newest;
            Trend::new(
                span(now, newest),
                span(newest, middle),
                span(middle, oldest),
            )
        })
    }
}

/// A segment tells all about a range of ids: what it does not mention is as forecast.
pub(crate) struct SegmentHeader {
    pub ids: IdRange,
    pub baselines: Option<BaselineTicks>,
}

impl SegmentHeader {
    pub const MAX_BITS: usize = 230;

    /// `previous_end` is where the packet's last segment ended.
    pub fn write(&self, tick: Tick, previous_end: IdentityId, out: &mut BitWriter) {
        let Self { ids, baselines } = self;
        out.bit(ids.start == previous_end);
        if ids.start != previous_end {
            out.bits(ids.start.0, 64);
        }
        out.bit(ids.end == IdentityId::END);
        if ids.end != IdentityId::END {
            out.varint(ids.end.0 - ids.start.0 - 1);
        }
        out.bit(baselines.is_some());
        if let Some(BaselineTicks { newest, older }) = *baselines {
            out.varint(tick.since(newest) - 1);
            out.bit(older.is_some());
            if let Some((middle, oldest)) = older {
                out.bits(newest.since(middle) - 1, 4);
                out.bits(middle.since(oldest) - 1, 4);
            }
        }
    }

    pub fn read(
        tick: Tick,
        previous_end: IdentityId,
        reader: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        let start = if reader.bit()? {
            previous_end.0
        } else {
            reader.bits(64)?
        };
        let end = if reader.bit()? {
            u64::MAX
        } else {
            start.saturating_add(reader.varint()?).saturating_add(1)
        };
        let before = |tick: Tick, gap: u64| {
            let earlier = tick.0.checked_sub(gap + 1);
            earlier.map(Tick).ok_or(DecodeError::Invalid)
        };
        let mut baselines = None;
        if reader.bit()? {
            let newest = before(tick, read_count(reader, BaselineTicks::MAX_AGE)? as u64)?;
            let mut older = None;
            if reader.bit()? {
                let middle = before(newest, reader.bits(4)?)?;
                older = Some((middle, before(middle, reader.bits(4)?)?));
            }
            baselines = Some(BaselineTicks { newest, older });
        }
        let ids = IdentityId(start)..IdentityId(end);
        if ids.is_empty() {
            return Err(DecodeError::Invalid);
        }
        Ok(Self { ids, baselines })
    }
}
