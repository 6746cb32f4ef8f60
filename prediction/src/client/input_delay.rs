//! How far a client's prediction stays behind the tick that it gives an input for.

use crate::settings::InputDelay;

/// An automatic delay changes by this many ticks in a tick, too slowly to see.
const SLIDE: f64 = 0.04;

pub(super) struct CurrentDelay {
    setting: InputDelay,
    /// Whole ticks. There is none until the link has been measured.
    target: Option<f64>,
    ticks: f64,
}

impl CurrentDelay {
    pub fn new(setting: InputDelay) -> Self {
        Self {
            setting,
            target: None,
            ticks: setting.least().into(),
        }
    }

    pub fn ticks(&self) -> f64 {
        self.ticks
    }

    /// `useful` is the delay that would leave a client just the lead that it needs.
    pub fn steer(&mut self, useful: f64, elapsed: f64) {
        let InputDelay::Automatic(most) = self.setting else {
            return;
        };
        let wanted = useful.floor().clamp(0.0, most.into());
        let target = self.target.get_or_insert_with(|| {
            self.ticks = wanted;
            wanted
        });
        // A round trip that hovers about a whole tick must not make it waver.
        if !(-0.5..1.5).contains(&(useful - *target)) {
            *target = wanted;
        }
        let step = SLIDE * elapsed;
        self.ticks = target.clamp(self.ticks - step, self.ticks + step);
    }
}
