//! The upper edge of a series of delays, in ticks.

use crate::settings::Settings;

/// A delay that falls by this much at once has collapsed, as when a frozen server wakes.
pub(super) const COLLAPSE: f64 = 30.0;

pub(super) struct PeakDelay {
    pub peak: f64,
    /// The longest of the unbroken run of delays that have been well below it, and the run's ticks.
    recent_peak: f64,
    recent: f64,
    /// When the last one was added.
    added: f64,
    /// How many delays in a row have been far below the peak.
    far_below: u32,
    /// Whether the last delay was more than the peak could rise to.
    is_behind: bool,
    cadence: Cadence,
}

/// How delays come, in ticks.
#[derive(Clone, Copy)]
pub(super) struct Cadence {
    /// Between two server frames. Each delay stands for that many.
    pub interval: f64,
    /// For how long delays must stay well below the peak to replace it.
    recent: f64,
}

impl Cadence {
    pub fn of(settings: &Settings) -> Self {
        let second = f64::from(settings.tick_rate);
        Self {
            interval: settings.sends().interval() as f64,
            recent: 20_f64.clamp(second / 3.0, second / 1.5).max(4.0),
        }
    }
}

impl PeakDelay {
    /// One stall must not cost seconds of extra lead.
    pub const MAX_RISE: f64 = 1.0;
    /// Faster than clocks drift.
    const DECAY: f64 = 0.015;
    /// At a low frame rate there are few delays, and each stands for up to this many ticks.
    const MAX_WEIGHT: f64 = 4.0;
    /// When all recent delays are this far below the peak, the link has changed.
    const DROP: f64 = 3.0;
    /// So few suffice if they are far below it.
    const FAR_BELOW: u32 = 3;

    pub fn new(peak: f64, cadence: Cadence) -> Self {
        Self {
            peak,
            cadence,
            recent_peak: f64::NEG_INFINITY,
            recent: 0.0,
            added: f64::INFINITY,
            far_below: 0,
            is_behind: false,
        }
    }

    pub fn add(&mut self, delay: f64, now: f64) {
        let weight = (now - std::mem::replace(&mut self.added, now))
            .round()
            .clamp(1.0, Self::MAX_WEIGHT.max(self.cadence.interval));
        let is_far = delay < self.peak - COLLAPSE;
        self.far_below = if is_far { self.far_below + 1 } else { 0 };
        if self.far_below == Self::FAR_BELOW {
            *self = Self::new(delay, self.cadence);
            return;
        }
        // One delay alone may be a spike, however many ticks it stands for.
        let rises = if self.is_behind {
            self.cadence.interval
        } else {
            self.cadence.interval.min(2.0)
        };
        self.peak = delay.clamp(
            self.peak - Self::DECAY * self.cadence.interval,
            self.peak + Self::MAX_RISE * rises,
        );
        self.is_behind = delay > self.peak;
        if delay >= self.peak - Self::DROP {
            (self.recent_peak, self.recent) = (f64::NEG_INFINITY, 0.0);
            return;
        }
        self.recent_peak = self.recent_peak.max(delay);
        self.recent += weight;
        if self.recent >= self.cadence.recent {
            *self = Self::new(self.recent_peak, self.cadence);
        }
    }
}
