//! The message on the bulk channel for a state that is too large for a packet.
//!
//! ```text
//! 0:8  tick:64  id:64  segments
//! ```

use super::segment::{BaselineTicks, SegmentHeader, SegmentWriter};
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::ids::{IdentityId, Tick};

pub(crate) struct LargeState {
    pub tick: Tick,
    pub id: IdentityId,
}

impl LargeState {
    pub fn write(&self, baselines: Option<BaselineTicks>, entries: &BitWriter) -> BitWriter {
        let (mut out, mut segments) = (BitWriter::default(), SegmentWriter::new(self.tick));
        out.bits(0, 8);
        out.bits(self.tick.0, 64);
        out.bits(self.id.0, 64);
        let ids = self.id..self.id.next();
        segments.push(
            SegmentHeader {
                ids,
                baselines,
                is_refresh: false,
            },
            entries,
            &mut out,
        );
        segments.finish(&mut out);
        out
    }

    /// Leaves the reader at the segments.
    pub fn read(reader: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        reader.bits(8)?;
        let (tick, id) = (Tick(reader.bits(64)?), IdentityId(reader.bits(64)?));
        Ok(Self { tick, id })
    }
}
