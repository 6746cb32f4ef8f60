//! Segments: the states of a range of ids, as a delta against acknowledged ticks.
//!
//! ```text
//! segments  (1 segment)*  0
//! segment   start  end  baselines  entries
//! ```

use super::decode::decode_segment;
use super::packet::{PacketError, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError, IdRange, RangeSet, Trend, read_count};
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::world::{PresenceChanges, Rules, VerifiedStates, VerifiedTick};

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
    fn write(&self, tick: Tick, previous_end: IdentityId, out: &mut BitWriter) {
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

    fn read(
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

/// Writes the segments of one packet or message.
pub(crate) struct SegmentWriter {
    tick: Tick,
    previous_end: IdentityId,
}

impl SegmentWriter {
    pub fn new(tick: Tick) -> Self {
        let previous_end = IdentityId(0);
        Self { tick, previous_end }
    }

    pub fn push(&mut self, header: &SegmentHeader, entries: &BitWriter, out: &mut BitWriter) {
        out.bit(true);
        header.write(self.tick, self.previous_end, out);
        out.append(entries, 0..entries.len());
        self.previous_end = header.ids.end;
    }

    /// Ends the list. The next segment starts another.
    pub fn finish(&mut self, out: &mut BitWriter) {
        out.bit(false);
        *self = Self::new(self.tick);
    }
}

/// Applies all the segments that follow in `reader`, or none.
pub(crate) fn read_segments(
    verified: &mut VerifiedStates,
    peer: (&Rules, PlayerId),
    tick: Tick,
    reader: &mut BitReader<'_>,
) -> Result<(), PacketError> {
    if !reader.bit()? {
        return Ok(read_end(reader)?);
    }
    if peer.0.is_deterministic() {
        return Err(PacketError::Malformed);
    }
    verified.add_ranges(peer.0, tick, |target, older, presence| {
        decode_segments(peer, target, older, presence, reader)
    })
}

fn decode_segments(
    peer: (&Rules, PlayerId),
    target: &mut VerifiedTick,
    older: &VerifiedStates,
    presence: &mut PresenceChanges,
    reader: &mut BitReader<'_>,
) -> Result<(), PacketError> {
    let (mut added, mut previous_end) = (RangeSet::default(), IdentityId(0));
    loop {
        let SegmentHeader { ids, baselines } =
            SegmentHeader::read(target.tick, previous_end, reader)?;
        let overlaps =
            |set: &RangeSet| !matches!(set.probe(ids.start), (false, end) if end >= ids.end);
        if overlaps(&target.covered) || overlaps(&added) {
            return Err(PacketError::Malformed);
        }
        let find = |tick| {
            let held = older.at(tick).filter(|it| it.covered.covers(&ids));
            held.map(|it| it.tables.as_slice())
                .ok_or(PacketError::Stale)
        };
        let baselines = match baselines {
            Some(ticks) => {
                let [newest, middle, oldest] = ticks.all().map(find);
                Some(([newest?, middle?, oldest?], ticks.trend(target.tick)))
            }
            None => None,
        };
        decode_segment(peer, &ids, baselines, &mut target.tables, presence, reader)?;
        previous_end = ids.end;
        added.insert(ids);
        if !reader.bit()? {
            read_end(reader)?;
            target.covered.insert_all(&added);
            target.unchecked.insert_all(&added);
            return Ok(());
        }
    }
}
