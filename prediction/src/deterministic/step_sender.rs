//! Sends one client its steps, and a snapshot when it needs one.

use std::sync::Arc;
use std::time::Duration;

use super::recorder::StepRecorder;
use super::snapshot;
use crate::ids::Tick;
use crate::protocol::{Channels, MAX_EVENT_BYTES, ServerMessage};
use crate::world::World;

/// The least time between the snapshots that one client causes.
const REPAIR_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct StepSender {
    /// Whether the client has had every step since its last snapshot.
    unbroken: bool,
    pub wants_repair: bool,
    last_snapshot: Option<Tick>,
    /// A snapshot, and how much of it is in the channel.
    sending: Option<(Arc<Vec<u8>>, usize)>,
}

impl StepSender {
    /// Whether a snapshot is on its way, or waits for the bulk channel to be free.
    pub fn needs_bulk(&self) -> bool {
        self.wants_repair
            || self.sending.is_some()
            || (self.last_snapshot.is_some() && !self.unbroken)
    }

    /// `sendable` is false if the world is beyond the limits of the wire.
    pub fn send(
        &mut self,
        recorder: &mut StepRecorder,
        world: &World,
        sendable: bool,
        channels: &mut Channels,
    ) {
        let fits = sendable && recorder.step().len() <= MAX_EVENT_BYTES * 8;
        if self.unbroken && !fits {
            // The client is not to blame, and can't go on without a snapshot.
            self.last_snapshot = None;
        }
        self.unbroken = self.unbroken && fits && channels.control.send(recorder.step()).is_ok();

        let (tick, pause) = (world.head(), world.rules().settings.ticks(REPAIR_INTERVAL));
        // A client that has missed a level can't follow its steps, and is not to blame.
        let level_since = world.context.level.info.since;
        let allowed = self
            .last_snapshot
            .is_none_or(|last| tick.since(last) >= pause || last < level_since);
        let free = self.sending.is_none() && channels.bulk.mark().is_none();
        if (self.wants_repair || !self.unbroken) && sendable && free && allowed {
            self.last_snapshot = Some(tick);
            if let Some(snapshot) = recorder.snapshot(world)
                && channels
                    .control
                    .send(&ServerMessage::Snapshot(tick).write())
                    .is_ok()
            {
                (self.unbroken, self.wants_repair) = (true, false);
                self.sending = Some((snapshot, 0));
            }
        }
        while !channels.bulk.is_busy()
            && let Some((snapshot, sent)) = self.sending.take()
        {
            let (part, next) = snapshot::part(&snapshot, sent);
            channels.bulk.send_urgent(&part);
            self.sending = next.map(|next| (snapshot, next));
        }
    }
}
