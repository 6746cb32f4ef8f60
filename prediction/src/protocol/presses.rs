//! The message with the edges that one of a client's ticks took.
//!
//! Inputs in packets go without their edges, since a lost or late one is not missed. Edges go
//! reliably, so that each counts once.
//!
//! ```text
//! bytes that follow:16  tick:16  (1 kind  handle:32  whole input)*  0
//! ```

use std::time::Duration;

use super::inputs::{read_address, write_address};
use super::packet::{expand, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::error::Error;
use crate::ids::{PlayerId, Tick};
use crate::world::{Delivery, World};

/// For how long a press that is lost, or waits behind others, may still count.
pub(crate) const MAX_PRESS_DELAY: Duration = Duration::from_secs(2);

/// The lists and strings in one message may take this many times `input_bytes`.
const MEMORY_SHARES: usize = 16;
const LENGTH_BYTES: usize = 2;

pub(crate) struct Presses {
    /// The tick that took them.
    pub tick: Tick,
    message: Vec<u8>,
}

impl Presses {
    pub const MAX_BYTES: usize = 32 * 1024;

    /// The message for a tick, if that took an edge or it is to go `even_if_empty`. `body` is scratch.
    pub fn write(
        world: &World,
        (player, tick): (PlayerId, Tick),
        even_if_empty: bool,
        body: &mut BitWriter,
    ) -> Result<Option<BitWriter>, Error> {
        body.clear();
        body.bits(tick.0 & 0xffff, 16);
        let (empty, mut memory, mut largest) = (body.len(), 0, 0);
        for kind in world.rules().kinds() {
            world
                .inputs
                .of(kind)
                .each_press(player, tick, &mut |handle, input, bytes| {
                    (memory, largest) = (memory + bytes, largest.max(bytes));
                    body.bit(true);
                    write_address(kind, handle, body);
                    input.write(body);
                });
        }
        if body.len() == empty && !even_if_empty {
            return Ok(None);
        }
        body.bit(false);
        let each = world.rules().settings.limits.input_bytes;
        let refuse = |problem| Err(Error::limit("a player's inputs with edges", problem));
        if body.len().div_ceil(8) + LENGTH_BYTES > Self::MAX_BYTES {
            return refuse(format!("must pack into {} bytes a tick", Self::MAX_BYTES));
        }
        if largest > each || memory > each * MEMORY_SHARES {
            return refuse(format!(
                "have lists and strings beyond `input_bytes`, which is {each} for one and {MEMORY_SHARES} times that for all: shorten them or raise it"
            ));
        }
        let mut out = BitWriter::default();
        out.bits(body.len().div_ceil(8) as u64 & 0xffff, 16);
        out.append(body, 0..body.len());
        Ok(Some(out))
    }

    /// Nothing if the message had expired before all of it arrived.
    pub fn read(message: Vec<u8>, now: Tick) -> Option<Self> {
        let reader = &mut BitReader::new(&message);
        let (length, tick) = (reader.bits(16).ok()?, reader.bits(16).ok()?);
        let tick = Tick(expand(tick, now.0));
        (length as usize + LENGTH_BYTES == message.len()).then_some(Self { tick, message })
    }

    pub fn len(&self) -> usize {
        self.message.len()
    }

    pub fn is_empty(&self) -> bool {
        self.inputs().bit() != Ok(true)
    }

    /// Adds the edges to the inputs of the coming tick.
    pub fn apply(&self, player: PlayerId, world: &mut World) -> Result<(), DecodeError> {
        let (limits, now) = (world.rules().settings.limits, world.context.tick);
        let delivery = Delivery {
            player,
            identities: limits.controlled_identities,
            wanted: now..=now,
        };
        let (reader, mut memory) = (&mut self.inputs(), limits.input_bytes * MEMORY_SHARES);
        while reader.bit()? {
            let (kind, handle) = read_address(world.rules(), reader)?;
            let allowed = limits.input_bytes.min(memory);
            reader.limit_memory(allowed);
            world
                .inputs
                .of_mut(kind)
                .read_press(handle, &delivery, reader)?;
            memory -= allowed - reader.memory_left();
        }
        read_end(reader)
    }

    fn inputs(&self) -> BitReader<'_> {
        BitReader::new(&self.message[LENGTH_BYTES + 2..])
    }
}
