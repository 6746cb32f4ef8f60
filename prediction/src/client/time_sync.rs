//! A client's timelines: that of its inputs ahead of the server, the predicted one an input delay
//! behind that, and the relayed one behind the server.
//!
//! Times are in ticks. Each timeline is a clock that runs at the server's speed, plus an offset, which
//! follows measured delays by running a little faster or slower.

use std::time::Duration;

use super::input_delay::CurrentDelay;
use super::peak_delay::{COLLAPSE, Cadence, PeakDelay};
use super::server_speed::ServerSpeed;
use crate::ids::Tick;
use crate::protocol::{InputSlack, MAX_INPUT_TICKS};
use crate::settings::Settings;

/// The most by which time is stretched or squeezed, unless a timeline is far ahead.
const MAX_DILATION: f64 = 0.1;
/// An error this small is left alone.
const DEAD_BAND: f64 = 0.25;
/// A predicted timeline this far behind its target jumps to it.
const JUMP_AHEAD: f64 = 3.0;
/// Beyond this far ahead of its target, it slows down more than usual.
const FAR_AHEAD: f64 = 10.0;
/// Inputs aim to be this early even when they take the longest recent delay.
const INPUT_MARGIN: f64 = 1.0;
/// The relayed view needs the server frame after its time, and some room.
const RELAY_MARGIN: f64 = 1.5;
const REMEMBERED_TICKS: usize = 1024;

/// How far an offset moves toward its target in `elapsed` ticks.
fn dilation(error: f64, elapsed: f64) -> f64 {
    if error.abs() < DEAD_BAND {
        return 0.0;
    }
    let step = (error * 0.05).clamp(-MAX_DILATION, MAX_DILATION) * elapsed;
    step.clamp(-error.abs(), error.abs())
}

/// When a tick took its input.
#[derive(Clone, Copy)]
struct SampledTick {
    tick: Tick,
    /// When it fell due, and the local time of that update.
    due: f64,
    local: f64,
}

pub(super) struct TimeSync {
    /// The local time, and the clock that runs at the server's speed.
    local: f64,
    now: f64,
    /// The clock's last step.
    elapsed: f64,
    speed: ServerSpeed,
    /// An update this long says nothing of that speed.
    long_update: f64,
    /// What long updates have skipped and the clock has yet to make up, and until when it may.
    missed: (f64, f64),
    ticks_per_second: f64,
    cadence: Cadence,
    delay: CurrentDelay,
    /// Of the server's tick at an input's arrival over the time of that input.
    inputs: PeakDelay,

    offset: f64,
    /// Further ahead of its target than this, the predicted timeline goes back.
    most_ahead: f64,
    /// By tick.
    sampled: Vec<Option<SampledTick>>,
    frames: Option<FrameDelays>,
    /// The offset that was level with the quickest server frames, as of the last steering.
    level: Option<f64>,
    relay_delay: f64,
    relayed: f64,
    round_trip: f64,
    /// By how many ticks inputs come early, smoothed.
    pub slack: f64,
    /// Whether the round trip is longer than the prediction may reach.
    too_far: bool,
}

/// Of the time at a server frame's arrival over its tick.
struct FrameDelays {
    longest: PeakDelay,
    /// Negated.
    shortest: PeakDelay,
}

impl FrameDelays {
    fn new(delay: f64, cadence: Cadence) -> Self {
        Self {
            longest: PeakDelay::new(delay + cadence.interval - 1.0, cadence),
            shortest: PeakDelay::new(-delay, cadence),
        }
    }
}

impl TimeSync {
    /// From a greeting that was sent at `sent` and reached the server before its tick `arrival`.
    pub fn new(now: f64, sent: f64, arrival: Tick, settings: &Settings) -> Self {
        // Up to `most_ahead`, inputs stay within what the server takes, and wait for under a second.
        let reach = settings
            .max_prediction_ticks()
            .min(settings.ticks(Duration::from_millis(1500)));
        let (delay, cadence) = (arrival.as_f64() - sent, Cadence::of(settings));
        Self {
            local: now,
            now,
            elapsed: 0.0,
            speed: ServerSpeed::new(),
            long_update: 0.8 * settings.fractional_ticks(settings.longest_update()),
            missed: (0.0, 0.0),
            ticks_per_second: settings.tick_rate.into(),
            delay: CurrentDelay::new(settings.input_delay),
            most_ahead: (0.6 * reach as f64).clamp(FAR_AHEAD, 0.85 * MAX_INPUT_TICKS as f64),
            inputs: PeakDelay::new(delay, cadence),
            cadence,

            // A tick falls due up to a render frame before its input leaves.
            offset: delay + INPUT_MARGIN + 0.5,
            sampled: vec![None; REMEMBERED_TICKS],
            frames: None,
            level: None,
            relay_delay: 0.0,
            relayed: 0.0,
            round_trip: now - sent,
            slack: INPUT_MARGIN,
            too_far: false,
        }
    }

    /// A tick takes its input once this reaches it.
    pub fn input_time(&self) -> f64 {
        self.now + self.offset
    }

    /// A tick is simulated once this reaches it.
    pub fn predicted(&self) -> f64 {
        self.input_time() - self.delay.ticks()
    }

    pub fn relayed(&self) -> f64 {
        self.relayed
    }

    pub fn input_delay(&self) -> f64 {
        self.delay.ticks()
    }

    /// The least by which the prediction is ahead of the newest server frame.
    pub fn least_lead(&self) -> u64 {
        u64::from(self.delay.ticks() > 0.0)
    }

    /// In ticks of the local clock.
    pub fn round_trip(&self) -> f64 {
        self.round_trip
    }

    /// `skipped` is the rest of a long update.
    pub fn advance(&mut self, elapsed: f64, skipped: f64) {
        let missed = if self.local < self.missed.1 {
            self.missed.0
        } else {
            0.0
        };
        self.missed.0 = missed + skipped;
        if skipped > 0.0 {
            self.missed.1 = self.local + elapsed + self.ticks_per_second;
        }
        if elapsed >= self.long_update {
            // The local clock has jumped, or has missed time.
            self.speed.interrupt();
        }
        self.local += elapsed;
        self.elapsed = elapsed * self.speed.get();
        self.now += self.elapsed;
    }

    pub fn warn_if_beyond(&mut self, reach: u64) {
        let too_far = self.round_trip > reach as f64 + self.delay.ticks();
        if !std::mem::replace(&mut self.too_far, too_far) && too_far {
            tracing::warn!("the round trip exceeds `max_prediction`, so no input comes in time");
        }
    }

    pub fn input_sampled(&mut self, tick: Tick) {
        // A tick that `max_prediction` has held back counts from now.
        let due = (tick.as_f64() - self.offset).max(self.now - self.elapsed - 1.0);
        let local = self.local - (self.now - due) / self.speed.get();
        self.sampled[tick.0 as usize % REMEMBERED_TICKS] = Some(SampledTick { tick, due, local });
    }

    /// Takes the report in the server frame of `tick` on how early an input came.
    pub fn input_arrived(&mut self, tick: Tick, InputSlack { ticks: slack, age }: InputSlack) {
        let arrival = tick - age;
        let input = Tick(arrival.0.saturating_add_signed(slack));
        let sampled = self.sampled[input.0 as usize % REMEMBERED_TICKS];
        let Some(SampledTick { due, local, .. }) = sampled.filter(|it| it.tick == input) else {
            return;
        };
        self.speed.input_arrived(local, arrival);
        self.inputs.add(arrival.as_f64() - due, self.now);
        self.slack += (slack as f64 - self.slack) / 16.0;
        // The wait for a frozen server is no round trip.
        let waited = age as f64 / self.speed.get();
        let sample = (self.local - local - waited).clamp(0.0, self.round_trip + COLLAPSE);
        self.round_trip += (sample - self.round_trip) / 16.0;
    }

    /// Notes that the server got past the inputs between two updates. The ticks in between get no
    /// input, so the server can't report how late those would have been.
    pub fn overtaken(&mut self) {
        self.inputs
            .add(self.inputs.peak + PeakDelay::MAX_RISE, self.now);
    }

    /// Notes any packet of a server frame, be it only a probe.
    pub fn frame_arrived(&mut self, tick: Tick) {
        self.speed.frame_arrived(self.local, tick);
    }

    /// Notes that the ticks from `awaited` to `newest` have been verified.
    pub fn ticks_verified(&mut self, awaited: Tick, newest: Tick) {
        let [longest, shortest] = [awaited, newest].map(|tick| self.now - tick.as_f64());
        let frames = self
            .frames
            .get_or_insert(FrameDelays::new(longest, self.cadence));
        frames.longest.add(longest, self.now);
        frames.shortest.add(-shortest, self.now);
        // A late server frame may be a stall, but an early one is never an accident.
        frames.shortest.peak = frames.shortest.peak.max(-shortest);
    }

    /// Moves the timelines toward their targets. Only large errors make them jump.
    pub fn steer(&mut self, newest: Tick) {
        let newest = newest.as_f64();
        // The server may have stalled too, so skipped time counts once server frames bear it out.
        let gained = self
            .level
            .map_or(0.0, |level| (newest - self.now - level).min(self.missed.0));
        if gained > 1.0 {
            (self.now, self.missed.0) = (self.now + gained, self.missed.0 - gained);
            self.measure_anew(newest);
        }
        if self.input_time() < newest || self.predicted() < newest - JUMP_AHEAD {
            // The game was frozen, and the clock missed that time.
            let usual = self.round_trip * self.speed.get() + INPUT_MARGIN;
            let lead = usual.max(self.delay.ticks() + 1.0) + 0.5;
            // At a low frame rate the round trip overstates the lead that the client used to have.
            let old_lead = self.level.map(|level| self.offset - level);
            let lead = old_lead.map_or(lead, |old| old.clamp(self.delay.ticks() + 1.0, lead));
            self.now += newest + lead - self.input_time();
            self.measure_anew(newest);
        }
        self.steer_predicted(newest);
        self.steer_relayed(newest);
    }

    fn measure_anew(&mut self, newest: f64) {
        self.sampled.fill(None);
        self.frames = Some(FrameDelays::new(self.now - newest, self.cadence));
    }

    fn steer_predicted(&mut self, newest: f64) {
        // With this offset, the quickest server frames would be level with the inputs.
        let level = self
            .frames
            .as_ref()
            .map_or(newest - self.now, |it| it.shortest.peak);
        self.level = Some(level);
        let in_time = self.inputs.peak + INPUT_MARGIN;
        let old_delay = self.delay.ticks();
        self.delay.steer(in_time - level - 2.0, self.elapsed);
        let least = self.delay.ticks() + self.least_lead() as f64;
        // Where delays vary, a server frame may be quicker than any so far, and would jolt the clock.
        let spread = self
            .frames
            .as_ref()
            .map_or(0.0, |it| it.longest.peak + level);
        // The fewer there are, the longer the quickest may go unseen.
        let unseen = ((self.cadence.interval - 1.0) / 2.0).min(1.5);
        let early = ((spread - self.cadence.interval) / 2.0).clamp(0.0, 1.5) + unseen;
        let [needed, target] = [0.0, early].map(|room| match self.least_lead() {
            0 => in_time,
            _ => in_time.max(level + least + 0.5 + room),
        });
        let error = target - self.offset;

        if error >= -self.most_ahead && needed - self.offset <= self.scaled(JUMP_AHEAD) {
            self.offset += self.predicted_dilation(error, old_delay - self.delay.ticks());
        } else {
            self.offset = target;
        }
        if error < -self.most_ahead {
            self.measure_anew(newest);
        }
        self.offset = self.offset.max(newest + least - self.now);
    }

    /// Above 60 ticks a second, delays waver by more ticks, so thresholds keep their time.
    fn scaled(&self, ticks: f64) -> f64 {
        ticks * (self.ticks_per_second / 60.0).max(1.0)
    }

    /// `slid` is what a change of the input delay has added to the timeline already. Far ahead it
    /// slows to half speed, which is kinder than taking back what the player has seen.
    fn predicted_dilation(&self, error: f64, slid: f64) -> f64 {
        let most = MAX_DILATION * self.elapsed;
        let slid = slid.clamp(-most, most);
        let usual = (dilation(error, self.elapsed) + slid).clamp(-most, most) - slid;
        let extra = ((-error - self.scaled(FAR_AHEAD)) * 0.05).clamp(0.0, 0.5 - MAX_DILATION);
        usual - extra * self.elapsed
    }

    fn steer_relayed(&mut self, newest: f64) {
        let target = self.frames.as_ref().map_or(0.0, |it| it.longest.peak) + RELAY_MARGIN;
        let error = target - self.relay_delay;
        // At a low tick rate, ten ticks would take many seconds to make up.
        let most = (self.ticks_per_second / 2.0).clamp(4.0, 10.0);
        let smooth = error.abs() < most && self.relayed > 0.0;
        self.relay_delay += if smooth {
            dilation(error, self.elapsed)
        } else {
            error
        };
        self.relayed = (self.now - self.relay_delay).max(self.relayed).min(newest);
    }
}
