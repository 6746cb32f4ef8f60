//! What a client sends: acknowledgements, pieces of messages, and its recent inputs.

use super::session::{MAX_LIVE_TICKS, Session};
use crate::Error;
use crate::codec::BitWriter;
use crate::ids::{Handle, Tick};
use crate::manager::Core;
use crate::protocol::{Channels, FIRST_SEQUENCE, PACKET_BITS, PacketKind, Wire};
use crate::transport::ConnectionId;

const MAX_PACKETS_PER_UPDATE: usize = 16;
/// The most that one identity's inputs take in a packet.
const MAX_BLOCK_BITS: usize = 8000;

pub(super) struct Uploader {
    sequence: u64,
    handles: Vec<Handle>,
    block: BitWriter,
}

impl Default for Uploader {
    fn default() -> Self {
        Self {
            sequence: FIRST_SEQUENCE,
            handles: Vec::new(),
            block: BitWriter::default(),
        }
    }
}

pub(super) struct Upload<'a> {
    pub core: &'a mut Core,
    pub session: &'a mut Session,
    pub channels: &'a mut Channels,
    pub wire: &'a mut Wire,
    pub connection: ConnectionId,
    pub now: f64,
    /// How many ticks have taken an input since the last upload.
    pub new_ticks: u64,
}

impl Uploader {
    pub fn send(&mut self, mut upload: Upload<'_>) {
        let head = upload.core.world.head();
        // An input is repeated for as long as it could still be in time, and once more, by which
        // the server learns of losses.
        let repeats = (upload.session.clock.slack.ceil() as u64 + 1).clamp(3, MAX_LIVE_TICKS);
        let first_new = head + 1 - upload.new_ticks;
        let oldest = (first_new - repeats).max(upload.session.inputs_since);
        let ticks = (upload.new_ticks > 0).then_some((oldest.min(head), head));

        let mut packets = 1;
        self.open(&mut upload, ticks, true);
        for kind in upload
            .core
            .world
            .rules()
            .kinds()
            .filter(|_| ticks.is_some())
        {
            let mut handles = std::mem::take(&mut self.handles);
            let inputs = &upload.core.world.inputs[kind.index()];
            inputs.handles(upload.session.player, oldest, &mut handles);
            let context = &upload.core.world.context;
            let limit = context.rules.settings.limits.controlled_identities;
            if handles.len() > limit {
                let problem = format!(
                    "a client steers at most {limit} of one type: own fewer, or raise `controlled_identities`"
                );
                context.fail(Error::limit(context.rules.identity(kind).name, problem));
            }
            for handle in handles.drain(..) {
                let source = (kind.index(), handle);
                if self.write_block(&upload, source, (oldest, head), true) {
                    self.append(&mut upload, ticks, &mut packets);
                    continue;
                }
                // Too large to repeat, so each new tick goes alone.
                for tick in (first_new.0..=head.0).map(Tick) {
                    if self.write_block(&upload, source, (tick, head), false) {
                        self.append(&mut upload, ticks, &mut packets);
                    } else {
                        let context = &upload.core.world.context;
                        let what = format!("the input of {}", context.rules.identity(kind).name);
                        let problem = format!("must pack into {} bytes", MAX_BLOCK_BITS / 8);
                        context.fail(Error::limit(what, problem));
                    }
                }
            }
            self.handles = handles;
        }
        Self::close(&mut upload, ticks);
        while packets < MAX_PACKETS_PER_UPDATE && upload.channels.is_due(upload.now) {
            self.open(&mut upload, None, true);
            Self::close(&mut upload, None);
            packets += 1;
        }
    }

    fn open(&mut self, upload: &mut Upload<'_>, ticks: Option<(Tick, Tick)>, with_pieces: bool) {
        let out = &mut upload.wire.out;
        PacketKind::Inputs.write(out);
        out.bits(self.sequence & 0xffff, 16);
        self.sequence += 1;
        upload.session.acks.write(out);
        let timing = (upload.now, upload.session.clock.round_trip);
        upload.channels.write(with_pieces.then_some(timing), out);
        out.bit(ticks.is_some());
        if let Some((oldest, newest)) = ticks {
            out.bits(newest.0 & 0xffff, 16);
            out.varint(newest.since(oldest));
        }
    }

    fn close(upload: &mut Upload<'_>, ticks: Option<(Tick, Tick)>) {
        if ticks.is_some() {
            upload.wire.out.bit(false);
        }
        upload.wire.send(upload.connection, &mut upload.core.stats);
    }

    /// Encodes one identity's inputs from `first` to `head`, or of `first` alone. False if too large.
    fn write_block(
        &mut self,
        upload: &Upload<'_>,
        (kind, handle): (usize, Handle),
        (first, head): (Tick, Tick),
        all: bool,
    ) -> bool {
        let out = &mut self.block;
        out.clear();
        out.bit(true);
        out.varint(kind as u64);
        out.bits(handle.0.into(), 32);
        out.bit(all);
        if !all {
            out.varint(head.since(first));
        }
        let ticks = first..=if all { head } else { first };
        upload.core.world.inputs[kind].write((upload.session.player, handle), ticks, out);
        out.len() <= MAX_BLOCK_BITS
    }

    fn append(
        &mut self,
        upload: &mut Upload<'_>,
        ticks: Option<(Tick, Tick)>,
        packets: &mut usize,
    ) {
        while upload.wire.out.len() + self.block.len() >= PACKET_BITS {
            if *packets == MAX_PACKETS_PER_UPDATE {
                let problem = format!("must fit in {MAX_PACKETS_PER_UPDATE} packets an update");
                return upload
                    .core
                    .world
                    .context
                    .fail(Error::limit("a player's inputs", problem));
            }
            Self::close(upload, ticks);
            // Inputs can't wait, so messages get only the packets that are left over.
            self.open(upload, ticks, false);
            *packets += 1;
        }
        upload.wire.out.append(&self.block, 0..self.block.len());
    }
}
