//! The entries of a segment: one for each identity that is not as forecast.
//!
//! An entry's header counts the baseline's rows to pass over, and says what happened at the next.

use super::reader::{BitReader, DecodeError};
use super::writer::BitWriter;
use crate::ids::IdentityId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// The row's delta follows.
    Update,
    /// A new roster entry and the row's delta follow.
    UpdateMeta,
    Despawn,
    Hide,
    /// A roster entry and a whole row follow.
    Spawn(IdentityId),
    /// The same, for an identity that existed unseen.
    Reveal(IdentityId),
    End,
}

impl Op {
    /// What stands for the entry before the first of a segment that starts at this id.
    pub fn before(start: IdentityId) -> Self {
        let is_row = start != start.kind().first_id();
        if is_row {
            Self::Reveal(IdentityId(start.0 - 1))
        } else {
            Self::End
        }
    }
    pub fn inserted(self) -> Option<IdentityId> {
        match self {
            Self::Spawn(id) | Self::Reveal(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryHeader {
    pub gap: u64,
    pub op: Op,
}

/// The code that announces anything but an update. Smaller ones are worth more as gaps.
const ESCAPE: u64 = 6;

impl EntryHeader {
    pub const MAX_BITS: usize = 128;
    pub const END: Self = Self {
        gap: u64::MAX,
        op: Op::End,
    };

    /// `previous` is the entry before, if the reader is sure to have read it.
    #[inline]
    pub fn write(self, previous: Option<Op>, out: &mut BitWriter) {
        let code = match self.op {
            Op::Update => return out.varint(self.gap + u64::from(self.gap >= ESCAPE)),
            Op::End => 0,
            Op::UpdateMeta => 1,
            Op::Despawn => 2,
            Op::Hide => 3,
            Op::Spawn(_) => 4,
            Op::Reveal(_) => 5,
        };
        out.varint(ESCAPE);
        out.bits(code, 3);
        if self.op != Op::End {
            out.varint(self.gap);
        }
        if let Some(id) = self.op.inserted() {
            let previous = previous
                .and_then(Op::inserted)
                .filter(|it| id.0 - it.0 < 1 << 48);
            out.bit(previous.is_some());
            match previous {
                Some(previous) => out.varint(id.0 - previous.0 - 1),
                None => out.bits(id.0, 64),
            }
        }
    }

    pub fn read(previous: Op, reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        match Self::read_update(reader)? {
            Some(gap) => Ok(Self {
                gap,
                op: Op::Update,
            }),
            None => Self::read_escaped(previous, reader),
        }
    }

    /// The gap before an update. Any other header must then be read with `read_escaped`.
    #[inline(always)]
    pub fn read_update(reader: &mut BitReader<'_>) -> Result<Option<u64>, DecodeError> {
        let code = reader.varint()?;
        Ok((code != ESCAPE).then_some(code - u64::from(code > ESCAPE)))
    }

    #[inline(never)]
    pub fn read_escaped(previous: Op, reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let code = reader.bits(3)?;
        if code == 0 {
            return Ok(Self::END);
        }
        let gap = reader.varint()?;
        let mut id = || {
            if !reader.bit()? {
                return reader.bits(64).map(IdentityId);
            }
            let previous = previous.inserted().ok_or(DecodeError::Invalid)?;
            Ok(IdentityId(
                previous.next().0.saturating_add(reader.varint()?),
            ))
        };
        let op = match code {
            1 => Op::UpdateMeta,
            2 => Op::Despawn,
            3 => Op::Hide,
            4 => Op::Spawn(id()?),
            5 => Op::Reveal(id()?),
            _ => return Err(DecodeError::Invalid),
        };
        Ok(Self { gap, op })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DeltaEntry {
    pub id: IdentityId,
    pub op: Op,
    /// The place in the baseline's table of its row, or of the row after an inserted one.
    pub place: u32,
    /// Where its bits start, after the header, and end.
    pub body: usize,
    pub end: usize,
}

impl DeltaEntry {
    /// The place from which the next entry's gap counts.
    pub fn next_place(&self) -> u32 {
        self.place + u32::from(self.op.inserted().is_none())
    }
}

/// Encoded entries, with an index. A packet takes any stretch of them by rewriting its first header,
/// so clients with the same baselines share the work.
#[derive(Default)]
pub(crate) struct Delta {
    pub bits: BitWriter,
    pub entries: Vec<DeltaEntry>,
    /// The place from which the next entry's gap counts.
    next_place: u32,
}

impl Delta {
    pub fn clear(&mut self) {
        self.bits.clear();
        self.entries.clear();
        self.next_place = 0;
    }

    /// Adds an update, unless `body` returns false.
    #[inline(always)]
    pub fn update(
        &mut self,
        id: IdentityId,
        place: u32,
        body: impl FnOnce(&mut BitWriter) -> bool,
    ) {
        let gap = place - self.next_place;
        let code = gap + u32::from(u64::from(gap) >= ESCAPE);
        if let Some(body) = self.bits.varint_before(code, body) {
            self.finish(id, Op::Update, place, body);
        }
    }

    /// Adds an entry of any other kind.
    pub fn push(
        &mut self,
        (id, op, place): (IdentityId, Op, usize),
        body: impl FnOnce(&mut BitWriter),
    ) {
        let place = place as u32;
        let gap = u64::from(place - self.next_place);
        let previous = self.entries.last().map(|last| last.op);
        EntryHeader { gap, op }.write(previous, &mut self.bits);
        let start = self.bits.len();
        body(&mut self.bits);
        self.finish(id, op, place, start);
    }

    #[inline(always)]
    fn finish(&mut self, id: IdentityId, op: Op, place: u32, body: usize) {
        let end = self.bits.len();
        let entry = DeltaEntry {
            id,
            op,
            place,
            body,
            end,
        };
        self.next_place = entry.next_place();
        self.entries.push(entry);
    }
}
