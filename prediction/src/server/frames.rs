//! Packs one client's frame into packets that each decode alone.

use super::peer::Session;
use super::segments::{CROWD, Cutter, Source};
use super::transfers::LARGE_BITS;
use crate::game::Rules;
use crate::protocol::{
    BaselineTicks, Channels, FrameHeader, IdRange, PACKET_BITS, RangeSet, SegmentHeader, Wire,
};
use crate::transport::ConnectionId;
use crate::{IdentityId, Stats};

/// How many of a client's own identities go first.
const OWN_FIRST: usize = 16;
/// A client that has stopped acknowledging gets one empty packet in this many ticks.
const PROBE_INTERVAL: u64 = 4;

pub(super) struct Recipient<'a> {
    pub connection: ConnectionId,
    pub session: &'a mut Session,
    pub channels: &'a mut Channels,
    pub wire: &'a mut Wire,
    pub stats: &'a mut Stats,
}

pub(super) struct FrameWriter(Cutter);

impl FrameWriter {
    pub fn new(rules: &Rules) -> Self {
        let mut cutter = Cutter::default();
        cutter.bits_by_kind = vec![0; rules.identities.len()];
        Self(cutter)
    }

    pub fn bits_by_kind(&self) -> &[u64] {
        &self.0.bits_by_kind
    }

    pub fn begin_tick(&mut self) {
        self.0.begin_tick();
    }

    /// Says nothing about `left_out`, so the client keeps what it has of those. In deterministic
    /// mode only the channels and the timing are sent.
    pub fn send(&mut self, source: Source<'_>, to: Recipient<'_>, left_out: &RangeSet) {
        let settings = &source.context.rules.settings;
        let baselines = &to.session.baselines;
        // The first acknowledgement needs a round trip. Later ones follow each other closely.
        let patience = match baselines.round_trip() {
            Some(_) => u64::from(settings.tick_rate / 2).max(PROBE_INTERVAL + 2),
            None => settings.max_prediction_ticks(),
        };
        let silent = baselines.silence(source.tick) > patience;
        if silent && !source.tick.0.is_multiple_of(PROBE_INTERVAL) {
            return;
        }
        self.0.begin_client();
        let mut frame = Frame {
            source,
            cutter: &mut self.0,
            budget: if silent {
                1
            } else {
                to.session.pacing.budget(settings)
            },
            packets: 0,
            in_packet: RangeSet::default(),
            done: left_out.clone(),
            previous_end: IdentityId(0),
            to,
        };
        frame.open();
        while frame.packets < frame.budget / 2 && frame.to.channels.is_due(source.tick.as_f64()) {
            frame.close();
            frame.open();
        }
        if !silent && !source.context.rules.is_deterministic() {
            frame.write_states();
        }
        frame.close();
        frame.to.session.packets = frame.packets;
    }
}

struct Frame<'a> {
    source: Source<'a>,
    to: Recipient<'a>,
    cutter: &'a mut Cutter,
    budget: usize,
    /// Opened so far.
    packets: usize,
    in_packet: RangeSet,
    done: RangeSet,
    previous_end: IdentityId,
}

impl Frame<'_> {
    fn open(&mut self) {
        let (tick, session) = (self.source.tick, &mut *self.to.session);
        let header = FrameHeader {
            sequence: session.baselines.next_sequence(),
            tick,
            floor_age: tick.since(session.baselines.floor()),
            slack: session.slack.take(),
            events_mark: self.to.channels.control.mark(),
        };
        header.write(&mut self.to.wire.out);
        // Pieces get half of the packets at most, so that neither they nor states starve.
        let round_trip = session.baselines.round_trip().unwrap_or(12.0);
        let timing = (self.packets < self.budget / 2).then_some((tick.as_f64(), round_trip));
        self.to.channels.write(timing, &mut self.to.wire.out);
        self.packets += 1;
        self.previous_end = IdentityId(0);
    }

    fn close(&mut self) {
        self.to.wire.out.bit(false);
        self.to.wire.send(self.to.connection, self.to.stats);
        let ids = std::mem::take(&mut self.in_packet);
        self.to.session.baselines.record(self.source.tick, ids);
    }

    fn write_states(&mut self) {
        let first_packet = self.packets;
        self.to.session.transfers.begin_frame();
        if self.to.session.split {
            let (tables, player) = (self.source.at(self.source.tick), self.to.session.player);
            let owned = tables.iter().flat_map(|it| it.roster.owned_by(player));
            for id in owned.take(OWN_FIRST) {
                // They share one packet, so that the others always get theirs.
                let _ = self.write_range(id..id.next(), first_packet);
            }
        }
        let cursor = std::mem::replace(&mut self.to.session.cursor, IdentityId(0));
        let rest = self.write_range(cursor..IdentityId::END, self.budget);
        if let Err(stop) = rest.and_then(|()| self.write_range(IdentityId(0)..cursor, self.budget))
        {
            self.to.session.cursor = stop;
        }
        self.to.session.split = self.packets > first_packet;
    }

    /// Writes what the frame still lacks of a range. Fails with the id that found no packet.
    fn write_range(&mut self, mut ids: IdRange, budget: usize) -> Result<(), IdentityId> {
        while !ids.is_empty() {
            let (done, until) = self.done.probe(ids.start);
            if done {
                ids.start = until;
                continue;
            }
            let common = self.source.clients >= CROWD && self.to.session.sight.is_some();
            let (baselines, valid_until) = self.to.session.baselines.choose(ids.start, common);
            let wanted = ids.start..ids.end.min(until).min(valid_until);
            let (end, next_bits) = self.write_segment(&wanted, baselines);
            ids.start = end;
            if next_bits > LARGE_BITS {
                self.done.insert(end..end.next());
                self.to.transfer(end, self.source, self.cutter);
            } else if end < wanted.end && self.packets < budget {
                self.close();
                self.open();
            } else if end < wanted.end {
                return Err(end);
            }
        }
        Ok(())
    }

    /// Writes as much as the packet holds. Gives the end reached, and the size of the entry there.
    fn write_segment(
        &mut self,
        ids: &IdRange,
        baselines: Option<BaselineTicks>,
    ) -> (IdentityId, usize) {
        const LEAST_ROOM: usize = 32;
        let out = &mut self.to.wire.out;
        let room = PACKET_BITS.saturating_sub(out.len() + SegmentHeader::MAX_BITS + 2);
        if room < LEAST_ROOM {
            return (ids.start, 0);
        }
        let cut = self
            .cutter
            .cut(self.source, self.to.session, ids, baselines, room);
        let ids = ids.start..cut.end;
        if !ids.is_empty() {
            self.in_packet.insert(ids.clone());
            self.done.insert(ids.clone());
            out.bit(true);
            SegmentHeader { ids, baselines }.write(self.source.tick, self.previous_end, out);
            out.append(&self.cutter.entries, 0..self.cutter.entries.len());
            self.previous_end = cut.end;
        }
        (cut.end, cut.next_bits)
    }
}
