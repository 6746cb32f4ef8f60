//! How fast the server's ticks really pass, as a share of the game's tick rate.
//!
//! A queue that grows on the way down makes server frames look slow too, and one that drains on the
//! way up does so for inputs. Only a slow server does both. Times are in ticks of the local clock.

use crate::ids::Tick;

const WINDOW: f64 = 20.0;
/// Above this, the ordinary steering of the timelines is enough, and the measure is mostly noise.
const NOTICED: f64 = 0.975;
/// A difference in speed that is too large to be jitter.
const STEP: f64 = 0.15;
const WINDOWS: usize = 9;
const SLOWEST: f64 = 0.05;

/// The speed that one series of observations shows.
struct SpeedTrend {
    /// Of two lags, that of the packet which was delayed less.
    least_delayed: fn(f64, f64) -> f64,
    /// The local time less the server's tick, in this window so far.
    lag: Option<f64>,
    /// When the last window ended, and its lag.
    previous: Option<(f64, f64)>,
    /// Of the last three windows as measured, and of more with the steps taken out.
    latest: [f64; 3],
    speeds: [f64; WINDOWS],
}

impl SpeedTrend {
    fn new(least_delayed: fn(f64, f64) -> f64) -> Self {
        Self {
            least_delayed,
            lag: None,
            previous: None,
            latest: [1.0; 3],
            speeds: [1.0; WINDOWS],
        }
    }

    fn add(&mut self, time: f64, tick: Tick) {
        let lag = time - tick.as_f64();
        let lag = self.lag.map_or(lag, |it| (self.least_delayed)(it, lag));
        let (start, old_lag) = *self.previous.get_or_insert((time, lag));
        if time - start < WINDOW {
            self.lag = Some(lag);
            return;
        }

        (self.lag, self.previous) = (None, Some((time, lag)));
        self.add_window(1.0 - (lag - old_lag) / (time - start));
    }

    /// A freeze or a change of route is a step in the lag, and spoils one window. A new speed lasts.
    fn add_window(&mut self, speed: f64) {
        let [_, a, b] = self.latest;
        self.latest = [a, b, speed];
        let (median, old) = (speed.clamp(a.min(b), a.max(b)), self.speed());
        if (median - old).abs() > STEP {
            self.speeds.fill(median);
        } else {
            self.speeds.rotate_left(1);
            self.speeds[WINDOWS - 1] = speed.clamp(old - STEP, old + STEP);
        }
    }

    fn speed(&self) -> f64 {
        self.speeds.iter().sum::<f64>() / WINDOWS as f64
    }
}

pub(super) struct ServerSpeed {
    frames: SpeedTrend,
    inputs: SpeedTrend,
}

impl ServerSpeed {
    pub fn new() -> Self {
        Self {
            frames: SpeedTrend::new(f64::min),
            inputs: SpeedTrend::new(f64::max),
        }
    }

    /// At most 1.
    pub fn get(&self) -> f64 {
        let speed = self.frames.speed().max(self.inputs.speed());
        if speed < NOTICED {
            speed.max(SLOWEST)
        } else {
            1.0
        }
    }

    /// Drops the windows that are open.
    pub fn interrupt(&mut self) {
        for trend in [&mut self.frames, &mut self.inputs] {
            (trend.lag, trend.previous) = (None, None);
        }
    }

    pub fn frame_arrived(&mut self, time: f64, tick: Tick) {
        self.frames.add(time, tick);
    }

    /// Notes that an input which left at `time` reached the server before its tick `arrival`.
    pub fn input_arrived(&mut self, time: f64, arrival: Tick) {
        self.inputs.add(time, arrival);
    }
}
