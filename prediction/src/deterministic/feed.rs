//! The server's side: it records each step once, and feeds every client steps and snapshots.

use std::sync::Arc;
use std::time::Duration;

use super::snapshot;
use super::tables::{CHECKSUM_BITS, TableWriter};
use crate::codec::BitWriter;
use crate::ids::Tick;
use crate::protocol::{Channels, Down, MAX_EVENT_BYTES};
use crate::world::{Table, World};

/// The least time between the snapshots that one client causes.
const REPAIR_INTERVAL: Duration = Duration::from_secs(5);

/// What one client has been sent.
#[derive(Default)]
pub(crate) struct Feed {
    /// Whether it has had every step since its last snapshot.
    unbroken: bool,
    pub wants_repair: bool,
    last_snapshot: Option<Tick>,
    /// A snapshot, and how much of it is in the channel.
    sending: Option<(Arc<Vec<u8>>, usize)>,
}

#[derive(Default)]
pub(crate) struct Leader {
    writer: TableWriter,
    step: BitWriter,
    /// Of this tick, if a client has needed one.
    snapshot: Option<Arc<Vec<u8>>>,
}

impl Leader {
    /// Notes what goes into the tick whose inputs have just been taken.
    pub fn begin_step(&mut self, world: &World, before: Option<&[Table]>) {
        Down::begin_step(&mut self.step);
        self.writer
            .write(world.rules(), before, &world.tables, &mut self.step);
    }

    pub fn finish_step(&mut self, world: &World) {
        let checksum = self.writer.checksum(world.rules(), &world.tables);
        self.step.bits(checksum, CHECKSUM_BITS);
        self.snapshot = None;
    }

    /// `sound` is false if the world is beyond the limits of the wire.
    pub fn feed(&mut self, world: &World, sound: bool, feed: &mut Feed, channels: &mut Channels) {
        let fits = sound && self.step.len() <= MAX_EVENT_BYTES * 8;
        if feed.unbroken && !fits {
            // The client is not to blame, and can't go on without one.
            feed.last_snapshot = None;
        }
        feed.unbroken = feed.unbroken && fits && channels.control.send(&self.step).is_ok();

        let (tick, pause) = (world.head(), world.rules().settings.ticks(REPAIR_INTERVAL));
        let rested = feed
            .last_snapshot
            .is_none_or(|last| tick.since(last) >= pause);
        let free = feed.sending.is_none() && channels.bulk.mark().is_none();
        if (feed.wants_repair || !feed.unbroken) && sound && free && rested {
            feed.last_snapshot = Some(tick);
            if let Some(snapshot) = self.snapshot(world)
                && channels.control.send(&Down::Snapshot(tick).write()).is_ok()
            {
                (feed.unbroken, feed.wants_repair) = (true, false);
                feed.sending = Some((snapshot, 0));
            }
        }
        while !channels.bulk.is_busy()
            && let Some((snapshot, sent)) = feed.sending.take()
        {
            let (part, next) = snapshot::part(&snapshot, sent);
            channels.bulk.send_urgent(&part);
            feed.sending = next.map(|next| (snapshot, next));
        }
    }

    fn snapshot(&mut self, world: &World) -> Option<Arc<Vec<u8>>> {
        if self.snapshot.is_none() {
            let saved = snapshot::save(world, &mut self.writer);
            self.snapshot = saved
                .map_err(|error| world.context.fail(error))
                .ok()
                .map(Arc::new);
        }
        self.snapshot.clone()
    }
}
