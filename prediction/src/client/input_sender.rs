//! Sends a client's recent inputs, with its acknowledgements and fragments of messages.

use super::connection::ServerConnection;
use super::input_blocks::InputBlocks;
use super::input_sampler::{MAX_LIVE_TICKS, NewInputs};
use crate::codec::BitWriter;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::protocol::{
    AckWindow, FIRST_SEQUENCE, InputPacket, InputTicks, MAX_PRESS_DELAY, Presses, Timely,
};
use crate::stats::Stats;
use crate::world::World;

const MAX_PACKETS_PER_UPDATE: usize = 16;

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
    pub new: NewInputs,
}

pub(super) struct InputSender {
    sequence: u64,
    /// How many this update has opened.
    packets: usize,
    blocks: InputBlocks,
    presses: BitWriter,
}

impl InputSender {
    pub fn new() -> Self {
        Self {
            sequence: FIRST_SEQUENCE,
            packets: 0,
            blocks: InputBlocks::default(),
            presses: BitWriter::default(),
        }
    }

    pub fn send(&mut self, mut upload: Upload<'_>) {
        // An input is repeated for as long as it could still be in time, and once more, by which
        // the server learns of losses.
        let repeats = (upload.slack.ceil() as u64 + 1).clamp(3, MAX_LIVE_TICKS);
        self.queue_presses(&mut upload, repeats as u8);
        let NewInputs {
            count,
            newest,
            since,
            ..
        } = upload.new;
        let oldest = (newest + 1 - count - repeats).max(since).min(newest);
        // Fragments may fill the first packet.
        let room = (MAX_PACKETS_PER_UPDATE - 1, upload.server.packet_bits());
        let source = (upload.player, upload.new);
        let wanted = (count > 0).then_some(InputTicks { oldest, newest });
        let ticks = wanted.map(|ticks| self.blocks.encode(upload.world, source, ticks, room));
        self.packets = 0;
        self.open(&mut upload, ticks, true);
        if ticks.is_some() {
            self.append_blocks(&mut upload, ticks);
        }
        close(&mut upload, ticks);
        while self.packets < MAX_PACKETS_PER_UPDATE && upload.server.has_fragments_due() {
            self.open(&mut upload, None, true);
            close(&mut upload, None);
        }
    }

    fn queue_presses(&mut self, upload: &mut Upload<'_>, copies: u8) {
        let (world, new) = (upload.world, upload.new);
        let expires =
            upload.server.now() + world.rules().settings.fractional_ticks(MAX_PRESS_DELAY);
        let channel = &mut upload.server.channels.bulk;
        for age in (0..new.count).rev() {
            // The server must hear that the clock went back, or older presses would wait for their ticks.
            let must_go = new.resampled && age + 1 == new.count;
            let from = (upload.player, new.newest - age);
            match Presses::write(world, from, must_go, &mut self.presses) {
                // A full backlog holds seconds of presses, and this one would expire behind them.
                Ok(Some(message)) => _ = channel.send_timely(&message, Timely { copies, expires }),
                Ok(None) => {}
                Err(error) => world.context.fail(error),
            }
        }
    }

    fn append_blocks(&mut self, upload: &mut Upload<'_>, ticks: Option<InputTicks>) {
        let (limit, mut memory) = (upload.world.rules().settings.limits.input_bytes, 0);
        let blocks = std::mem::take(&mut self.blocks);
        let packet_bits = upload.server.packet_bits();
        'blocks: for block in &blocks.blocks {
            if upload.server.endpoint.out.len() + block.bits.len() >= packet_bits
                || memory + block.memory > limit
            {
                if self.packets == MAX_PACKETS_PER_UPDATE {
                    let problem = format!("must fit in {MAX_PACKETS_PER_UPDATE} packets an update");
                    upload
                        .world
                        .context
                        .fail(Error::limit("a player's inputs", problem));
                    break 'blocks;
                }
                close(upload, ticks);
                // Inputs can't wait, so messages get only the packets that are left over. A block
                // always fits in a new packet, though that may have to go in parts.
                self.open(upload, ticks, false);
                memory = 0;
            }
            upload
                .server
                .endpoint
                .out
                .append(&blocks.bits, block.bits.clone());
            memory += block.memory;
        }
        self.blocks = blocks;
    }

    fn open(&mut self, upload: &mut Upload<'_>, ticks: Option<InputTicks>, with_fragments: bool) {
        let server = &mut *upload.server;
        let sending = with_fragments.then(|| server.sending(upload.round_trip));
        let (channels, out) = (&mut server.channels, &mut server.endpoint.out);
        InputPacket::begin(self.sequence, upload.acks, channels, sending, ticks, out);
        self.sequence += 1;
        self.packets += 1;
    }
}

fn close(upload: &mut Upload<'_>, ticks: Option<InputTicks>) {
    InputPacket::finish(ticks, &mut upload.server.endpoint.out);
    upload.server.send(upload.stats);
}
