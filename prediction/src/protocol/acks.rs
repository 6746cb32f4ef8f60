//! Which packets of server frames a client has applied.

use bitvec::prelude::{BitArray, Lsb0};

use super::packet::expand;
use crate::codec::{BitReader, BitWriter, DecodeError, read_count};

const WINDOW: usize = 256;
/// Each packet is acknowledged in this many replies, so that lost replies cost little.
const REPEATS: usize = 12;

/// Bit `n` stands for the packet `n` before the newest.
#[derive(Default)]
pub(crate) struct Acks {
    newest: u64,
    bits: BitArray<[u32; WINDOW / 32], Lsb0>,
    /// Whether a refresh has lately shown the client to be wrong.
    pub has_drifted: bool,
}

impl Acks {
    /// Run lengths, starting with applied packets. `sent` is the number of the next packet to go.
    pub fn read(reader: &mut BitReader<'_>, sent: u64) -> Result<Self, DecodeError> {
        let mut acks = Self::default();
        if !reader.bit()? {
            return Ok(acks);
        }
        acks.has_drifted = reader.bit()?;
        acks.newest = expand(reader.bits(16)?, sent);
        if acks.newest >= sent {
            return Err(DecodeError::Invalid);
        }
        let (mut at, mut applied) = (0, true);
        loop {
            let end = at + 1 + read_count(reader, WINDOW)?;
            let run = acks.bits.get_mut(at..end).ok_or(DecodeError::TooLarge)?;
            run.fill(applied);
            (at, applied) = (end, !applied);
            if !reader.bit()? {
                return Ok(acks);
            }
        }
    }

    pub fn sequences(&self) -> impl Iterator<Item = u64> {
        let ages = self.bits.iter_ones();
        ages.filter_map(|age| self.newest.checked_sub(age as u64))
    }
}

#[derive(Default)]
pub(crate) struct AckWindow {
    acks: Acks,
    /// The newest packet as of each of the last replies.
    reported: [u64; REPEATS],
    replies: usize,
    /// The replies before this one report a drift.
    drifted_until: usize,
}

impl AckWindow {
    pub fn newest(&self) -> Option<u64> {
        self.acks.bits[0].then_some(self.acks.newest)
    }

    /// False for a duplicate, and for a packet too old to tell.
    pub fn is_new(&self, sequence: u64) -> bool {
        let Some(age) = self.acks.newest.checked_sub(sequence) else {
            return true;
        };
        self.acks.bits.get(age as usize).is_some_and(|seen| !*seen)
    }

    /// Records a packet for which `is_new` held.
    pub fn record(&mut self, sequence: u64) {
        let Acks { newest, bits, .. } = &mut self.acks;
        if sequence > *newest {
            bits.shift_end((sequence - *newest).min(WINDOW as u64) as usize);
            *newest = sequence;
        }
        bits.set((*newest - sequence) as usize, true);
    }

    pub fn report_drift(&mut self) {
        self.drifted_until = self.replies + REPEATS;
    }

    pub fn write(&mut self, out: &mut BitWriter) {
        out.bit(self.newest().is_some());
        let Some(newest) = self.newest() else { return };
        out.bit(self.replies < self.drifted_until);
        out.bits(newest & 0xffff, 16);
        let oldest = std::mem::replace(&mut self.reported[self.replies % REPEATS], newest);
        self.replies += 1;

        let depth = (newest - oldest).clamp(REPEATS as u64, WINDOW as u64);
        let (mut rest, mut applied) = (&self.acks.bits[..depth as usize], true);
        while !rest.is_empty() {
            let run = if applied {
                rest.leading_ones()
            } else {
                rest.leading_zeros()
            };
            (rest, applied) = (&rest[run..], !applied);
            out.varint(run as u64 - 1);
            out.bit(!rest.is_empty());
        }
    }
}
