//! The packets that carry the handshake, until the client has its welcome.
//!
//! ```text
//! client  0:8  version:16  attempt:16                           channels
//! server  0:8  version:16  attempt:16  tick of its arrival:64   channels
//! ```
//!
//! The first three bytes are the same in every version, so that any two can refuse each other.

use super::channel::{ChannelData, Channels, Sending};
use super::packet::{PacketKind, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::connection::DisconnectReason;
use crate::ids::Tick;

pub(crate) const WIRE_VERSION: u16 = 5;

/// The highest first tick that a client believes.
pub(crate) const MAX_TICK: u64 = 1 << 39;

/// A client's attempt to join. The server's answer names the attempt, to time the round trip.
#[derive(Clone, Copy)]
pub(crate) struct Greeting {
    pub attempt: u16,
    /// In an answer, the server's tick when the attempt arrived.
    pub arrival: Option<Tick>,
}

impl Greeting {
    pub fn write(self, channels: &mut Channels, sending: Sending, out: &mut BitWriter) {
        PacketKind::Greeting.write(out);
        out.bits(WIRE_VERSION.into(), 16);
        out.bits(self.attempt.into(), 16);
        if let Some(arrival) = self.arrival {
            out.bits(arrival.0, 64);
        }
        channels.write(Some(sending), out);
    }

    /// Reads what follows the kind, and gives the refusal if the version is not ours.
    pub fn read_version(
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

    /// Reads what follows the version.
    pub fn read(
        reader: &mut BitReader<'_>,
        is_answer: bool,
    ) -> Result<(Self, ChannelData), DecodeError> {
        let attempt = reader.bits(16)? as u16;
        let arrival = is_answer.then(|| reader.bits(64).map(Tick)).transpose()?;
        let channel_data = ChannelData::read(reader)?;
        read_end(reader)?;
        if arrival > Some(Tick(MAX_TICK)) {
            return Err(DecodeError::Invalid);
        }
        Ok((Self { attempt, arrival }, channel_data))
    }
}
