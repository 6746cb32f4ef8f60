//! Decides when one client gets a server frame, and what goes in it.

use std::sync::Arc;

use super::allowance::{Allowance, SendCredit};
use super::baselines::ClientBaselines;
use super::client_view::{ClientView, VisibleRows};
use super::congestion::Congestion;
use super::frame_builder::{
    FrameBuilder, FrameContents, FrameFull, FrameLimits, OpenPacket, Recipient,
};
use super::input_timing::InputTiming;
use super::large_states::LargeStates;
use super::priority::{Claimant, TurnQueue};
use super::refresh::{FramePlan, Refresher, Situation};
use super::segment_encoder::{FrameSource, SegmentEncoder};
use super::sent_packets::SentPackets;
use crate::codec::{EVERYTHING, RangeSet};
use crate::ids::{IdentityId, Tick};
use crate::protocol::Acks;
use crate::settings::Settings;
use crate::world::Viewpoint;

/// How many of a client's own identities go first.
const OWN_FIRST: usize = 16;
/// A client that has stopped acknowledging gets one empty packet in this many ticks.
const PROBE_INTERVAL: u64 = 4;
/// An event is sent often enough that no more than this share has to wait for a round trip.
const LATE_EVENTS: f64 = 0.002;

pub(super) struct FrameSender {
    pub baselines: ClientBaselines,
    pub packets: SentPackets,
    pub congestion: Congestion,
    pub credit: SendCredit,
    pub refresher: Refresher,
    /// What is near it goes first.
    pub viewpoint: Viewpoint,
    plan: FramePlan,
    turns: TurnQueue,
    large_states: LargeStates,
    /// What fragments have taken beyond their share.
    fragment_debt_bits: usize,
    /// Whether the last server frame left out states, whether it left out fragments, and whether its
    /// states took more than one packet.
    is_behind: bool,
    has_backlog: bool,
    is_split: bool,
}

impl FrameSender {
    pub fn new(now: Tick, settings: &Settings) -> Self {
        Self {
            baselines: ClientBaselines::new(now),
            packets: SentPackets::new(now),
            congestion: Congestion::new(now, settings),
            credit: SendCredit::new(now),
            refresher: Refresher::new(now),
            viewpoint: Viewpoint::default(),
            plan: FramePlan::everything(),
            turns: TurnQueue::default(),
            large_states: LargeStates::default(),
            fragment_debt_bits: 0,
            is_behind: false,
            has_backlog: false,
            is_split: true,
        }
    }

    pub fn acknowledge(&mut self, acks: &Acks, now: Tick) {
        self.congestion.heard(now);
        let confirm = |tick, ids: &RangeSet| self.baselines.confirm_packet(tick, ids);
        if let Some(sent) = self.packets.acknowledge(acks, now, confirm) {
            self.congestion.acknowledged(sent, now, &self.packets);
        }
        self.refresher.has_drifted |= acks.has_drifted;
    }

    /// Takes the client's answer to a large state.
    pub fn acknowledge_large(&mut self, id: IdentityId, applied: bool) {
        if let Some(tick) = self.large_states.finish(id).filter(|_| applied) {
            self.baselines.confirm(tick, id..id.next());
        }
    }

    /// Starts any tick, with what the client sees if it is one that is sent.
    pub fn begin(&mut self, now: Tick, settings: &Settings, rows: Option<Arc<VisibleRows>>) {
        let round_trip = self.packets.round_trip().unwrap_or(0.0);
        self.baselines
            .begin(now, settings.baseline_window(), round_trip, rows);
        self.packets.forget_before(self.baselines.floor());
    }

    /// What the budget and the link allow, if either sets a limit.
    pub fn bytes_per_tick(&self, settings: &Settings) -> Option<f64> {
        let budget = self.credit.budget(settings);
        let budget = budget.map(|it| f64::from(it) / f64::from(settings.tick_rate));
        budget
            .into_iter()
            .chain(self.congestion.rate())
            .reduce(f64::min)
    }

    fn allowance(&mut self, now: Tick, settings: &Settings) -> Option<Allowance> {
        let (link, is_behind) = (
            (&self.congestion, &self.packets),
            self.is_behind || self.has_backlog,
        );
        let allowance = self.credit.allowance(now, is_behind, link, settings);
        // The first acknowledgement needs a round trip. Later ones follow each other closely.
        let longest_silence = match self.packets.round_trip() {
            Some(_) => u64::from(settings.tick_rate / 2).max(PROBE_INTERVAL + 2),
            None => settings.max_prediction_ticks(),
        };
        if self.packets.silence(now) >= longest_silence + settings.sends().interval() {
            let is_due = self
                .credit
                .last_frame
                .is_none_or(|last| now.since(last) >= PROBE_INTERVAL);
            return allowance.filter(|_| is_due).map(|_| Allowance::Header);
        }
        let is_short = is_behind || matches!(allowance, None | Some(Allowance::Header));
        self.congestion.held_back |= is_short && self.credit.is_link_bound;
        allowance
    }

    fn limits(&mut self, allowance: Allowance, source: FrameSource<'_>) -> FrameLimits {
        let rules = &source.context.rules;
        let bits = match allowance {
            Allowance::Header => 0,
            Allowance::Bytes(bytes) => bytes.saturating_mul(8),
        };
        let packets = rules.settings.max_packets_per_tick;
        let (fragment_packets, share) = match rules.is_deterministic() {
            true => (packets, bits),
            // Half, so that neither fragments nor states starve.
            false => (packets / 2, bits.div_ceil(2)),
        };
        // A lost step holds up the whole world. So do copies that leave no room for the next step.
        let copies = match rules.is_deterministic() && !self.has_backlog {
            true => u8::MAX,
            false => (LATE_EVENTS.ln() / self.congestion.loss().min(0.9).ln()).ceil() as u8,
        };
        let repaid = self.fragment_debt_bits.min(share);
        self.fragment_debt_bits -= repaid;
        FrameLimits {
            packets,
            bits,
            fragment_packets,
            fragment_bits: share - repaid,
            copies,
        }
    }

    /// Sends a server frame, if one is allowed. It says nothing about `left_out`, so the client keeps
    /// what it has of those. In deterministic mode only the channels and the timing are sent.
    pub fn send(
        &mut self,
        source: FrameSource<'_>,
        encoder: &mut SegmentEncoder,
        to: Recipient<'_>,
        timing: &mut InputTiming,
        left_out: &RangeSet,
    ) {
        let (now, rules, player) = (source.tick, &*source.context.rules, to.player);
        let Some(allowance) = self.allowance(now, &rules.settings) else {
            return;
        };
        let limits = self.limits(allowance, source);
        let (baselines, fragment_bits) = (&self.baselines, limits.fragment_bits);
        let view = ClientView {
            tables: source.at(now),
            rows: baselines.visible_rows(now),
        };
        let causes = source.context.causes();
        let situation = causes.as_deref().map(|causes| Situation {
            rules,
            now,
            causes,
            view,
            baselines,
        });
        let has_states = allowance != Allowance::Header && !rules.is_deterministic();
        if let Some(situation) = situation.filter(|_| has_states) {
            self.refresher.plan(situation, &mut self.plan);
        }
        let mut frame = FrameBuilder {
            packet: OpenPacket::first(source, &to, timing.take_slack(now)),
            source,
            to,
            baselines,
            sent_packets: &mut self.packets,
            large_states: &mut self.large_states,
            encoder,
            urgent: &self.plan.urgent,
            limits,
            contents: FrameContents {
                done: left_out.clone(),
                ..FrameContents::default()
            },
        };
        frame.begin();
        if rules.is_deterministic() {
            // No state is owed, so an acknowledgement frees the older ticks as a whole frame's does.
            frame.cover(EVERYTHING);
        } else if has_states {
            let first_packet = frame.contents.packets;
            frame.large_states.begin_tick();
            if self.is_split || self.is_behind || frame.bits_left() == 0 {
                // The players' records need no place of their own, since they have the lowest ids.
                let tables = &view.tables[usize::from(!self.is_behind)..];
                let owned = tables.iter().flat_map(|it| it.roster.owned_by(player));
                frame.write_first(
                    owned
                        .filter(|id| self.plan.wanted.contains(*id))
                        .take(OWN_FIRST),
                );
            }
            let order = self
                .is_behind
                .then_some((&mut self.turns, view, self.viewpoint));
            self.is_behind = write_states(&mut frame, &self.plan, order).is_err();
            self.is_split = frame.contents.packets > first_packet;
        }
        self.has_backlog = frame.to.channels.is_due(now.as_f64());
        let contents = frame.finish();
        // The debt is to the states. The credit has a debt of its own.
        if !rules.is_deterministic() {
            self.fragment_debt_bits += contents.fragment_bits.saturating_sub(fragment_bits);
        }
        self.credit
            .spend(now, contents.bytes, contents.packets, &rules.settings);
        self.turns.note_sent(&contents.done, now);
        if self.is_behind {
            self.turns
                .note_costs(view, &contents.sent, encoder.client_bits());
        }
        if situation
            .is_some_and(|it| has_states && self.refresher.sent(it, &self.plan, &contents.sent))
        {
            self.baselines.expect_to_settle(contents.packets);
        }
    }
}

/// In order of id or, given turns, by priority.
fn write_states(
    frame: &mut FrameBuilder<'_, '_>,
    plan: &FramePlan,
    order: Option<(&mut TurnQueue, ClientView<'_>, Viewpoint)>,
) -> Result<(), FrameFull> {
    if frame.limits.bits == 0 {
        return Err(FrameFull);
    }
    frame.allow_one_overdraft();
    let write = |frame: &mut FrameBuilder<'_, '_>, ids: &RangeSet| {
        ids.ranges()
            .iter()
            .try_for_each(|ids| frame.write(ids.clone()))
    };
    let Some((turns, view, viewpoint)) = order else {
        return write(frame, &plan.wanted);
    };
    let source = frame.source;
    turns.fill(&Claimant {
        rules: &source.context.rules,
        priorities: source.priorities,
        player: frame.to.player,
        viewpoint,
        view,
        plan,
        acknowledged: &frame.baselines.newest,
        answered: frame.sent_packets.answered,
        now: source.tick,
    });
    while let Some(ids) = turns.take(frame.room_bits()) {
        write(frame, &ids)?;
    }
    Ok(())
}
