//! Tells each player what they may know of the tick that has just ended.

use std::sync::Arc;

use super::client_view::{ClientView, VisibleRows};
use super::peers::Peers;
use super::segment_encoder::{FrameSource, SegmentEncoder};
use super::visibility::Visibility;
use crate::deterministic::StepRecorder;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::local::LocalPeer;
use crate::world::{History, Rules, World, report_unsendable};

pub(super) struct Replicator {
    /// The ticks that may yet be some client's baseline, and the two that a host draws between.
    pub history: History,
    pub visibility: Visibility,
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
            encoder: SegmentEncoder::new(rules.identities.len()),
            recorder: rules.is_deterministic().then(StepRecorder::default),
            host_rows: None,
        }
    }

    pub fn bits_by_kind(&self) -> &[u64] {
        &self.encoder.bits_by_kind
    }

    /// Runs the rest of a tick whose inputs have been taken, and records it where clients repeat it.
    pub fn run_tick(&mut self, world: &mut World) {
        let Some(recorder) = &mut self.recorder else {
            return world.run_tick();
        };
        recorder.begin_step(world, self.history.get(world.head()));
        world.run_tick();
        recorder.finish_step(world);
    }

    pub fn send(&mut self, local: &mut LocalPeer, peers: &mut Peers) {
        let LocalPeer { world, stats, .. } = local;
        drop_unsendable_events(world);
        let unsendable = report_unsendable(&world.context, &world.tables);
        self.encoder.begin_tick();
        self.visibility.begin_tick(world);
        let tick = world.head();
        let source = FrameSource {
            context: &world.context,
            history: &self.history,
            tick,
            clients: peers.sessions().count(),
        };
        let window = world.rules().settings.baseline_window();
        peers.send(tick, stats, |session, to| {
            let (player, old) = (session.player, session.visible.take());
            // A player who has just joined saw nothing a tick ago.
            let before = self
                .history
                .before(tick)
                .filter(|_| session.frames.has_sent());
            let previous = before.map(|tables| ClientView::new(tables, &old));
            session.visible = self.visibility.visible_rows(world, player, previous);
            session
                .frames
                .baselines
                .begin(tick, window, session.visible.clone());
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
            let slack = &mut session.timing.slack;
            session
                .frames
                .send(source, &mut self.encoder, to, slack, &unsendable);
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
