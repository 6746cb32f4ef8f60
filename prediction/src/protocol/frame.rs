//! The packets of a server frame: all that the server sends one client for one tick.
//!
//! ```text
//! 2:2  sequence:16  tick:16  floor  (slack  its age)?  events mark?  channels  segments
//! ```

use super::channel::{ChannelData, Channels, Sending};
use super::packet::PacketKind;
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::ids::Tick;

#[derive(Clone, Copy)]
pub(crate) struct InputSlack {
    /// By how many ticks it came early.
    pub ticks: i64,
    /// For how many ticks this report has waited for a server frame.
    pub age: u64,
}

/// What every packet of a server frame starts with. Counters are as read: only their low 16 bits.
#[derive(Clone, Copy)]
pub(crate) struct FrameHeader {
    pub sequence: u64,
    pub tick: Tick,
    /// No later server frame has a baseline more than this many ticks before `tick`.
    pub floor_age: u64,
    /// Of the most urgent input since the last server frame.
    pub slack: Option<InputSlack>,
    /// The end of the control channel, unless the client has acknowledged all of it.
    pub events_mark: Option<u64>,
}

impl FrameHeader {
    /// Writes all that comes before the segments. `sending` and the result are as for [`Channels::write`].
    pub fn write(
        &self,
        channels: &mut Channels,
        sending: Option<Sending>,
        out: &mut BitWriter,
    ) -> usize {
        PacketKind::Frame.write(out);
        out.bits(self.sequence & 0xffff, 16);
        out.bits(self.tick.0 & 0xffff, 16);
        out.varint(self.floor_age);
        out.bit(self.slack.is_some());
        if let Some(slack) = self.slack {
            out.signed(slack.ticks);
            out.varint(slack.age);
        }
        out.bit(self.events_mark.is_some());
        if let Some(mark) = self.events_mark {
            out.bits(mark & 0xffff, 16);
        }
        channels.write(sending, out)
    }

    /// Reads from after the kind up to the segments.
    pub fn read(reader: &mut BitReader<'_>) -> Result<(Self, ChannelData), DecodeError> {
        let header = Self {
            sequence: reader.bits(16)?,
            tick: Tick(reader.bits(16)?),
            floor_age: reader.varint()?,
            slack: match reader.bit()? {
                true => Some(InputSlack {
                    ticks: reader.signed()?,
                    age: reader.varint()?,
                }),
                false => None,
            },
            events_mark: reader.bit()?.then(|| reader.bits(16)).transpose()?,
        };
        Ok((header, ChannelData::read(reader)?))
    }
}
