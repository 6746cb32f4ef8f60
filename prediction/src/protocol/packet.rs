//! What all packets have in common.

use crate::codec::{BitReader, BitWriter, DecodeError, read_count};
use crate::transport::MAX_PACKET_BYTES;

pub(crate) const PACKET_BITS: usize = MAX_PACKET_BYTES * 8;
/// Counters start just short of their wrap, so that every run exercises it.
pub(crate) const FIRST_SEQUENCE: u64 = (1 << 16) - 50;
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

/// The counter nearest to `near` that ends in these 16 bits.
pub(crate) fn expand(low: u64, near: u64) -> u64 {
    let offset = (low as u16).wrapping_sub(near as u16) as i16;
    near.saturating_add_signed(offset.into())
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

/// Why a packet was dropped.
pub(crate) enum PacketError {
    Malformed,
    /// It came so late that it, or its baseline, is of no use.
    Stale,
}

impl From<DecodeError> for PacketError {
    fn from(_: DecodeError) -> Self {
        Self::Malformed
    }
}
