//! Tells each player what they may know of the tick that has just ended.

use std::sync::Arc;

use super::client_view::{ClientView, VisibleRows};
use super::outside_causes::note_outside_causes;
use super::peers::Peers;
use super::priority::Priorities;
use super::refresh::Situation;
use super::segment_encoder::{FrameSource, SegmentEncoder};
use super::session::ClientSession;
use super::visibility::Visibility;
use crate::deterministic::StepRecorder;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::local::LocalPeer;
use crate::world::{History, RowRef, Rules, World, report_unsendable};

pub(super) struct Replicator {
    /// The ticks that may yet be some client's baseline, and the two that a host draws between.
    pub history: History,
    pub visibility: Visibility,
    pub priorities: Priorities,
    encoder: SegmentEncoder,
    /// In deterministic mode.
    recorder: Option<StepRecorder>,
    /// What a host's player saw at the last tick.
    host_rows: Option<Arc<VisibleRows>>,
}

impl Replicator {
    pub fn new(rules: &Rules) -> Self {
        Self {
            history: History::default(),
            visibility: Visibility::default(),
            priorities: Priorities::new(),
            encoder: SegmentEncoder::new(rules.identities.len()),
            recorder: rules.is_deterministic().then(StepRecorder::default),
            host_rows: None,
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

    pub fn send(&mut self, local: &mut LocalPeer, peers: &mut Peers, has_host: bool) {
        let LocalPeer { world, stats, .. } = local;
        drop_unsendable_events(world);
        let unsendable = report_unsendable(&world.context, &world.tables);
        let (tick, settings) = (world.head(), &world.rules().settings);
        let is_sent = settings.sends().includes(tick);
        let needs_sight = is_sent || !world.output.events.is_empty();
        if is_sent {
            self.encoder.begin_tick();
        }
        if needs_sight || has_host {
            self.visibility.begin_tick(world);
        }
        self.priorities
            .retain(|id, _| RowRef::find(&world.tables, *id).is_some());
        let source = FrameSource {
            context: &world.context,
            history: &self.history,
            tick,
            clients: peers.sessions().count(),
            priorities: &self.priorities,
        };
        peers.send(tick, stats, |session, to| {
            let (player, previous) = (session.player, session.view(&self.history));
            let rows = needs_sight
                .then(|| self.visibility.visible_rows(world, player, previous))
                .flatten();
            let events = world.output.events.iter();
            let events =
                events.filter(|it| self.visibility.receives_event(it, player, &world.tables));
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
            if !is_sent {
                return session.frames.begin(tick, settings, None);
            }
            note_sight(session, source, rows.clone());
            session.frames.begin(tick, settings, rows);
            let timing = &mut session.timing;
            session
                .frames
                .send(source, &mut self.encoder, to, timing, &unsendable);
        });
    }

    /// A host has the whole world, but draws and hears only what a client in its place would.
    pub fn hide_from_host(&mut self, host: PlayerId, local: &mut LocalPeer) {
        let (world, old) = (&mut local.world, self.host_rows.take());
        let before = self.history.before(world.head());
        let previous = before.map(|tables| ClientView::new(tables, &old));
        self.host_rows = self.visibility.visible_rows(world, host, previous);
        let events = &mut world.output.events;
        events.retain(|it| self.visibility.receives_event(it, host, &world.tables));
        let hidden: Vec<_> = ClientView::new(&world.tables, &self.host_rows)
            .hidden()
            .collect();
        local
            .presenter
            .hide_from_host(&hidden, world, before.unwrap_or_default());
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
