//! Segments: the states of a range of ids, as a delta against acknowledged ticks.
//!
//! ```text
//! segments  (1 segment)*  0
//! segment   start  end  refresh:1  (1 as before | 0 0 none | 0 1 age  (0 | 1 two spans))  entries
//! id        1 as the one before | 0 1 distance from that | 0 0 kind  (1 its first id | 0 rest:54)
//! ```

use super::decode::decode_segment;
use super::packet::{PacketError, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError, IdRange, RangeSet, Trend, read_count};
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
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

    pub fn trend(self, now: Tick, rules: &Rules) -> Trend {
        self.older.map_or(Trend::NONE, |(middle, oldest)| {
            let spans = [
                now.since(self.newest),
                self.newest.since(middle),
                middle.since(oldest),
            ];
            Trend::timed(spans.map(|ticks| ticks as u32), rules.settings.tick_rate)
        })
    }
}

/// A segment tells all about a range of ids: what it does not mention is as forecast.
pub(crate) struct SegmentHeader {
    pub ids: IdRange,
    pub baselines: Option<BaselineTicks>,
    /// Whether it has only what the client should have worked out.
    pub is_refresh: bool,
}

/// An id this near the one before is sent as its distance.
const NEAR: u64 = 1 << 40;
/// The span that takes the fewest bits.
const USUAL_SPAN: i64 = 6;

fn write_id(id: IdentityId, before: IdentityId, out: &mut BitWriter) {
    out.bit(id == before);
    if id == before {
        return;
    }
    let is_first = id == id.kind().first_id();
    let is_near = id.0.abs_diff(before.0) < NEAR && !is_first;
    out.bit(is_near);
    if is_near {
        return out.signed(id.0.wrapping_sub(before.0) as i64);
    }
    out.varint(id.kind().0.into());
    out.bit(is_first);
    if !is_first {
        out.bits(id.0, Kind::SHIFT);
    }
}

fn read_id(before: IdentityId, reader: &mut BitReader<'_>) -> Result<IdentityId, DecodeError> {
    if reader.bit()? {
        return Ok(before);
    }
    if reader.bit()? {
        return Ok(IdentityId(before.0.wrapping_add_signed(reader.signed()?)));
    }
    let first = Kind(read_count(reader, Kind::LIMIT)? as u16).first_id();
    let rest = if reader.bit()? {
        0
    } else {
        reader.bits(Kind::SHIFT)?
    };
    Ok(IdentityId(first.0 | rest))
}

impl SegmentHeader {
    pub const MAX_BITS: usize = 230;
    /// What a packet's first header is written against.
    const BEFORE_FIRST: Self = Self {
        ids: IdentityId(0)..IdentityId(0),
        baselines: None,
        is_refresh: false,
    };

    fn write(&self, tick: Tick, before: &Self, out: &mut BitWriter) {
        write_id(self.ids.start, before.ids.end, out);
        out.bit(self.ids.end == IdentityId::END);
        if self.ids.end != IdentityId::END {
            write_id(self.ids.end, self.ids.start.next(), out);
        }
        out.bit(self.is_refresh);
        out.bit(self.baselines == before.baselines);
        if self.baselines == before.baselines {
            return;
        }
        out.bit(self.baselines.is_some());
        if let Some(BaselineTicks { newest, older }) = self.baselines {
            out.varint(tick.since(newest) - 1);
            out.bit(older.is_some());
            if let Some((middle, oldest)) = older {
                let [newer, older] =
                    [newest.since(middle), middle.since(oldest)].map(|it| it as i64);
                out.signed(newer - USUAL_SPAN);
                out.signed(older - newer);
            }
        }
    }

    fn read(tick: Tick, before: &Self, reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let start = read_id(before.ids.end, reader)?;
        let end = if reader.bit()? {
            IdentityId::END
        } else {
            read_id(start.next(), reader)?
        };
        if start >= end {
            return Err(DecodeError::Invalid);
        }
        let is_refresh = reader.bit()?;
        let baselines = match reader.bit()? {
            true => before.baselines,
            false => reader
                .bit()?
                .then(|| read_baselines(tick, reader))
                .transpose()?,
        };
        Ok(Self {
            ids: start..end,
            baselines,
            is_refresh,
        })
    }
}

fn read_baselines(tick: Tick, reader: &mut BitReader<'_>) -> Result<BaselineTicks, DecodeError> {
    let before = |tick: Tick, span: i64| {
        let earlier = tick
            .0
            .checked_sub(span as u64)
            .filter(|_| (1..=BaselineTicks::MAX_AGE as i64).contains(&span));
        earlier.map(Tick).ok_or(DecodeError::Invalid)
    };
    let newest = before(tick, read_count(reader, BaselineTicks::MAX_AGE)? as i64 + 1)?;
    let mut older = None;
    if reader.bit()? {
        let span = reader.signed()?.saturating_add(USUAL_SPAN);
        let middle = before(newest, span)?;
        older = Some((
            middle,
            before(middle, reader.signed()?.saturating_add(span))?,
        ));
    }
    Ok(BaselineTicks { newest, older })
}

/// Writes the segments of one packet or message.
pub(crate) struct SegmentWriter {
    tick: Tick,
    before: SegmentHeader,
}

impl SegmentWriter {
    pub fn new(tick: Tick) -> Self {
        let before = SegmentHeader::BEFORE_FIRST;
        Self { tick, before }
    }

    pub fn push(&mut self, header: SegmentHeader, entries: &BitWriter, out: &mut BitWriter) {
        out.bit(true);
        header.write(self.tick, &self.before, out);
        out.append(entries, 0..entries.len());
        self.before = header;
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
    let (mut added, mut refreshed) = (RangeSet::default(), RangeSet::default());
    let mut header = SegmentHeader::BEFORE_FIRST;
    loop {
        header = SegmentHeader::read(target.tick, &header, reader)?;
        let (ids, baselines) = (header.ids.clone(), header.baselines);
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
                Some((
                    [newest?, middle?, oldest?],
                    ticks.trend(target.tick, peer.0),
                ))
            }
            None => None,
        };
        decode_segment(peer, &ids, baselines, &mut target.tables, presence, reader)?;
        if header.is_refresh {
            refreshed.insert(ids.clone());
        }
        added.insert(ids);
        if !reader.bit()? {
            read_end(reader)?;
            target.covered.insert_all(&added);
            target.unchecked.insert_all(&added);
            target.refreshed.insert_all(&refreshed);
            return Ok(());
        }
    }
}
