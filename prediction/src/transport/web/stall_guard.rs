//! Keeps a stalled WebSocket from queueing packets.
//!
//! Browsers, proxies and both systems would buffer seconds of packets without a sign. So each end says how
//! many messages it has read, and drops its packets while the other's count is overdue.
//!
//! ```text
//! messages read, u16, wrapping | a message, or nothing
//! ```

use std::{collections::VecDeque, time::Duration};

use super::message::WebMessage;
use crate::transport::token::TIMEOUT_SECONDS;

/// How much later than a round trip a count is overdue.
const STALL: Duration = Duration::from_millis(250);
const MAX_UNREAD: usize = 4096;
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);
/// A longer update would time out just the same, and could overflow the clock.
const MAX_ELAPSED: Duration = Duration::from_secs(2 * TIMEOUT_SECONDS as u64);

#[derive(Default)]
pub(super) struct StallGuard {
    now: Duration,
    /// When each message was sent that the other end has yet to read.
    unread: VecDeque<Duration>,
    read_there: u16,
    read_here: u16,
    reported: u16,
    /// The shortest of late. It creeps up, in case the route has changed.
    round_trip: Option<Duration>,
    last_sent: Duration,
    last_received: Duration,
}

/// The other end counted messages that were never sent.
pub(super) struct BadCount;

impl StallGuard {
    pub fn advance(&mut self, elapsed: Duration) {
        let elapsed = elapsed.min(MAX_ELAPSED);
        self.now += elapsed;
        self.round_trip = self.round_trip.map(|it| it + elapsed / 16);
    }

    pub fn has_timed_out(&self) -> bool {
        self.now - self.last_received > Duration::from_secs(TIMEOUT_SECONDS.into())
    }

    fn is_stalled(&self) -> bool {
        let allowed = self.round_trip.unwrap_or(STALL) + STALL;
        self.unread
            .front()
            .is_some_and(|sent| self.now - *sent > allowed)
    }

    /// Replaces the contents of `out`, unless the message is to be dropped.
    #[must_use]
    pub fn write(&mut self, message: WebMessage<'_>, out: &mut Vec<u8>) -> bool {
        let is_stale = matches!(message, WebMessage::Packet(_)) && self.is_stalled();
        if is_stale || self.unread.len() == MAX_UNREAD {
            return false;
        }
        self.unread.push_back(self.now);
        self.write_count(out);
        message.write(out);
        true
    }

    /// Writes the count alone, if no message has carried it, or to show that this end is there.
    #[must_use]
    pub fn write_due_count(&mut self, out: &mut Vec<u8>) -> bool {
        let is_due =
            self.reported != self.read_here || self.now - self.last_sent >= KEEP_ALIVE_INTERVAL;
        if is_due {
            self.write_count(out);
        }
        is_due
    }

    fn write_count(&mut self, out: &mut Vec<u8>) {
        (self.reported, self.last_sent) = (self.read_here, self.now);
        out.clear();
        out.extend(self.read_here.to_le_bytes());
    }

    /// Takes the count off the front, and says whether a message is left.
    pub fn read(&mut self, bytes: &mut Vec<u8>) -> Result<bool, BadCount> {
        let count = u16::from_le_bytes(*bytes.first_chunk().ok_or(BadCount)?);
        let newly_read = usize::from(count.wrapping_sub(self.read_there));
        if newly_read > self.unread.len() {
            return Err(BadCount);
        }
        if let Some(sent) = self.unread.drain(..newly_read).next() {
            let sample = self.now - sent;
            self.round_trip = Some(self.round_trip.map_or(sample, |it| it.min(sample)));
        }
        (self.read_there, self.last_received) = (count, self.now);
        bytes.drain(..size_of::<u16>());
        self.read_here = self.read_here.wrapping_add((!bytes.is_empty()).into());
        Ok(!bytes.is_empty())
    }
}
