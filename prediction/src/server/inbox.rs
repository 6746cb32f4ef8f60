//! One client's messages, between their arrival and the tick that delivers them.

use std::collections::VecDeque;

use crate::ids::{IdentityId, PlayerId, Tick};
use crate::protocol::{Channels, MAX_INPUT_TICKS, ServerMessage};
use crate::world::{AnyValue, RowRef, World};

/// How much later than the newest input that has arrived a message may have been sent.
const GRACE_TICKS: u64 = 4;

struct Message {
    to: IdentityId,
    value: Box<dyn AnyValue>,
    /// The client is ahead, and may own the identity by a prediction. It waits for that until then.
    deadline: Tick,
}

#[derive(Default)]
pub(super) struct Inbox {
    waiting: VecDeque<Message>,
    /// How many of the game's messages have been taken, and what the client has been told of that.
    pub taken: u64,
    reported: u64,
}

impl Inbox {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// `client_tick` is that of the client's newest input.
    pub fn push(
        &mut self,
        to: IdentityId,
        value: Box<dyn AnyValue>,
        client_tick: Option<Tick>,
        now: Tick,
    ) {
        let deadline = client_tick.unwrap_or(now).clamp(now, now + MAX_INPUT_TICKS) + GRACE_TICKS;
        self.waiting.push_back(Message {
            to,
            value,
            deadline,
        });
    }

    pub fn deliver(&mut self, sender: PlayerId, world: &mut World) {
        while let Some(message) = self.waiting.pop_front() {
            let row = RowRef::find(&world.tables, message.to);
            if row.is_some_and(|it| it.meta().owner == Some(sender)) {
                world.deliver_message(message.to, &*message.value);
            } else if world.context.tick < message.deadline {
                self.waiting.push_front(message);
                break;
            }
            self.taken += 1;
        }
    }

    /// The channel acknowledges a message that still waits its turn, so a client that is about to
    /// leave needs more than that.
    pub fn report(&mut self, channels: &mut Channels) {
        if self.taken > self.reported
            && channels
                .control
                .send(&ServerMessage::Taken(self.taken).write())
                .is_ok()
        {
            self.reported = self.taken;
        }
    }
}
