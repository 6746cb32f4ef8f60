//! Sends one client a kill-cam, so slowly that the live match keeps most of the connection.

use crate::protocol::{Channels, ClipPart};

const SHARE: f64 = 1.0 / 3.0;
const MOST_BYTES_PER_TICK: f64 = 1800.0;
/// A shorter part would be mostly its header, and the channel splits a longer one.
const PART_BYTES: [usize; 2] = [48, 900];

#[derive(Default)]
pub(super) struct ClipSender {
    clip: Vec<u8>,
    sent: usize,
    /// In bytes.
    credit: f64,
}

impl ClipSender {
    /// The client drops what it has of an earlier one.
    pub fn replace(&mut self, clip: Vec<u8>) {
        (self.clip, self.sent) = (clip, 0);
    }

    /// Runs every tick. `rate` is the connection's, in bytes a tick.
    pub fn send(&mut self, rate: Option<f64>, channels: &mut Channels) {
        if self.clip.is_empty() {
            return;
        }
        let share = rate.map_or(f64::INFINITY, |it| it * SHARE);
        self.credit = (self.credit + share).min(MOST_BYTES_PER_TICK);
        while self.credit >= PART_BYTES[0] as f64 && !channels.bulk.is_busy() {
            let end = (self.sent + PART_BYTES[1].min(self.credit as usize)).min(self.clip.len());
            let part = ClipPart {
                is_first: self.sent == 0,
                is_last: end == self.clip.len(),
                bytes: &self.clip[self.sent..end],
            };
            if channels.bulk.send_patiently(&part.write()).is_err() {
                return;
            }
            self.credit -= part.bytes.len() as f64;
            self.sent = end;
            if part.is_last {
                return *self = Self::default();
            }
        }
    }
}
