//! The packet that a playing client sends: acknowledgements, messages and its recent inputs.
//!
//! ```text
//! packet  3:2  sequence:16  acks  channels  (0 | 1 newest tick:16  older ticks  (1 block)*  0)
//! block   kind  handle:32  (1 | 0 age of its only tick)  (0 | 1 input) for each tick
//! ```

use super::acks::{AckWindow, Acks};
use super::channel::{ChannelData, Channels, Sending};
use super::packet::{PacketKind, expand, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError, read_count};
use crate::ids::{InputHandle, Kind, PlayerId, Tick};
use crate::world::{Delivery, InputBuffers, Rules, World};

/// How far back from its newest tick an input packet reaches.
pub(crate) const MAX_INPUT_TICKS: u64 = 64;

/// The ticks that a packet has inputs for.
#[derive(Clone, Copy)]
pub(crate) struct InputTicks {
    pub oldest: Tick,
    pub newest: Tick,
}

/// One identity's inputs in a packet.
#[derive(Clone, Copy)]
pub(crate) struct InputBlock {
    pub kind: Kind,
    pub handle: InputHandle,
    /// Set if the block has one of the packet's ticks, and not all.
    pub only: Option<Tick>,
}

impl InputBlock {
    /// Writes it apart from the packet, so that the sender can see whether it fits. Gives the memory
    /// that it takes to read.
    pub fn write(
        self,
        player: PlayerId,
        ticks: InputTicks,
        inputs: &InputBuffers,
        out: &mut BitWriter,
    ) -> usize {
        out.bit(true);
        write_address(self.kind, self.handle, out);
        out.bit(self.only.is_none());
        if let Some(only) = self.only {
            out.varint(ticks.newest.since(only));
        }
        let ticks = self
            .only
            .map_or(ticks.oldest..=ticks.newest, |only| only..=only);
        inputs
            .of(self.kind)
            .write((player, self.handle), ticks, out)
    }

    fn read(
        ticks: InputTicks,
        world: &mut World,
        delivery: Option<&Delivery>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let (kind, handle) = read_address(world.rules(), reader)?;
        let ticks = if reader.bit()? {
            ticks.oldest..=ticks.newest
        } else {
            let only = ticks.newest - read_age(reader)?;
            only..=only
        };
        world
            .inputs
            .of_mut(kind)
            .read(handle, ticks, delivery, reader)
    }
}

/// What a packet holds beside its inputs.
pub(crate) struct InputPacket {
    pub sequence: u64,
    pub acks: Acks,
    pub channel_data: ChannelData,
    pub ticks: Option<InputTicks>,
}

/// The whole numbers near which a packet's 16-bit ones lie.
#[derive(Clone, Copy)]
pub(crate) struct Sequences {
    /// Of the client's newest packet so far.
    pub received: u64,
    /// Of the server's next packet.
    pub next_sent: u64,
}

impl InputPacket {
    /// Writes all that comes before the blocks. `sending` is as for [`Channels::write`].
    pub fn begin(
        sequence: u64,
        acks: &mut AckWindow,
        channels: &mut Channels,
        sending: Option<Sending>,
        ticks: Option<InputTicks>,
        out: &mut BitWriter,
    ) {
        PacketKind::Inputs.write(out);
        out.bits(sequence & 0xffff, 16);
        acks.write(out);
        channels.write(sending, out);
        out.bit(ticks.is_some());
        if let Some(InputTicks { oldest, newest }) = ticks {
            out.bits(newest.0 & 0xffff, 16);
            out.varint(newest.since(oldest));
        }
    }

    pub fn finish(ticks: Option<InputTicks>, out: &mut BitWriter) {
        if ticks.is_some() {
            out.bit(false);
        }
    }

    /// Reads a whole packet. Without a delivery it only checks the inputs.
    pub fn read(
        packet: &[u8],
        near: Sequences,
        world: &mut World,
        delivery: Option<&Delivery>,
    ) -> Result<Self, DecodeError> {
        let reader = &mut BitReader::new(packet);
        reader.limit_memory(world.rules().settings.limits.input_bytes);
        PacketKind::read(reader)?;
        let mut packet = Self {
            sequence: expand(reader.bits(16)?, near.received),
            acks: Acks::read(reader, near.next_sent)?,
            channel_data: ChannelData::read(reader)?,
            ticks: None,
        };
        if reader.bit()? {
            let newest = Tick(expand(reader.bits(16)?, world.context.tick.0));
            let oldest = newest - read_age(reader)?;
            let ticks = *packet.ticks.insert(InputTicks { oldest, newest });
            while reader.bit()? {
                InputBlock::read(ticks, world, delivery, reader)?;
            }
        }
        read_end(reader).map(|()| packet)
    }
}

pub(super) fn write_address(kind: Kind, handle: InputHandle, out: &mut BitWriter) {
    out.varint(kind.0.into());
    out.bits(handle.0.into(), 32);
}

pub(super) fn read_address(
    rules: &Rules,
    reader: &mut BitReader<'_>,
) -> Result<(Kind, InputHandle), DecodeError> {
    let kind = Kind(read_count(reader, rules.identities.len() - 1)? as u16);
    if !rules.identity(kind).has_input {
        return Err(DecodeError::Invalid);
    }
    Ok((kind, InputHandle(reader.bits(32)? as u32)))
}

fn read_age(reader: &mut BitReader<'_>) -> Result<u64, DecodeError> {
    read_count(reader, MAX_INPUT_TICKS as usize).map(|ticks| ticks as u64)
}
