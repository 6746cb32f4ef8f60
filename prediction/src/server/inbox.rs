//! One client's messages, between their arrival and the tick that delivers them.

use std::collections::VecDeque;

use crate::ids::{IdentityId, PlayerId, Tick};
use crate::protocol::MAX_INPUT_TICKS;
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
pub(super) struct Inbox(VecDeque<Message>);

impl Inbox {
    pub fn len(&self) -> usize {
        self.0.len()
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
        self.0.push_back(Message {
            to,
            value,
            deadline,
        });
    }

    pub fn deliver(&mut self, sender: PlayerId, world: &mut World) {
        while let Some(message) = self.0.pop_front() {
            let row = RowRef::find(&world.tables, message.to);
            if row.is_some_and(|it| it.meta().owner == Some(sender)) {
                world.deliver_message(message.to, &*message.value);
            } else if world.context.tick < message.deadline {
                self.0.push_front(message);
                break;
            }
        }
    }
}
