//! The rate at which a link has lately delivered.

use std::collections::VecDeque;

use crate::ids::Tick;

#[derive(Default)]
pub(super) struct DeliveryMeter {
    /// The bytes delivered as of recent acknowledgements.
    totals: VecDeque<(Tick, u64)>,
}

impl DeliveryMeter {
    /// When something was last delivered.
    pub fn latest(&self) -> Option<Tick> {
        self.totals.back().map(|it| it.0)
    }

    /// Takes all bytes so far, and gives those of a tick, over at least `span` ticks.
    pub fn measure(&mut self, now: Tick, bytes: u64, span: f64) -> f64 {
        self.totals.pop_back_if(|it| it.0 == now);
        self.totals.push_back((now, bytes));
        while self
            .totals
            .get(1)
            .is_some_and(|it| now.since(it.0) as f64 >= span)
        {
            self.totals.pop_front();
        }
        let (since, before) = self.totals[0];
        (bytes - before) as f64 / (now.since(since) as f64).max(span)
    }
}
