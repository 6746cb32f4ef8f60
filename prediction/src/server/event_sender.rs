//! Sends one client its events, a batch for each tick.

use std::collections::VecDeque;

use crate::ids::{PlayerId, Tick};
use crate::protocol::{Channels, MAX_EVENT_BYTES, ServerMessage};
use crate::stats::Stats;
use crate::world::Event;

#[derive(Default)]
pub(super) struct EventSender {
    /// Since the last batch that the channel took.
    dropped: u64,
    /// The tick of each unacknowledged batch, and the control channel's mark after it.
    in_flight: VecDeque<(Tick, u64)>,
}

impl EventSender {
    pub fn oldest_unacknowledged(&self) -> Option<Tick> {
        self.in_flight.front().map(|it| it.0)
    }

    pub fn send(
        &mut self,
        (player, tick): (PlayerId, Tick),
        events: Vec<Event>,
        channels: &mut Channels,
        stats: &mut Stats,
    ) {
        let channel = &mut channels.control;
        while self
            .in_flight
            .pop_front_if(|it| channel.has_delivered(it.1))
            .is_some()
        {}
        let (count, dropped) = (events.len() as u64, self.dropped);
        if count + dropped == 0 {
            return;
        }
        let batch = ServerMessage::Events {
            tick,
            dropped,
            events,
        }
        .write();
        if batch.len() <= MAX_EVENT_BYTES * 8 && channel.send(&batch).is_ok() {
            self.dropped = 0;
            self.in_flight
                .extend(channel.mark().map(|mark| (tick, mark)));
        } else {
            if dropped == 0 {
                tracing::warn!("the event backlog of {player} is full: events are dropped");
            }
            self.dropped += count;
            stats.events_dropped += count;
        }
    }
}
