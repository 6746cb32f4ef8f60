//! Packs one client's server frames into packets that each decode alone.

use super::baselines::ClientBaselines;
use super::congestion::Congestion;
use super::large_states::{BulkWriter, LARGE_BITS, LargeStates};
use super::segment_encoder::{FrameSource, SHARE_MIN_CLIENTS, SegmentEncoder};
use crate::codec::{EVERYTHING, IdRange, RangeSet};
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::protocol::{
    Acks, BaselineTicks, Channels, Endpoint, FrameHeader, PACKET_BITS, SegmentHeader, SegmentWriter,
};
use crate::settings::Settings;
use crate::stats::Stats;
use crate::transport::ConnectionId;

/// How many of a client's own identities go first.
const OWN_FIRST: usize = 16;
/// A client that has stopped acknowledging gets one empty packet in this many ticks.
const PROBE_INTERVAL: u64 = 4;

/// Where a frame goes.
pub(super) struct Recipient<'a> {
    pub connection: ConnectionId,
    pub player: PlayerId,

    pub channels: &'a mut Channels,
    pub endpoint: &'a mut Endpoint,
    pub stats: &'a mut Stats,
}

pub(super) struct FrameSender {
    pub baselines: ClientBaselines,
    congestion: Congestion,
    large_states: LargeStates,
    /// Where the last frame stopped, if it did not hold the whole world.
    cursor: IdentityId,
    /// How many packets the last frame took, and whether its states took more than one.
    packets: usize,
    split: bool,
}

impl FrameSender {
    pub fn new(now: Tick) -> Self {
        Self {
            baselines: ClientBaselines::new(now),
            congestion: Congestion::new(),
            large_states: LargeStates::default(),
            cursor: IdentityId(0),
            packets: 0,
            split: true,
        }
    }

    pub fn has_sent(&self) -> bool {
        self.packets > 0
    }

    pub fn acknowledge(&mut self, acks: &Acks, now: Tick, settings: &Settings) {
        if let Some(sent) = self.baselines.acknowledge(acks, now) {
            self.congestion
                .acknowledged(settings, sent, now, self.packets);
        }
    }

    /// Takes the client's answer to a large state.
    pub fn acknowledge_large(&mut self, id: IdentityId, applied: bool) {
        if let Some(tick) = self.large_states.finish(id).filter(|_| applied) {
            self.baselines.confirm(tick, id..id.next());
        }
    }

    /// Says nothing about `left_out`, so the client keeps what it has of those. In deterministic
    /// mode only the channels and the timing are sent.
    pub fn send(
        &mut self,
        source: FrameSource<'_>,
        encoder: &mut SegmentEncoder,
        to: Recipient<'_>,
        slack: &mut Option<i64>,
        left_out: &RangeSet,
    ) {
        let settings = &source.context.rules.settings;
        // The first acknowledgement needs a round trip. Later ones follow each other closely.
        let longest_silence = match self.baselines.round_trip() {
            Some(_) => u64::from(settings.tick_rate / 2).max(PROBE_INTERVAL + 2),
            None => settings.max_prediction_ticks(),
        };
        let silent = self.baselines.silence(source.tick) > longest_silence;
        if silent && !source.tick.0.is_multiple_of(PROBE_INTERVAL) {
            return;
        }
        encoder.begin_client();
        let mut frame = FrameBuilder {
            budget: if silent {
                1
            } else {
                self.congestion.budget(settings)
            },
            source,
            to,
            slack,
            sender: self,
            encoder,
            segments: SegmentWriter::new(source.tick),
            packets: 0,
            in_packet: RangeSet::default(),
            done: left_out.clone(),
        };
        frame.open();
        while frame.packets < frame.budget / 2 && frame.to.channels.is_due(source.tick.as_f64()) {
            frame.close();
            frame.open();
        }
        if source.context.rules.is_deterministic() {
            // No state is owed, so an acknowledgement frees the older ticks as a whole frame's does.
            frame.in_packet.insert(EVERYTHING);
        } else if !silent {
            frame.write_states();
        }
        frame.close();
        self.packets = frame.packets;
    }
}

struct FrameBuilder<'a, 'r> {
    source: FrameSource<'a>,
    to: Recipient<'r>,
    /// For the first header, which takes it.
    slack: &'a mut Option<i64>,
    sender: &'a mut FrameSender,
    encoder: &'a mut SegmentEncoder,
    segments: SegmentWriter,
    budget: usize,
    /// Opened so far.
    packets: usize,
    in_packet: RangeSet,
    done: RangeSet,
}

impl FrameBuilder<'_, '_> {
    fn open(&mut self) {
        let (tick, baselines) = (self.source.tick, &self.sender.baselines);
        let header = FrameHeader {
            sequence: baselines.next_sequence(),
            tick,
            floor_age: tick.since(baselines.floor()),
            slack: self.slack.take(),
            events_mark: self.to.channels.control.mark(),
        };
        // Fragments get half of the packets at most, so that neither they nor states starve.
        let round_trip = baselines.round_trip().unwrap_or(12.0);
        let timing = (self.packets < self.budget / 2).then_some((tick.as_f64(), round_trip));
        header.write(self.to.channels, timing, &mut self.to.endpoint.out);
        self.packets += 1;
    }

    fn close(&mut self) {
        self.segments.finish(&mut self.to.endpoint.out);
        self.to.endpoint.send(self.to.connection, self.to.stats);
        let ids = std::mem::take(&mut self.in_packet);
        self.sender.baselines.record(self.source.tick, ids);
    }

    fn write_states(&mut self) {
        let first_packet = self.packets;
        self.sender.large_states.begin_tick();
        if self.sender.split {
            let (tables, player) = (self.source.at(self.source.tick), self.to.player);
            let owned = tables.iter().flat_map(|it| it.roster.owned_by(player));
            for id in owned.take(OWN_FIRST) {
                // They share one packet, so that the others always get theirs.
                let _ = self.write_range(id..id.next(), first_packet);
            }
        }
        let cursor = std::mem::replace(&mut self.sender.cursor, IdentityId(0));
        let rest = self.write_range(cursor..IdentityId::END, self.budget);
        if let Err(stop) = rest.and_then(|()| self.write_range(IdentityId(0)..cursor, self.budget))
        {
            self.sender.cursor = stop;
        }
        self.sender.split = self.packets > first_packet;
    }

    /// Writes what the frame still lacks of a range. Fails with the id that found no packet.
    fn write_range(&mut self, mut ids: IdRange, budget: usize) -> Result<(), IdentityId> {
        let filtered = self
            .sender
            .baselines
            .visible_rows(self.source.tick)
            .is_some();
        let common = self.source.clients >= SHARE_MIN_CLIENTS && filtered;
        while !ids.is_empty() {
            let (done, until) = self.done.probe(ids.start);
            if done {
                ids.start = until;
                continue;
            }
            let (baselines, valid_until) = self.sender.baselines.choose(ids.start, common);
            let wanted = ids.start..ids.end.min(until).min(valid_until);
            let (end, next_bits) = self.write_segment(&wanted, baselines);
            ids.start = end;
            if next_bits > LARGE_BITS {
                self.send_large(end);
            } else if end < wanted.end && self.packets < budget {
                self.close();
                self.open();
            } else if end < wanted.end {
                return Err(end);
            }
        }
        Ok(())
    }

    fn send_large(&mut self, id: IdentityId) {
        self.done.insert(id..id.next());
        let writer = BulkWriter {
            source: self.source,
            player: self.to.player,
            baselines: &self.sender.baselines,
            encoder: self.encoder,
            channels: self.to.channels,
        };
        self.sender.large_states.send(id, writer);
    }

    /// Writes as much as the packet holds. Gives the end reached, and the size of the entry there.
    fn write_segment(
        &mut self,
        ids: &IdRange,
        baselines: Option<BaselineTicks>,
    ) -> (IdentityId, usize) {
        const MIN_ROOM_BITS: usize = 32;
        let out = &mut self.to.endpoint.out;
        let room = PACKET_BITS.saturating_sub(out.len() + SegmentHeader::MAX_BITS + 2);
        if room < MIN_ROOM_BITS {
            return (ids.start, 0);
        }
        let client = (self.to.player, &self.sender.baselines);
        let reached = self
            .encoder
            .encode(self.source, client, ids, baselines, room);
        let ids = ids.start..reached.end;
        if !ids.is_empty() {
            self.in_packet.insert(ids.clone());
            self.done.insert(ids.clone());
            self.segments.push(
                &SegmentHeader { ids, baselines },
                &self.encoder.entries,
                out,
            );
        }
        (reached.end, reached.next_bits)
    }
}
