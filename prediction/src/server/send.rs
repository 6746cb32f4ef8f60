//! What the server sends each connection at the end of a tick.

use super::Server;
use super::frames::Recipient;
use super::peer::{Peer, Session, Stage};
use super::segments::Source;
use super::visibility::{Seen, Visibility};
use crate::Error;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{Channels, Down, MAX_EVENT_BYTES, write_goodbye, write_greeting};
use crate::world::Event;

/// For how many ticks a goodbye is repeated before the connection is closed.
const GOODBYES: u32 = 15;

impl Server {
    pub(super) fn send(&mut self, core: &mut Core) {
        let tick = core.world.head();
        let context = &core.world.context;
        core.world.events.retain(|event| {
            let checked = event.value.check_limits();
            let report = |problem| context.fail(Error::limit(event.value.name(), problem));
            checked.map_err(report).is_ok()
        });
        let unsendable = core.world.report_unsendable();
        self.frames.begin_tick();
        self.visibility
            .begin_tick(core.world.rules(), &core.world.tables);

        let clients = self.peers.values().filter_map(Peer::player).count();
        self.peers.retain(|&connection, peer| {
            if let Some((attempt, arrival)) = peer.greeting.take() {
                write_greeting(attempt, &mut self.wire.out);
                self.wire.out.bits(arrival.0, 64);
                // A client that greets has not been welcomed yet, and reads nothing else.
                peer.channels.control.repeat();
                peer.channels
                    .write(Some((tick.as_f64(), 0.0)), &mut self.wire.out);
                self.wire.send(connection, &mut core.stats);
            }
            match &mut peer.stage {
                Stage::Playing(session) => {
                    let (rules, old) = (core.world.rules(), session.sight.take());
                    // A player who has just joined saw nothing a tick ago.
                    let before = self.history.before(tick).filter(|_| session.packets > 0);
                    let previous = before.map(|tables| Seen {
                        tables,
                        sight: old.as_deref(),
                    });
                    session.sight =
                        self.visibility
                            .sight(rules, &core.world.tables, session.player, previous);
                    let window = rules.settings.baseline_window();
                    session.baselines.begin(tick, window, session.sight.clone());
                    queue_events(
                        core,
                        session,
                        &mut peer.channels,
                        &self.visibility,
                        previous,
                    );
                    if let Some(leader) = &mut self.leader {
                        let sound = unsendable.is_empty();
                        leader.feed(&core.world, sound, &mut session.feed, &mut peer.channels);
                    }
                    let source = Source {
                        context: &core.world.context,
                        history: &self.history,
                        tick,
                        clients,
                    };
                    let recipient = Recipient {
                        connection,
                        session,
                        channels: &mut peer.channels,
                        wire: &mut self.wire,
                        stats: &mut core.stats,
                    };
                    self.frames.send(source, recipient, &unsendable);
                }
                Stage::Closing { reason, goodbyes } => {
                    write_goodbye(reason, &mut self.wire.out);
                    self.wire.send(connection, &mut core.stats);
                    *goodbyes += 1;
                    if *goodbyes == GOODBYES {
                        self.wire.transport.disconnect(connection);
                        return false;
                    }
                }
                Stage::Greeting | Stage::Describing | Stage::Asking(_) => {}
            }
            true
        });
        self.conceal_from_host(core);
        self.visibility.tidy(&core.world.tables, &mut self.players);
    }

    /// A host has the whole world, but draws and hears only what a client in its place would.
    fn conceal_from_host(&mut self, core: &mut Core) {
        let Some(host) = self.host else { return };
        let (world, old) = (&mut core.world, self.host_sight.take());
        let before = self.history.before(world.head());
        let previous = before.map(|tables| Seen {
            tables,
            sight: old.as_deref(),
        });
        self.host_sight = self
            .visibility
            .sight(world.rules(), &world.tables, host, previous);
        let (sight, mut events) = (
            self.host_sight.as_deref(),
            std::mem::take(&mut world.events),
        );
        events.retain(|it| self.visibility.is_heard(it, host, (sight, previous), world));
        world.events = events;
        let hidden: Vec<_> = Seen {
            tables: &world.tables,
            sight,
        }
        .hidden()
        .collect();
        core.presenter
            .conceal(&hidden, world, before.unwrap_or_default());
    }
}

fn queue_events(
    core: &mut Core,
    session: &mut Session,
    channels: &mut Channels,
    visibility: &Visibility,
    previous: Option<Seen<'_>>,
) {
    let (tick, player) = (core.world.head(), session.player);
    let arrived = |it: &mut (Tick, u64)| channels.control.has_delivered(it.1);
    while session.events_on_their_way.pop_front_if(arrived).is_some() {}
    let sights = (session.sight.as_deref(), previous);
    let wanted = |event: &&Event| visibility.is_heard(event, player, sights, &core.world);
    let events: Vec<_> = core.world.events.iter().filter(wanted).cloned().collect();
    let (count, dropped) = (events.len() as u64, session.events_dropped);
    if count + dropped == 0 {
        return;
    }
    let batch = Down::Events {
        tick,
        dropped,
        events,
    }
    .write();
    if batch.len() <= MAX_EVENT_BYTES * 8 && channels.control.send(&batch).is_ok() {
        session.events_dropped = 0;
        let mark = channels.control.mark().map(|mark| (tick, mark));
        session.events_on_their_way.extend(mark);
    } else {
        if dropped == 0 {
            tracing::warn!("the event backlog of {player} is full: events are dropped");
        }
        session.events_dropped += count;
        core.stats.events_dropped += count;
    }
}
