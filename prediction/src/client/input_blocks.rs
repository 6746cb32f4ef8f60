//! Encodes one update's inputs, with as many repeats as its packets have room for.

use std::ops::Range;

use super::input_sampler::NewInputs;
use crate::codec::BitWriter;
use crate::error::Error;
use crate::ids::{InputHandle, PlayerId};
use crate::protocol::{InputBlock, InputTicks};
use crate::world::World;

const MAX_INPUT_BYTES: usize = 1000;
/// An input, its address and its lengths.
const MAX_BLOCK_BITS: usize = MAX_INPUT_BYTES * 8 + 160;
const LONG_HEADER_BITS: usize = 1024;

pub(super) struct EncodedBlock {
    pub bits: Range<usize>,
    /// What it takes of the server's `input_bytes` for a packet.
    pub memory: usize,
}

#[derive(Default)]
pub(super) struct InputBlocks {
    pub bits: BitWriter,
    pub blocks: Vec<EncodedBlock>,
    handles: Vec<InputHandle>,
}

impl InputBlocks {
    /// Leaves out the oldest of `ticks` until the rest fit in so many packets, and gives that rest.
    pub fn encode(
        &mut self,
        world: &World,
        (player, new): (PlayerId, NewInputs),
        mut ticks: InputTicks,
        (packets, packet_bits): (usize, usize),
    ) -> InputTicks {
        loop {
            self.encode_ticks(world, (player, new), ticks);
            let older = ticks.newest.since(ticks.oldest);
            if older == 0 || self.packets(world, packet_bits - LONG_HEADER_BITS) <= packets {
                return ticks;
            }
            ticks.oldest = ticks.newest - older / 2;
        }
    }

    fn packets(&self, world: &World, room_bits: usize) -> usize {
        let limit = world.rules().settings.limits.input_bytes;
        let (mut packets, mut bits, mut memory) = (1, 0, 0);
        for block in &self.blocks {
            if bits + block.bits.len() > room_bits || memory + block.memory > limit {
                (packets, bits, memory) = (packets + 1, 0, 0);
            }
            (bits, memory) = (bits + block.bits.len(), memory + block.memory);
        }
        packets
    }

    fn encode_ticks(
        &mut self,
        world: &World,
        (player, new): (PlayerId, NewInputs),
        ticks: InputTicks,
    ) {
        self.bits.clear();
        self.blocks.clear();
        let mut handles = std::mem::take(&mut self.handles);
        for kind in world.rules().kinds() {
            let name = world.rules().identity(kind).name;
            world
                .inputs
                .of(kind)
                .handles(player, ticks.oldest, &mut handles);
            let limit = world.rules().settings.limits.controlled_identities;
            if handles.len() > limit {
                let problem = format!(
                    "a client steers at most {limit} of one type: own fewer, or raise `controlled_identities`"
                );
                world.context.fail(Error::limit(name, problem));
            }
            for handle in handles.drain(..) {
                let mut add =
                    |only| self.add(world, player, InputBlock { kind, handle, only }, ticks);
                if add(None).is_ok() {
                    continue;
                }
                // Too large to go together, so each tick goes alone.
                for age in 0..=ticks.newest.since(ticks.oldest) {
                    if let Err(limit) = add(Some(ticks.newest - age))
                        && age < new.count
                    {
                        world.context.fail(limit.error(name));
                    }
                }
            }
        }
        self.handles = handles;
    }

    fn add(
        &mut self,
        world: &World,
        player: PlayerId,
        block: InputBlock,
        ticks: InputTicks,
    ) -> Result<(), InputLimit> {
        let (start, limit) = (self.bits.len(), world.rules().settings.limits.input_bytes);
        let memory = block.write(player, ticks, &world.inputs, &mut self.bits);
        let bits = start..self.bits.len();
        let exceeded = if memory > limit {
            InputLimit::Memory(limit)
        } else if bits.len() > MAX_BLOCK_BITS {
            InputLimit::Wire
        } else {
            self.blocks.push(EncodedBlock { bits, memory });
            return Ok(());
        };
        self.bits.truncate(start);
        Err(exceeded)
    }
}

enum InputLimit {
    Wire,
    Memory(usize),
}

impl InputLimit {
    fn error(self, identity: &str) -> Error {
        let problem = match self {
            Self::Wire => format!("must pack into {MAX_INPUT_BYTES} bytes"),
            Self::Memory(limit) => {
                format!(
                    "has lists and strings beyond `input_bytes`, which is {limit}: shorten them or raise it"
                )
            }
        };
        Error::limit(format!("the input of {identity}"), problem)
    }
}
