//! How much one client may ask of a server.

use super::range::within;
use crate::error::Error;

/// How much one client may ask of a server. What goes beyond is dropped or waits, and harms only
/// that client. The defaults leave an honest client plenty of room.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct ClientLimits {
    pub(crate) packets_per_tick: usize,
    pub(crate) messages_per_tick: usize,
    pub(crate) message_bytes: usize,
    pub(crate) input_bytes: usize,
    pub(crate) controlled_identities: usize,
}

impl Default for ClientLimits {
    fn default() -> Self {
        Self {
            packets_per_tick: 128,
            messages_per_tick: 64,
            message_bytes: 16 * 1024,
            input_bytes: 16 * 1024,
            controlled_identities: 1024,
        }
    }
}

impl ClientLimits {
    /// How many of its packets are read between two ticks, from 4 to 1,024. The rest are dropped.
    /// The default is 128, since links release packets in bursts.
    pub fn packets_per_tick(mut self, packets: usize) -> Self {
        self.packets_per_tick = packets;
        self
    }

    /// How many of its messages are delivered in one tick, from 1 to 1,024. The rest wait. The
    /// default is 64.
    pub fn messages_per_tick(mut self, messages: usize) -> Self {
        self.messages_per_tick = messages;
        self
    }

    /// The size of one message, from 64 B to 256 kB. Its lists and strings may take four times as
    /// much once unpacked. The default is 16 kB.
    pub fn message_bytes(mut self, bytes: usize) -> Self {
        self.message_bytes = bytes;
        self
    }

    /// The memory of the lists and strings in one input, and in all of one packet's, from 1 kB to 1 MB.
    /// A client spreads inputs and their repeats over packets to keep to it. The default is 16 kB.
    pub fn input_bytes(mut self, bytes: usize) -> Self {
        self.input_bytes = bytes;
        self
    }

    /// For how many identities of one type it may send inputs, from 1 to 4,096. The default is 1,024.
    pub fn controlled_identities(mut self, identities: usize) -> Self {
        self.controlled_identities = identities;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("packets_per_tick", self.packets_per_tick, 4, 1024)?;
        within("messages_per_tick", self.messages_per_tick, 1, 1024)?;
        within("message_bytes", self.message_bytes, 64, 256 * 1024)?;
        within("input_bytes", self.input_bytes, 1024, 1 << 20)?;
        within("controlled_identities", self.controlled_identities, 1, 4096)
    }
}
