//! Tells each player what they may know of the tick that has just ended.

use std::sync::Arc;

use super::client_view::{ClientView, VisibleRows};
use super::outside_causes::note_outside_causes;
use super::peers::Peers;
use super::priority::Priorities;
use super::redacted::RedactedHistory;
use super::refresh::Situation;
use super::segment_encoder::{FrameSource, SegmentEncoder};
use super::session::ClientSession;
use super::sightings::Sighting;
use super::status_sender::StatusSender;
use super::visibility::Visibility;
use crate::deterministic::StepRecorder;
use crate::error::Error;
use crate::ids::Tick;
use crate::local::LocalPeer;
use crate::world::{History, RowRef, Rules, World, report_unsendable};

pub(super) struct Replicator {
    /// The ticks that may yet be some client's baseline, and the two that a host draws between.
    pub history: History,
    redacted: RedactedHistory,
    pub status: StatusSender,
    pub visibility: Visibility,
    pub priorities: Priorities,
    encoder: SegmentEncoder,
    /// In deterministic mode.
    recorder: Option<StepRecorder>,
}

impl Replicator {
    pub fn new(rules: &Rules) -> Self {
        Self {
            history: History::default(),
            redacted: RedactedHistory::default(),
            status: StatusSender::default(),
            visibility: Visibility::default(),
            priorities: Priorities::new(),
            encoder: SegmentEncoder::new(rules.identities.len()),
            recorder: rules.is_deterministic().then(StepRecorder::default),
        }
    }

    pub fn bits_by_kind(&self) -> &[u64] {
        &self.encoder.bits_by_kind
    }

    /// Runs the rest of a tick whose inputs have been taken, and records it where clients repeat it.
    pub fn run_tick(&mut self, world: &mut World, peers: &Peers) {
        let Some(recorder) = &mut self.recorder else {
            let clients = peers.sessions().map(|it| &it.frames.baselines);
            let before = self.history.get(world.head()).unwrap_or_default();
            note_outside_causes(world, before, clients);
            world.run_tick();
            if let Some(mut causes) = world.context.causes() {
                causes.end_tick();
            }
            return;
        };
        recorder.begin_step(world, self.history.get(world.head()));
        world.run_tick();
        recorder.finish_step(world);
    }

    /// Adds what each client is sent to `sightings`, if there are any.
    pub fn send(
        &mut self,
        local: &mut LocalPeer,
        peers: &mut Peers,
        has_host: bool,
        mut sightings: Option<&mut Vec<Sighting>>,
    ) {
        let LocalPeer { world, stats, .. } = local;
        drop_unsendable_events(world);
        self.status.begin_tick(&mut world.context);
        let unsendable = report_unsendable(&world.context, &world.tables);
        let (tick, settings) = (world.head(), &world.rules().settings);
        let is_sent = settings.sends().includes(tick);
        let needs_sight = is_sent || !world.output.events.is_empty() || sightings.is_some();
        if is_sent {
            self.encoder.begin_tick();
            self.redacted.save(tick, &world.tables, world.rules());
        }
        if needs_sight || has_host {
            self.visibility.begin_tick(world);
        }
        self.priorities
            .retain(|id, _| RowRef::find(&world.tables, *id).is_some());
        let source = FrameSource {
            context: &world.context,
            history: &self.history,
            redacted: &self.redacted,
            tick,
            clients: peers.sessions().count(),
            priorities: &self.priorities,
        };
        peers.send(tick, stats, |session, to| {
            let (player, previous) = (session.player, session.view(&self.history));
            let rows = needs_sight
                .then(|| self.visibility.visible_rows(world, player, previous))
                .flatten();
            if let Some(sightings) = &mut sightings {
                sightings.push(Sighting::of(player, &rows, &self.visibility, world));
            }
            let events = world.output.events.iter();
            let events = events.filter(|it| self.visibility.is_sent(it, player, world));
            self.status.send(player, &world.context, to.channels);
            session.inbox.report(to.channels);
            session.events.send(
                (player, tick),
                events.cloned().collect(),
                to.channels,
                to.stats,
            );
            if let Some(recorder) = &mut self.recorder {
                session
                    .steps
                    .send(recorder, world, unsendable.is_empty(), to.channels);
            }
            if !session.steps.needs_bulk() {
                let rate = session.frames.bytes_per_tick(settings);
                session.kill_cam.send(rate, to.channels);
            }
            if !is_sent {
                return session.frames.begin(tick, settings, None);
            }
            note_sight(session, source, rows.clone());
            session.frames.begin(tick, settings, rows);
            session.frames.viewpoint = self.visibility.viewpoint_of(player);
            let timing = &mut session.timing;
            session
                .frames
                .send(source, &mut self.encoder, to, timing, &unsendable);
        });
    }

    pub fn forget_before(&mut self, tick: Tick, for_kill_cams: Tick) {
        self.history.forget_before(tick.min(for_kill_cams));
        self.redacted.forget_before(tick);
    }
}

/// Takes what a player sees at a tick that is due to be sent.
fn note_sight(
    session: &mut ClientSession,
    source: FrameSource<'_>,
    rows: Option<Arc<VisibleRows>>,
) {
    let (rules, now) = (&*source.context.rules, source.tick);
    let before = session.sight.replace((now, rows.clone()));
    let Some(mut causes) = source.context.causes() else {
        return;
    };
    let view = ClientView::new(source.at(now), &rows);
    let hidden = rules
        .kinds()
        .filter(|kind| view.table(*kind).visible.is_some());
    hidden.for_each(|kind| causes.note_hidden(kind));
    if let Some((tick, rows)) = &before
        && let Some(tables) = source.history.get(*tick)
    {
        let (causes, baselines) = (&*causes, &session.frames.baselines);
        let situation = Situation {
            rules,
            now,
            causes,
            view,
            baselines,
        };
        session
            .frames
            .refresher
            .note_sight(situation, ClientView::new(tables, rows));
    }
}

fn drop_unsendable_events(world: &mut World) {
    world.output.events.retain(|event| {
        let checked = event.value.check_limits();
        let report = |problem| {
            world
                .context
                .fail(Error::limit(event.value.name(), problem))
        };
        checked.map_err(report).is_ok()
    });
}
