//! The promises that one game broke.

use std::fmt::{self, Display};

/// Only the first breach of each promise is kept, since the others tend to follow from it.
#[derive(Clone, Default)]
pub struct Failures {
    breaches: Vec<(&'static str, String)>,
    /// Who is being checked, and at which tick.
    peer: (usize, u64),
}

impl Failures {
    /// Peer 0 is the server, and clients count from 1 in the order of their joining.
    pub fn now_checking(&mut self, peer: usize, tick: u64) {
        self.peer = (peer, tick);
    }

    pub fn add(&mut self, promise: &'static str, details: impl Display) {
        if self.breaches.iter().all(|it| it.0 != promise) {
            let details = match self.peer {
                (0, tick) => format!("server, tick {tick}: {details}"),
                (client, tick) => format!("client {client}, tick {tick}: {details}"),
            };
            self.breaches.push((promise, details));
        }
    }

    pub fn add_error<T>(&mut self, promise: &'static str, result: Result<T, impl Display>) {
        if let Err(error) = result {
            self.add(promise, error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.breaches.is_empty()
    }
}

impl Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut breaches = self.breaches.iter();
        breaches.try_for_each(|(promise, details)| writeln!(f, "  broke \"{promise}\": {details}"))
    }
}
