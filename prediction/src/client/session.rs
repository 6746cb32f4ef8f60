//! A client that is in a game: it takes frames, predicts, and keeps just the history it needs.

use super::clock::Clock;
use super::ledger::Ledger;
use super::misprediction::Misprediction;
use crate::codec::{BitReader, DecodeError};
use crate::deterministic::Follower;
use crate::game::Rules;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{
    AckWindow, Channels, FIRST_SEQUENCE, FrameHeader, Parcel, Refusal, Up, Verified, expand,
};
use crate::view::{Cause, Timelines};
use crate::world::{Entry, Event, History, Table};
use crate::{IdentityId, PlayerId};

/// More ticks than this in one update are too late for the server, and get no input.
pub(super) const MAX_LIVE_TICKS: u64 = 16;
/// How long after the server's floor has passed it a tick is kept, for packets that were overtaken.
const REORDER_TICKS: u64 = 8;

pub(crate) struct Session {
    pub player: PlayerId,
    pub verified: Verified,
    pub history: History,
    /// In deterministic mode.
    pub follower: Option<Follower>,
    pub(super) clock: Clock,
    pub(super) acks: AckWindow,
    pub(super) ledger: Ledger,
    pub(super) misprediction: Misprediction,
    pub(super) spare: Vec<Table>,
    /// The identities that the current replay did not restore. Sorted.
    pub(super) kept: Vec<IdentityId>,
    /// The newest verified tick as of the last reconciliation.
    pub(super) checked: Tick,
    /// Set when the prediction has just started from a frame, and must catch up.
    pub(super) behind: bool,
    /// The first of the unbroken run of ticks that have had a local input.
    pub(super) inputs_since: Tick,
    /// The newest tick in any header.
    heard: Tick,
    floor: Tick,
    /// Whether the round trip is longer than the prediction may reach.
    too_far: bool,
    /// Whether every id has been covered by some frame.
    pub loaded: bool,
}

impl Session {
    pub(super) fn new(rules: &Rules, player: PlayerId, clock: Clock, tick: Tick) -> Self {
        let window = u64::from(rules.settings.tick_rate).div_ceil(10);
        Self {
            player,
            verified: Verified::default(),
            history: History::default(),
            follower: rules.is_deterministic().then(|| Follower::new(rules)),
            clock,
            acks: AckWindow::default(),
            ledger: Ledger::new(window),
            misprediction: Misprediction::default(),
            spare: rules.empty_tables(),
            kept: Vec::new(),
            checked: tick,
            behind: true,
            inputs_since: tick,
            heard: tick,
            floor: Tick(0),
            too_far: false,
            loaded: false,
        }
    }

    /// In ticks.
    pub fn round_trip(&self) -> f64 {
        self.clock.round_trip
    }

    pub fn timelines(&self, head: Tick) -> Timelines<'_> {
        Timelines {
            history: &self.history,
            head,
            fraction: (self.clock.predicted() - head.as_f64()).clamp(0.0, 1.0),
            relayed: Some((&self.verified, self.clock.relayed())),
        }
    }

    /// Reads a frame packet after its kind. Gives its tick and its mark in the control channel.
    pub(super) fn read_frame(
        &mut self,
        rules: &Rules,
        channels: &mut Channels,
        reader: &mut BitReader<'_>,
    ) -> Result<(Tick, Option<u64>), Refusal> {
        let header = FrameHeader::read(reader)?;
        let sequence = expand(
            header.sequence,
            self.acks.newest().unwrap_or(FIRST_SEQUENCE),
        );
        let tick = Tick(expand(header.tick.0, self.heard.0));
        let parcel = Parcel::read(reader)?;
        if !self.acks.is_new(sequence) || tick < self.floor {
            return Err(Refusal::Stale);
        }
        let newest = self.verified.newest();
        self.verified.apply((rules, self.player), tick, reader)?;

        self.acks.record(sequence);
        channels.accept(parcel);
        self.heard = self.heard.max(tick);
        self.floor = self.floor.max(tick - header.floor_age);
        if let Some(slack) = header.slack {
            self.clock.input_arrived(tick, slack);
        }
        self.note_progress(newest);
        Ok((tick, header.events_mark))
    }

    fn note_progress(&mut self, before: Option<Tick>) {
        if let Some(newest) = self.verified.newest().filter(|it| Some(*it) > before) {
            self.clock.frame_arrived(before.map_or(newest, |it| it + 1));
        }
    }

    /// In deterministic mode, advances the confirmed world. Gives what to ask of the server.
    pub(super) fn follow(&mut self, core: &mut Core) -> Option<Up> {
        let (follower, before) = (self.follower.as_mut()?, self.verified.newest());
        follower.advance(core, &mut self.verified);
        let request = std::mem::take(&mut follower.wants_repair).then_some(Up::Repair);
        self.note_progress(before);
        request
    }

    /// Applies a large state, and gives the answer for the server.
    pub(super) fn read_large(&mut self, rules: &Rules, bytes: &[u8]) -> Result<Up, DecodeError> {
        let reader = &mut BitReader::new(bytes);
        let (tick, id) = (Tick(reader.bits(64)?), IdentityId(reader.bits(64)?));
        if tick > self.heard {
            return Err(DecodeError::Invalid);
        }
        let applied = self.verified.apply((rules, self.player), tick, reader);
        Ok(Up::Applied(id, applied.is_ok()))
    }

    pub(super) fn read_events(&mut self, core: &mut Core, tick: Tick, events: Vec<Event>) {
        for event in events {
            let relayed = event.emitter.is_some_and(|id| {
                let last = self.verified.appearances(id).next_back();
                last.is_some_and(|it| core.world.context.shows_relayed(id, it.1.meta()))
            });
            self.ledger
                .verified(event, relayed, &mut core.presenter.streams);
        }
        self.ledger.complete_through(tick.min(self.heard));
    }

    pub(super) fn record_events(&mut self, core: &mut Core) {
        for event in core.world.events.drain(..) {
            let context = &core.world.context;
            // Only deterministic mode runs the hooks of a relayed identity. One that is gone was
            // still there a tick ago.
            let relayed = |id| {
                let entry = Entry::find(&core.world.tables, id);
                let entry = entry.or_else(|| Entry::find(self.history.get(event.tick - 1)?, id));
                entry.is_some_and(|it| context.shows_relayed(id, it.meta()))
            };
            if event.is_for(self.player) && !event.emitter.is_some_and(relayed) {
                self.ledger.predicted(event, &mut core.presenter.streams);
            }
        }
    }

    /// Reconciles, then simulates the ticks that are due. Says how many of them took a local input.
    pub(super) fn predict(&mut self, core: &mut Core, elapsed: f64) -> u64 {
        let Some(newest) = self.verified.newest() else {
            return 0;
        };
        self.clock.steer(elapsed, newest);
        let reach = core.world.rules().settings.max_prediction_ticks();
        let too_far = self.clock.round_trip > reach as f64;
        if !std::mem::replace(&mut self.too_far, too_far) && too_far {
            tracing::warn!("the round trip exceeds `max_prediction`, so no input comes in time");
        }
        let target = Tick(self.clock.predicted() as u64).clamp(newest, newest + reach);
        if newest > core.world.head() && !self.history.is_empty() && target < newest + reach {
            self.clock.overtaken();
        }
        self.reconcile(core, newest, target);

        let due = target.since(core.world.head());
        let behind = std::mem::take(&mut self.behind) || due > MAX_LIVE_TICKS;
        let live = if behind { due.min(1) } else { due };
        if behind {
            self.inputs_since = target + 1 - live;
        }
        for remaining in (0..due).rev() {
            self.tick(core, remaining < live);
        }
        self.ledger
            .settle(self.clock.relayed(), &mut core.presenter.streams);
        self.forget(core, newest);
        live
    }

    fn tick(&mut self, core: &mut Core, with_input: bool) {
        let tick = core.world.context.tick;
        if with_input {
            self.clock.began(tick);
            core.world.sample_inputs(self.player);
        }
        core.world.simulate();
        self.history
            .save(tick, &core.world.tables, core.world.rules());
        self.record_events(core);
        core.stats.ticks += 1;
        let before = self.history.get(tick - 1);
        core.presenter
            .observe(&mut core.world, before, Cause::Simulation);
    }

    fn forget(&mut self, core: &mut Core, newest: Tick) {
        let (head, settings) = (core.world.head(), &core.world.rules().settings);
        let window = settings.baseline_window();
        let complete = self.verified.complete_since();
        self.loaded |= complete.is_some();
        let oldest = complete
            .unwrap_or_default()
            .max(head - settings.max_prediction_ticks());
        let oldest = oldest.min(head - 1);

        let shown = Tick(self.clock.relayed() as u64);
        let needed = if self.follower.is_some() {
            shown
        } else {
            self.floor.min(shown)
        };
        let floor = needed.max(newest - window) - REORDER_TICKS;
        self.verified.forget(floor);
        self.history.forget_before(oldest);
        core.world.context.forget_reads_before(oldest);
        core.world
            .forget_inputs_before(oldest.min(head - 2 * MAX_LIVE_TICKS));
    }
}
