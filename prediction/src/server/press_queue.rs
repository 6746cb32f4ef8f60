//! One client's presses, between their arrival and the tick in which they count.
//!
//! They keep their order, and a tick takes those of one client tick, so that no two merge.

use std::collections::VecDeque;

use crate::ids::{PlayerId, Tick};
use crate::protocol::{Channels, MAX_INPUT_TICKS, MAX_PRESS_DELAY, Presses};
use crate::stats::Stats;
use crate::world::World;

/// Beyond either, further presses wait in the channel.
const MAX_WAITING: usize = 512;
const MAX_WAITING_BYTES: usize = 256 * 1024;

struct WaitingPresses {
    due: Tick,
    expires: Tick,
    presses: Presses,
}

#[derive(Default)]
pub(super) struct PressQueue {
    waiting: VecDeque<WaitingPresses>,
    bytes: usize,
}

impl PressQueue {
    pub fn receive(&mut self, channels: &mut Channels, world: &World, stats: &mut Stats) {
        let now = world.context.tick;
        while self.waiting.len() < MAX_WAITING
            && self.bytes < MAX_WAITING_BYTES
            && let Some(message) = channels.bulk.receive(Presses::MAX_BYTES)
        {
            stats.bad_packets += u64::from(message.is_err());
            let Some(presses) = message.ok().and_then(|it| Presses::read(it, now)) else {
                continue;
            };
            let due = presses.tick.clamp(now, now + MAX_INPUT_TICKS);
            self.make_room_at(due);
            if !presses.is_empty() && !world.context.pauses.includes(presses.tick) {
                let expires = due + world.rules().settings.ticks(MAX_PRESS_DELAY);
                self.bytes += presses.len();
                self.waiting.push_back(WaitingPresses {
                    due,
                    expires,
                    presses,
                });
            }
        }
    }

    /// A client that has set its clock back has older presses for later ticks. They come forward.
    fn make_room_at(&mut self, mut tick: Tick) {
        for older in self.waiting.iter_mut().rev() {
            if older.due < tick {
                return;
            }
            tick = tick - 1;
            older.due = tick;
        }
    }

    /// Adds the next presses, if they are due, to the inputs of the coming tick. Those of a pause are
    /// dropped, and late ones from before it wait for its end.
    pub fn apply(&mut self, player: PlayerId, world: &mut World, stats: &mut Stats) {
        if world.context.is_paused() {
            return;
        }
        let now = world.context.tick;
        while let Some(next) = self.waiting.pop_front_if(|it| it.due <= now) {
            self.bytes -= next.presses.len();
            if now <= next.expires && !world.context.pauses.includes(next.presses.tick) {
                stats.bad_packets += u64::from(next.presses.apply(player, world).is_err());
                return;
            }
        }
    }
}
