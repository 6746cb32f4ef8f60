//! A client's two timelines: the predicted one ahead of the server, the relayed one behind it.
//!
//! Times are in ticks. Both timelines are the local clock plus an offset, which follows measured
//! delays by running a little faster or slower.

use crate::ids::Tick;

/// The most by which time is stretched or squeezed.
const MAX_DILATION: f64 = 0.1;
/// An error this small is left alone.
const DEAD_BAND: f64 = 0.25;
/// Inputs aim to be this early even when they take the longest recent delay.
const INPUT_MARGIN: f64 = 1.0;
/// The relayed view needs the server frame after its time, and some room.
const RELAY_MARGIN: f64 = 1.5;
const REMEMBERED_TICKS: usize = 1024;

/// The upper edge of a series of delays.
struct PeakDelay {
    peak: f64,
    recent_peak: f64,
    recent: u32,
}

impl PeakDelay {
    /// One stall must not cost seconds of extra lead.
    const MAX_RISE: f64 = 1.0;
    /// Faster than clocks drift.
    const DECAY: f64 = 0.015;
    const RECENT: u32 = 20;
    /// When all recent delays are this far below the peak, the link has changed.
    const DROP: f64 = 3.0;

    fn new(peak: f64) -> Self {
        Self {
            peak,
            recent_peak: f64::NEG_INFINITY,
            recent: 0,
        }
    }

    fn add(&mut self, delay: f64) {
        self.peak = delay.clamp(self.peak - Self::DECAY, self.peak + Self::MAX_RISE);
        self.recent_peak = self.recent_peak.max(delay);
        self.recent += 1;
        if self.recent == Self::RECENT {
            let dropped = self.recent_peak < self.peak - Self::DROP;
            *self = Self::new(if dropped { self.recent_peak } else { self.peak });
        }
    }
}

/// How far an offset moves toward its target in `elapsed` ticks.
fn dilation(error: f64, elapsed: f64) -> f64 {
    if error.abs() < DEAD_BAND {
        return 0.0;
    }
    let step = (error * 0.05).clamp(-MAX_DILATION, MAX_DILATION) * elapsed;
    step.clamp(-error.abs(), error.abs())
}

pub(super) struct TimeSync {
    now: f64,
    /// Of the server's tick at an input's arrival over the local time of that input.
    inputs: PeakDelay,
    offset: f64,
    /// When recent ticks fell due, by tick.
    began: Vec<Option<(Tick, f64)>>,
    /// Of the local time at a server frame's arrival over its tick.
    frames: Option<PeakDelay>,
    relay_delay: f64,
    relayed: f64,
    pub round_trip: f64,
    /// By how many ticks inputs come early, smoothed.
    pub slack: f64,
    /// Whether the round trip is longer than the prediction may reach.
    too_far: bool,
}

impl TimeSync {
    /// From a greeting that was sent at `sent` and reached the server before its tick `arrival`.
    pub fn new(now: f64, sent: f64, arrival: Tick) -> Self {
        let delay = arrival.as_f64() - sent;
        Self {
            now,
            inputs: PeakDelay::new(delay),
            // A tick falls due up to a render frame before its input leaves.
            offset: delay + INPUT_MARGIN + 0.5,
            began: vec![None; REMEMBERED_TICKS],
            frames: None,
            relay_delay: 0.0,
            relayed: 0.0,
            round_trip: now - sent,
            slack: INPUT_MARGIN,
            too_far: false,
        }
    }

    /// The predicted time. A tick is simulated once this reaches it.
    pub fn predicted(&self) -> f64 {
        self.now + self.offset
    }

    pub fn relayed(&self) -> f64 {
        self.relayed
    }

    pub fn advance(&mut self, elapsed: f64) {
        self.now += elapsed;
    }

    pub fn warn_if_beyond(&mut self, reach: u64) {
        let too_far = self.round_trip > reach as f64;
        if !std::mem::replace(&mut self.too_far, too_far) && too_far {
            tracing::warn!("the round trip exceeds `max_prediction`, so no input comes in time");
        }
    }

    pub fn began(&mut self, tick: Tick) {
        let due = tick.as_f64() - self.offset;
        self.began[tick.0 as usize % REMEMBERED_TICKS] = Some((tick, due));
    }

    /// Takes the server's report that an input was `slack` ticks early for its tick `arrival`.
    pub fn input_arrived(&mut self, arrival: Tick, slack: i64) {
        let input = Tick(arrival.0.saturating_add_signed(slack));
        if let Some((tick, due)) = self.began[input.0 as usize % REMEMBERED_TICKS]
            && tick == input
        {
            self.inputs.add(arrival.as_f64() - due);
            self.slack += (slack as f64 - self.slack) / 16.0;
            self.round_trip += (self.now - due - self.round_trip) / 16.0;
        }
    }

    /// Notes that the server got past the prediction between two updates. The ticks in between get
    /// no input, so the server can't report how late those would have been.
    pub fn overtaken(&mut self) {
        self.inputs.add(self.inputs.peak + PeakDelay::MAX_RISE);
    }

    /// Notes that the wait for the server frame of `awaited` is over.
    pub fn frame_arrived(&mut self, awaited: Tick) {
        let delay = self.now - awaited.as_f64();
        self.frames.get_or_insert(PeakDelay::new(delay)).add(delay);
    }

    /// Moves both timelines toward their targets. Only large errors make them jump.
    pub fn steer(&mut self, elapsed: f64, newest: Tick) {
        let newest = newest.as_f64();
        if self.predicted() < newest {
            // The game was frozen, and the local clock missed that time.
            self.now += newest + self.round_trip + INPUT_MARGIN + 0.5 - self.predicted();
            self.began.fill(None);
            self.frames = Some(PeakDelay::new(self.now - newest));
        }
        let error = self.inputs.peak + INPUT_MARGIN - self.offset;
        if error < -10.0 {
            self.began.fill(None);
        }
        let smooth = (-10.0..=3.0).contains(&error);
        self.offset += if smooth {
            dilation(error, elapsed)
        } else {
            error
        };
        self.offset = self.offset.max(newest - self.now);

        let target = self.frames.as_ref().map_or(0.0, |it| it.peak) + RELAY_MARGIN;
        let error = target - self.relay_delay;
        let smooth = error.abs() < 10.0 && self.relayed > 0.0;
        self.relay_delay += if smooth {
            dilation(error, elapsed)
        } else {
            error
        };
        self.relayed = (self.now - self.relay_delay).max(self.relayed).min(newest);
    }
}
