//! Packs one server frame into packets that each decode alone.

use super::baselines::ClientBaselines;
use super::large_states::{BulkWriter, LARGE_BITS, LargeStates};
use super::segment_encoder::{FrameSource, SHARE_MIN_CLIENTS, SegmentEncoder};
use super::sent_packets::SentPackets;
use crate::codec::{EntryHeader, IdRange, RangeSet};
use crate::ids::{IdentityId, PlayerId};
use crate::protocol::{
    BaselineTicks, Channels, Endpoint, FrameHeader, InputSlack, SegmentHeader, SegmentWriter,
    Sending,
};
use crate::stats::Stats;
use crate::transport::{ConnectionId, HEADER_BYTES};

/// What a segment may take beside its entries, with the bits around it.
const SEGMENT_BITS: usize = SegmentHeader::MAX_BITS + 2 * EntryHeader::MAX_BITS + 2;
const MIN_ROOM_BITS: usize = 32;

/// Where a frame goes.
pub(super) struct Recipient<'a> {
    pub connection: ConnectionId,
    pub player: PlayerId,
    pub channels: &'a mut Channels,
    pub endpoint: &'a mut Endpoint,
    pub stats: &'a mut Stats,
}

/// The frame has no room left.
pub(super) struct FrameFull;

#[derive(Default)]
pub(super) struct FrameContents {
    /// Opened so far, and the bytes of those that are closed.
    pub packets: usize,
    pub bytes: usize,
    pub fragment_bits: usize,
    /// The ids that its packets cover.
    pub sent: RangeSet,
    /// Those, and the ids that can't be in a packet.
    pub done: RangeSet,
}

pub(super) struct FrameLimits {
    pub packets: usize,
    pub bits: usize,
    pub fragment_packets: usize,
    pub fragment_bits: usize,
    /// How often to send a short fragment before it is known to be lost.
    pub copies: u8,
}

pub(super) struct FrameBuilder<'a, 'r> {
    pub source: FrameSource<'a>,
    pub to: Recipient<'r>,
    pub baselines: &'a ClientBaselines,
    pub sent_packets: &'a mut SentPackets,
    pub large_states: &'a mut LargeStates,
    pub encoder: &'a mut SegmentEncoder,
    pub urgent: &'a RangeSet,
    pub limits: FrameLimits,
    pub contents: FrameContents,
    pub packet: OpenPacket,
}

/// What the builder keeps for the packet that it is filling.
pub(super) struct OpenPacket {
    segments: SegmentWriter,
    ids: RangeSet,
    bits: usize,
    /// For the first header, which takes it.
    slack: Option<InputSlack>,
    has_fragments: bool,
    /// Whether one entry may yet go beyond the frame's bits.
    may_overdraw: bool,
}

impl OpenPacket {
    pub fn first(source: FrameSource<'_>, to: &Recipient<'_>, slack: Option<InputSlack>) -> Self {
        Self {
            segments: SegmentWriter::new(source.tick),
            ids: RangeSet::default(),
            bits: to.endpoint.packet_bits(to.connection),
            slack,
            has_fragments: false,
            may_overdraw: false,
        }
    }
}

impl FrameBuilder<'_, '_> {
    /// Opens the first packet, and as many more as the fragments need and may have.
    pub fn begin(&mut self) {
        self.encoder.begin_client();
        self.open();
        while self
            .sending()
            .is_some_and(|it| self.to.channels.is_due(it.now))
        {
            self.close();
            self.open();
        }
    }

    pub fn finish(mut self) -> FrameContents {
        self.close();
        self.contents
    }

    /// For the next packet.
    fn sending(&self) -> Option<Sending> {
        let allowed_bits = self
            .limits
            .fragment_bits
            .saturating_sub(self.contents.fragment_bits);
        (allowed_bits > 0 && self.contents.packets < self.limits.fragment_packets).then(|| {
            Sending {
                now: self.source.tick.as_f64(),
                round_trip: self.sent_packets.round_trip().unwrap_or(12.0),
                copies: self.limits.copies,
                packet_bits: self.packet.bits,
                allowed_bits,
            }
        })
    }

    fn open(&mut self) {
        let (tick, sending) = (self.source.tick, self.sending());
        let header = FrameHeader {
            sequence: self.sent_packets.next_sequence(),
            tick,
            floor_age: tick.since(self.baselines.floor()),
            slack: self.packet.slack.take(),
            events_mark: self.to.channels.control.mark(),
        };
        let fragment_bits = header.write(self.to.channels, sending, &mut self.to.endpoint.out);
        self.packet.has_fragments = fragment_bits > 0;
        self.contents.fragment_bits += fragment_bits;
        self.contents.packets += 1;
    }

    fn close(&mut self) {
        self.packet.segments.finish(&mut self.to.endpoint.out);
        let bytes = self.to.endpoint.out.len().div_ceil(8);
        self.to.endpoint.send(self.to.connection, self.to.stats);
        self.contents.bytes += bytes;
        let ids = std::mem::take(&mut self.packet.ids);
        self.sent_packets
            .record(self.source.tick, ids, bytes + HEADER_BYTES);
    }

    pub fn bits_left(&self) -> usize {
        let used = 8 * self.contents.bytes + self.to.endpoint.out.len();
        self.limits.bits.saturating_sub(used)
    }

    /// What is left within both the bits and the packets.
    pub fn room_bits(&self) -> usize {
        let unopened = self.limits.packets.saturating_sub(self.contents.packets);
        self.bits_left()
            .min(self.packet_room() + unopened * (self.packet.bits - SEGMENT_BITS))
    }

    /// Says that it has all there is, without a segment.
    pub fn cover(&mut self, ids: IdRange) {
        self.packet.ids.insert(ids);
    }

    /// Writes identities whatever they cost, but only in the open packet, so that the others always get theirs.
    pub fn write_first(&mut self, ids: impl Iterator<Item = IdentityId>) {
        let limits = (self.limits.packets, self.limits.bits);
        (self.limits.packets, self.limits.bits) = (self.contents.packets, usize::MAX);
        for id in ids {
            let _ = self.write(id..id.next());
        }
        (self.limits.packets, self.limits.bits) = limits;
    }

    pub fn allow_one_overdraft(&mut self) {
        self.packet.may_overdraw = true;
    }

    /// Writes what the frame still lacks of a range.
    pub fn write(&mut self, mut ids: IdRange) -> Result<(), FrameFull> {
        let filtered = self.baselines.visible_rows(self.source.tick).is_some();
        let common = self.source.clients >= SHARE_MIN_CLIENTS && filtered;
        // The size of an entry that is to go whatever the room.
        let mut forced = 0;
        while !ids.is_empty() {
            let (done, until) = self.contents.done.probe(ids.start);
            if done {
                ids.start = until;
                continue;
            }
            if self.bits_left() == 0 && !self.packet.may_overdraw && forced == 0 {
                return Err(FrameFull);
            }
            let (baselines, valid_until) = self.baselines.choose(ids.start, common);
            let (is_urgent, urgent_until) = self.urgent.probe(ids.start);
            let end = ids.end.min(until).min(valid_until).min(urgent_until);
            let next_bits;
            (ids.start, next_bits) = self.write_segment(
                ids.start..end,
                baselines,
                is_urgent,
                std::mem::take(&mut forced),
            );
            if next_bits > LARGE_BITS {
                self.send_large(ids.start);
            } else if ids.start < end {
                forced = self.make_room(next_bits)?;
            }
        }
        Ok(())
    }

    fn packet_room(&self) -> usize {
        self.packet
            .bits
            .saturating_sub(self.to.endpoint.out.len() + SEGMENT_BITS)
    }

    /// For an entry that did not fit. Gives its size if it is to go in the open packet all the same.
    fn make_room(&mut self, entry_bits: usize) -> Result<usize, FrameFull> {
        let is_empty = self.packet.ids.is_empty() && !self.packet.has_fragments;
        let overdraws = entry_bits >= self.bits_left();
        if overdraws && !self.packet.may_overdraw {
            Err(FrameFull)
        } else if entry_bits.max(MIN_ROOM_BITS) < self.packet_room() || is_empty {
            self.packet.may_overdraw &= !overdraws;
            Ok(entry_bits + 1)
        } else if self.contents.packets < self.limits.packets {
            self.close();
            self.open();
            Ok(0)
        } else {
            Err(FrameFull)
        }
    }

    fn send_large(&mut self, id: IdentityId) {
        self.contents.done.insert(id..id.next());
        let writer = BulkWriter {
            source: self.source,
            player: self.to.player,
            baselines: self.baselines,
            encoder: self.encoder,
            channels: self.to.channels,
        };
        self.large_states.send(id, writer);
    }

    /// Writes as much as there is room for. Gives the end reached, and the size of the entry there.
    fn write_segment(
        &mut self,
        ids: IdRange,
        baselines: Option<BaselineTicks>,
        is_urgent: bool,
        forced_bits: usize,
    ) -> (IdentityId, usize) {
        if self.packet_room() < MIN_ROOM_BITS && forced_bits == 0 {
            return (ids.start, 0);
        }
        let room = self.packet_room().min(self.bits_left()).max(forced_bits);
        let client = (self.to.player, self.baselines);
        let reached = self
            .encoder
            .encode(self.source, client, &ids, baselines, room);
        let ids = ids.start..reached.end;
        if !ids.is_empty() {
            self.packet.ids.insert(ids.clone());
            self.contents.sent.insert(ids.clone());
            self.contents.done.insert(ids.clone());
            let header = SegmentHeader {
                ids,
                baselines,
                is_refresh: !is_urgent,
            };
            self.packet
                .segments
                .push(header, &self.encoder.entries, &mut self.to.endpoint.out);
        }
        (reached.end, reached.next_bits)
    }
}
