//! Greets the server until it answers, and measures the first round trip.

use super::connection::ServerConnection;
use crate::ids::Tick;
use crate::protocol::Greeting;
use crate::stats::Stats;

/// In ticks.
const GREETING_INTERVAL: f64 = 3.0;
const FIRST_GUESS_OF_ROUND_TRIP: f64 = 8.0;
/// How many greetings' times are kept.
const GREETINGS: usize = 512;

pub(super) struct Handshake {
    attempts: u16,
    sent_at: Vec<f64>,
    /// When the last answered greeting left, and the server's tick at its arrival.
    answered: Option<(f64, Tick)>,
}

impl Handshake {
    pub fn new() -> Self {
        Self {
            attempts: 0,
            sent_at: vec![0.0; GREETINGS],
            answered: None,
        }
    }

    pub fn answered(&self) -> Option<(f64, Tick)> {
        self.answered
    }

    pub fn greet(&mut self, server: &mut ServerConnection, stats: &mut Stats) {
        // At a high frame rate the channel still gets just one packet a tick.
        let interval = if server.has_fragments_due() {
            0.99
        } else {
            GREETING_INTERVAL
        };
        if server.ticks_since_send() < interval {
            return;
        }
        self.attempts = self.attempts.wrapping_add(1);
        self.sent_at[usize::from(self.attempts) % GREETINGS] = server.now();
        let (attempt, arrival) = (self.attempts, None);
        let sending = server.sending(FIRST_GUESS_OF_ROUND_TRIP);
        Greeting { attempt, arrival }.write(
            &mut server.channels,
            sending,
            &mut server.endpoint.out,
        );
        server.send(stats);
    }

    pub fn take_answer(&mut self, answer: Greeting) {
        let sent = self.sent_at[usize::from(answer.attempt) % GREETINGS];
        self.answered = answer.arrival.map(|arrival| (sent, arrival));
    }
}
