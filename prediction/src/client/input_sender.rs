//! Sends a client's recent inputs, with its acknowledgements and fragments of messages.

use super::connection::ServerConnection;
use crate::codec::BitWriter;
use crate::error::Error;
use crate::ids::{InputHandle, PlayerId, Tick};
use crate::protocol::{
    AckWindow, FIRST_SEQUENCE, InputBlock, InputPacket, InputTicks, PACKET_BITS,
};
use crate::stats::Stats;
use crate::world::World;

/// More ticks than this in one update are too late for the server, and get no input.
pub(super) const MAX_LIVE_TICKS: u64 = 16;
const MAX_PACKETS_PER_UPDATE: usize = 16;
/// The most that one identity's inputs take in a packet.
const MAX_BLOCK_BITS: usize = 8000;

/// What goes into one update's packets.
pub(super) struct Upload<'a> {
    pub world: &'a World,
    pub stats: &'a mut Stats,
    pub server: &'a mut ServerConnection,
    pub acks: &'a mut AckWindow,
    pub player: PlayerId,
    /// In ticks: the round trip, and how early inputs come.
    pub round_trip: f64,
    pub slack: f64,
    /// How many ticks have taken an input since the last upload.
    pub new_ticks: u64,
}

pub(super) struct InputSender {
    sequence: u64,
    /// The first of the unbroken run of ticks that have had a local input.
    since: Tick,
    /// How many this update has opened.
    packets: usize,
    handles: Vec<InputHandle>,
    block: BitWriter,
}

impl InputSender {
    pub fn new(tick: Tick) -> Self {
        Self {
            sequence: FIRST_SEQUENCE,
            since: tick,
            packets: 0,
            handles: Vec::new(),
            block: BitWriter::default(),
        }
    }

    /// Says that the tick before this one has no input.
    pub fn restart_at(&mut self, tick: Tick) {
        self.since = tick;
    }

    pub fn send(&mut self, mut upload: Upload<'_>) {
        let newest = upload.world.head();
        // An input is repeated for as long as it could still be in time, and once more, by which
        // the server learns of losses.
        let repeats = (upload.slack.ceil() as u64 + 1).clamp(3, MAX_LIVE_TICKS);
        let oldest = (newest + 1 - upload.new_ticks - repeats)
            .max(self.since)
            .min(newest);
        let ticks = (upload.new_ticks > 0).then_some(InputTicks { oldest, newest });
        self.packets = 0;
        self.open(&mut upload, ticks, true);
        if let Some(ticks) = ticks {
            self.write_inputs(&mut upload, ticks);
        }
        close(&mut upload, ticks);
        while self.packets < MAX_PACKETS_PER_UPDATE && upload.server.has_fragments_due() {
            self.open(&mut upload, None, true);
            close(&mut upload, None);
        }
    }

    fn write_inputs(&mut self, upload: &mut Upload<'_>, ticks: InputTicks) {
        let world = upload.world;
        let mut handles = std::mem::take(&mut self.handles);
        for kind in world.rules().kinds() {
            let name = world.rules().identity(kind).name;
            world
                .inputs
                .of(kind)
                .handles(upload.player, ticks.oldest, &mut handles);
            let limit = world.rules().settings.limits.controlled_identities;
            if handles.len() > limit {
                let problem = format!(
                    "a client steers at most {limit} of one type: own fewer, or raise `controlled_identities`"
                );
                world.context.fail(Error::limit(name, problem));
            }
            for handle in handles.drain(..) {
                let block = |only| InputBlock { kind, handle, only };
                if self.write_block(upload, block(None), ticks) {
                    continue;
                }
                // Too large to repeat, so each new tick goes alone.
                for age in (0..upload.new_ticks).rev() {
                    if !self.write_block(upload, block(Some(ticks.newest - age)), ticks) {
                        let problem = format!("must pack into {} bytes", MAX_BLOCK_BITS / 8);
                        world
                            .context
                            .fail(Error::limit(format!("the input of {name}"), problem));
                    }
                }
            }
        }
        self.handles = handles;
    }

    /// False if the block is too large for any packet.
    fn write_block(
        &mut self,
        upload: &mut Upload<'_>,
        block: InputBlock,
        ticks: InputTicks,
    ) -> bool {
        block.write(upload.player, ticks, &upload.world.inputs, &mut self.block);
        if self.block.len() > MAX_BLOCK_BITS {
            return false;
        }
        while upload.server.endpoint.out.len() + self.block.len() >= PACKET_BITS {
            if self.packets == MAX_PACKETS_PER_UPDATE {
                let problem = format!("must fit in {MAX_PACKETS_PER_UPDATE} packets an update");
                upload
                    .world
                    .context
                    .fail(Error::limit("a player's inputs", problem));
                return true;
            }
            close(upload, Some(ticks));
            // Inputs can't wait, so messages get only the packets that are left over.
            self.open(upload, Some(ticks), false);
        }
        upload
            .server
            .endpoint
            .out
            .append(&self.block, 0..self.block.len());
        true
    }

    fn open(&mut self, upload: &mut Upload<'_>, ticks: Option<InputTicks>, with_fragments: bool) {
        let server = &mut *upload.server;
        let timing = with_fragments.then_some((server.now(), upload.round_trip));
        let (channels, out) = (&mut server.channels, &mut server.endpoint.out);
        InputPacket::begin(self.sequence, upload.acks, channels, timing, ticks, out);
        self.sequence += 1;
        self.packets += 1;
    }
}

fn close(upload: &mut Upload<'_>, ticks: Option<InputTicks>) {
    InputPacket::finish(ticks, &mut upload.server.endpoint.out);
    upload.server.send(upload.stats);
}
