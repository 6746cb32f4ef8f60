//! A client that is in a game, and the order of its update.

use super::authority::Authority;
use super::connection::ServerConnection;
use super::event_matcher::EventMatcher;
use super::input_sampler::{InputSampler, MAX_LIVE_TICKS};
use super::input_sender::{InputSender, Upload};
use super::predictor::{Predictor, Reconciliation};
use super::recorded_tick::ClientRecording;
use super::status::{Readiness, take_status};
use super::time_sync::TimeSync;
use crate::codec::{BitReader, DecodeError};
use crate::connection::Ticket;
use crate::ids::{PlayerId, Tick};
use crate::local::LocalPeer;
use crate::protocol::{
    ClientMessage, ClipPart, MAX_EVENT_BYTES, MAX_STATE_BYTES, MatchStatus, PacketError,
    ServerMessage, Welcome,
};
use crate::stats::Stats;
use crate::view::Timelines;
use crate::world::{Context, Event, Rules, VerifiedStates, World};

/// A client with no new input still acknowledges this often, in ticks.
const KEEP_ALIVE_INTERVAL: f64 = 2.0;

pub(crate) struct Session {
    pub player: PlayerId,
    pub ticket: Ticket,
    clock: TimeSync,
    authority: Authority,
    predictor: Predictor,
    events: EventMatcher,
    sampler: InputSampler,
    sender: InputSender,
    /// Whether every id has been covered by some server frame.
    loaded: bool,
    readiness: Readiness,
    messages_taken: u64,
    recording: ClientRecording,
    /// The parts of a kill-cam so far.
    clip: Vec<u8>,
}

impl Session {
    pub(super) fn new(context: &Context, welcome: Welcome, clock: TimeSync, tick: Tick) -> Self {
        let rules = &*context.rules;
        Self {
            player: welcome.player,
            ticket: welcome.ticket,
            clock,
            authority: Authority::new(context, tick),
            predictor: Predictor::new(rules, tick),
            events: EventMatcher::new(u64::from(rules.settings.tick_rate).div_ceil(10)),
            sampler: InputSampler::new(welcome.player, tick),
            sender: InputSender::new(),
            loaded: false,
            readiness: Readiness::default(),
            messages_taken: 0,
            recording: ClientRecording::default(),
            clip: Vec::new(),
        }
    }

    /// How many of the game's messages the server has taken.
    pub fn messages_taken(&self) -> u64 {
        self.messages_taken
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded
    }

    pub fn verified(&self) -> &VerifiedStates {
        &self.authority.verified
    }

    /// In deterministic mode, the world as the server has confirmed it.
    pub fn confirmed_world(&self) -> Option<&World> {
        self.authority.confirmed_world()
    }

    /// In ticks.
    pub fn round_trip(&self) -> f64 {
        self.clock.round_trip()
    }

    /// The newest tick in any server frame.
    pub fn newest_frame(&self) -> Tick {
        self.authority.newest_frame()
    }

    pub fn timelines(&self, head: Tick) -> Timelines<'_> {
        self.predictor.timelines(head, &self.clock, self.verified())
    }

    pub fn fill_stats(&self, rules: &Rules, stats: &mut Stats) {
        stats.verified_ticks = self.verified().count;
        stats.round_trip = rules.settings.duration(self.round_trip());
        stats.input_delay = self.clock.input_delay().round() as u32;
        stats.last_misprediction = self.predictor.misprediction().describe(rules);
    }

    pub(super) fn advance_clock(&mut self, elapsed: f64, skipped: f64) {
        self.clock.advance(elapsed, skipped);
    }

    /// Reads a packet of a server frame after its kind.
    pub(super) fn read_frame(
        &mut self,
        local: &mut LocalPeer,
        server: &mut ServerConnection,
        reader: &mut BitReader<'_>,
    ) -> Result<(), PacketError> {
        let (peer, before) = ((local.world.rules(), self.player), self.verified().newest());
        let header = self
            .authority
            .read_frame(peer, &mut server.channels, reader)?;
        self.clock.frame_arrived(header.tick);
        if let Some(slack) = header.slack {
            self.clock.input_arrived(header.tick, slack);
        }
        self.note_verified(before);
        self.read_messages(local, server);
        if header
            .events_mark
            .is_none_or(|mark| server.channels.control.has_reached(mark))
        {
            self.events.complete_through(header.tick);
        }
        Ok(())
    }

    pub(super) fn read_messages(&mut self, local: &mut LocalPeer, server: &mut ServerConnection) {
        while let Some(message) = server.channels.control.receive(MAX_EVENT_BYTES) {
            let outcome = message.and_then(|bytes| self.read_control(local, bytes));
            local.stats.bad_packets += u64::from(outcome.is_err());
        }
        while let Some(message) = server.channels.bulk.receive(MAX_STATE_BYTES + 64) {
            match message.and_then(|bytes| self.read_bulk(local, &bytes)) {
                Ok(Some(answer)) => server.reply(&answer),
                Ok(None) => {}
                Err(_) => local.stats.bad_packets += 1,
            }
        }
    }

    /// Gives the answer for the server, if it needs one.
    fn read_bulk(
        &mut self,
        local: &mut LocalPeer,
        message: &[u8],
    ) -> Result<Option<ClientMessage>, DecodeError> {
        let Some(part) = ClipPart::read(message) else {
            return self
                .authority
                .read_bulk((local.world.rules(), self.player), message);
        };
        local.kill_cam = part.add_to(&mut self.clip)?.or(local.kill_cam.take());
        Ok(None)
    }

    fn read_control(&mut self, local: &mut LocalPeer, bytes: Vec<u8>) -> Result<(), DecodeError> {
        let Some(bytes) = self.authority.take_step(bytes) else {
            return Ok(());
        };
        match ServerMessage::read(&bytes, local.world.rules())? {
            ServerMessage::Snapshot(tick) => self.authority.expect_snapshot(tick),
            ServerMessage::Events {
                tick,
                dropped,
                events,
            } => {
                if dropped > 0 {
                    tracing::warn!("the server dropped {dropped} events for this client");
                }
                local.stats.events_dropped = local.stats.events_dropped.saturating_add(dropped);
                self.read_events(local, tick, events);
                Ok(())
            }
            ServerMessage::Message(_, value) => {
                local.presenter.streams().server_messages.push(value);
                Ok(())
            }
            ServerMessage::Taken(count) => {
                self.messages_taken = count;
                Ok(())
            }
            ServerMessage::Status(status) => {
                if let MatchStatus::Level(_, changes) = &status {
                    self.authority.expect_assets(changes);
                }
                if let Some(tick) = take_status(status, &mut local.world.context) {
                    self.predictor.distrust_from(tick);
                }
                Ok(())
            }
            ServerMessage::Welcome(_) | ServerMessage::Describe => Err(DecodeError::Invalid),
        }
    }

    fn read_events(&mut self, local: &mut LocalPeer, tick: Tick, events: Vec<Event>) {
        for event in events {
            if local.recording.is_open() {
                self.recording.add_event(&event);
            }
            let relayed = event.emitter.is_some_and(|id| {
                let last = self.verified().appearances(id).next_back();
                last.is_some_and(|it| local.world.context.shows_relayed(id, it.1.meta()))
            });
            self.events
                .verified(event, relayed, local.presenter.streams());
        }
        self.events
            .complete_through(tick.min(self.authority.newest_frame()));
    }

    /// Tells the clock if a tick newer than `before` has been verified.
    fn note_verified(&mut self, before: Option<Tick>) {
        if let Some(newest) = self.verified().newest().filter(|it| Some(*it) > before) {
            self.clock
                .ticks_verified(before.map_or(newest, |it| it + 1), newest);
        }
    }

    /// All that an update does once it has read its packets.
    pub(super) fn update(&mut self, local: &mut LocalPeer, server: &mut ServerConnection) {
        let before = self.verified().newest();
        if self.readiness.check_assets(&mut local.world) {
            self.predictor.distrust_from(Tick(0));
        }
        if let Some(request) = self.authority.run_steps(local) {
            server.reply(&request);
        }
        self.note_verified(before);
        self.predict(local);
        if let Some(report) = self
            .readiness
            .report(&local.world.context, &self.authority.verified)
        {
            server.reply(&report);
        }
        let new = self.sampler.take_new();
        if new.count > 0 || server.ticks_since_send() >= KEEP_ALIVE_INTERVAL {
            self.sender.send(Upload {
                world: &local.world,
                stats: &mut local.stats,
                server,
                acks: &mut self.authority.acks,
                player: self.player,
                round_trip: self.clock.round_trip(),
                slack: self.clock.slack,
                new,
            });
        }
    }

    /// Reconciles, then samples and simulates the ticks that are due.
    fn predict(&mut self, local: &mut LocalPeer) {
        let Some(newest) = self.verified().newest() else {
            return;
        };
        self.clock.steer(newest);
        let reach = local.world.rules().settings.max_prediction_ticks();
        self.clock.warn_if_beyond(reach);
        let predicted = Tick(self.clock.predicted() as u64);
        let target = predicted.clamp(newest + self.clock.least_lead(), newest + reach);
        let delay = Tick(self.clock.input_time() as u64).since(predicted);
        let (started, head) = (self.predictor.has_started(), local.world.head());
        // With an input delay, the server may get past the prediction but not past the inputs.
        let overtaken = started && newest > self.sampler.newest();
        // What the server leaves out can be had only by simulating up to its tick.
        let must_follow = newest.since(head) <= reach && local.world.rules().has_refresh_periods();
        while started && (must_follow || !overtaken) && local.world.head() < newest {
            self.predictor.tick(
                local,
                &mut self.events,
                &self.clock,
                &self.authority.verified,
            );
        }
        if overtaken && target < newest + reach {
            self.clock.overtaken();
        }
        let set_back = target < local.world.head();
        let client = Reconciliation {
            local,
            authority: &mut self.authority,
            events: &mut self.events,
            clock: &self.clock,
        };
        let restarted = self.predictor.reconcile(client, newest, target);
        if set_back {
            self.sampler.set_back(target + delay, &mut local.world);
        }

        self.sampler.begin(
            local.world.head(),
            target + delay,
            restarted || (overtaken && newest > head),
        );
        while local.world.head() < target {
            let last = self
                .sampler
                .last_for(local.world.context.tick, delay, &local.world);
            self.sampler
                .sample_up_to(last, &mut local.world, &mut self.clock);
            self.predictor.tick(
                local,
                &mut self.events,
                &self.clock,
                &self.authority.verified,
            );
        }
        self.sampler
            .sample_up_to(target + delay, &mut local.world, &mut self.clock);
        self.events
            .settle(self.clock.relayed(), local.presenter.streams());
        if local.recording.is_open() {
            let states = (&self.authority.verified, self.predictor.history());
            self.recording.catch_up(local, states, false);
        }
        self.forget(&mut local.world, newest);
    }

    pub(super) fn finish_recording(&mut self, local: &mut LocalPeer) {
        let mut recording = std::mem::take(&mut self.recording);
        if local.recording.is_open() {
            recording.catch_up(local, (self.verified(), self.predictor.history()), true);
        }
    }

    fn forget(&mut self, world: &mut World, newest: Tick) {
        let (head, settings) = (world.head(), &world.rules().settings);
        let complete = self.verified().complete_since();
        self.loaded |= complete.is_some();
        let oldest = complete
            .unwrap_or_default()
            .max(head - settings.max_prediction_ticks());
        let oldest = oldest.min(head - 1);
        self.authority
            .forget(Tick(self.clock.relayed() as u64), newest, settings);
        self.predictor.forget_before(oldest);
        world.context.forget_reads_before(oldest);
        world.forget_before(oldest.min(head - 2 * MAX_LIVE_TICKS));
    }

    /// Settles every event, since no more will be confirmed.
    pub(super) fn end(&mut self, local: &mut LocalPeer) {
        self.events.complete_through(Tick(u64::MAX));
        self.events.settle(f64::INFINITY, local.presenter.streams());
    }
}
