//! A game's numbers, and their checks.

use std::time::Duration;

use super::client_limits::ClientLimits;
use super::range::within;
use super::send_schedule::SendSchedule;
use crate::error::Error;

/// When a client replays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replay {
    /// Only when something that the prediction used was wrong.
    #[default]
    OnMismatch,
    /// After every server frame. Slower, with the same result: for tests and profiling.
    Always,
}

/// What the server sends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replication {
    /// The state of whatever changed. It works with any game, and can hide identities.
    #[default]
    State,
    /// Each tick's inputs, from which clients work out the state. The traffic does not grow with the
    /// world, but the simulation must give the same bits on every peer.
    Deterministic,
}

/// By how many ticks the local player's inputs are put off.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InputDelay {
    Fixed(u32),
    /// The round trip, up to this.
    Automatic(u32),
}

impl InputDelay {
    /// Half of how early a server takes an input.
    const LIMIT: u32 = 32;

    pub fn least(self) -> u32 {
        match self {
            Self::Fixed(ticks) => ticks,
            Self::Automatic(_) => 0,
        }
    }

    pub fn most(self) -> u32 {
        let (Self::Fixed(ticks) | Self::Automatic(ticks)) = self;
        ticks
    }

    fn check(self) -> Result<(), Error> {
        let setting = match self {
            Self::Fixed(_) => "input_delay",
            Self::Automatic(_) => "automatic_input_delay",
        };
        within(setting, self.most(), 0, Self::LIMIT)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub replication: Replication,
    pub limits: ClientLimits,
    pub tick_rate: u32,
    /// None for every tick.
    pub send_rate: Option<u32>,
    /// In bytes a second, for each client.
    pub bandwidth: Option<u32>,
    pub seed: u64,
    pub replay: Replay,
    pub max_prediction: Duration,
    pub input_repeat: Duration,
    pub input_delay: InputDelay,
    pub timeout: Duration,
    pub max_players: usize,
    pub max_identities: usize,
    pub max_packets_per_tick: usize,
    pub max_lag_compensation: Duration,
    pub max_relayed_lag_compensation: Duration,
    pub forward_view_offsets: bool,
    pub kill_cam: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            replication: Replication::default(),
            limits: ClientLimits::default(),
            tick_rate: 60,
            send_rate: None,
            bandwidth: None,
            seed: 0,
            replay: Replay::default(),
            max_prediction: Duration::from_millis(1500),
            input_repeat: Duration::from_millis(250),
            input_delay: InputDelay::Fixed(0),
            timeout: Duration::from_secs(10),
            max_players: 128,
            max_identities: 100_000,
            max_packets_per_tick: 32,
            max_lag_compensation: Duration::from_millis(150),
            max_relayed_lag_compensation: Duration::from_millis(600),
            forward_view_offsets: true,
            kill_cam: None,
        }
    }
}

impl Settings {
    pub const MAX_PLAYERS: usize = 4096;
    /// A handshake takes a few ticks, however short the round trip.
    const MIN_TIMEOUT_TICKS: u64 = 8;

    pub fn check(&self) -> Result<(), Error> {
        let millis = Duration::from_millis;
        self.limits.check()?;
        self.input_delay.check()?;
        within("tick_rate", self.tick_rate, 1, 240)?;
        within(
            "max_prediction",
            self.max_prediction,
            millis(100),
            millis(4000),
        )?;
        within("input_repeat", self.input_repeat, millis(0), millis(1000))?;
        // Ticks travel as 16 bits, which are unambiguous for 136 s at the highest rate.
        within("timeout", self.timeout, millis(500), millis(120_000))?;
        let (ticks, least) = (self.ticks(self.timeout), Self::MIN_TIMEOUT_TICKS);
        if ticks < least {
            let problem = format!("must last at least {least} ticks, not {ticks}");
            return Err(Error::setting("timeout", problem));
        }
        within(
            "max_lag_compensation",
            self.max_lag_compensation,
            millis(0),
            millis(1000),
        )?;
        within(
            "max_relayed_lag_compensation",
            self.max_relayed_lag_compensation,
            millis(0),
            millis(2000),
        )?;
        if let Some(length) = self.kill_cam {
            within("kill_cam", length, millis(100), millis(30_000))?;
        }
        within("max_players", self.max_players, 1, Self::MAX_PLAYERS)?;
        within("max_identities", self.max_identities, 1, 1_000_000)?;
        within("max_packets_per_tick", self.max_packets_per_tick, 2, 64)?;
        check_bandwidth("bandwidth", self.bandwidth)?;
        self.send_rate
            .map_or(Ok(()), |rate| self.check_send_rate(rate))
    }

    fn check_send_rate(&self, rate: u32) -> Result<(), Error> {
        within("send_rate", rate, 1, self.tick_rate)?;
        let interval = self.sends().interval();
        let setting = if interval >= self.max_prediction_ticks() {
            "max_prediction"
        } else if 2 * interval > self.ticks(self.timeout) {
            "timeout"
        } else {
            return Ok(());
        };
        let problem = format!("of {rate} leaves gaps too long for `{setting}`: raise one of them");
        Err(Error::setting("send_rate", problem))
    }

    pub fn sends(&self) -> SendSchedule {
        SendSchedule::new(self.send_rate.unwrap_or(self.tick_rate), self.tick_rate)
    }

    /// The ticks of which a client has states. In deterministic mode it works out those in between.
    pub fn verified_ticks(&self) -> SendSchedule {
        match self.replication {
            Replication::State => self.sends(),
            Replication::Deterministic => SendSchedule::EVERY_TICK,
        }
    }

    /// The whole ticks that cover `time`.
    pub fn ticks(&self, time: Duration) -> u64 {
        (time.as_nanos() * u128::from(self.tick_rate)).div_ceil(1_000_000_000) as u64
    }

    pub fn fractional_ticks(&self, time: Duration) -> f64 {
        time.as_secs_f64() * f64::from(self.tick_rate)
    }

    pub fn duration(&self, ticks: f64) -> Duration {
        Duration::from_secs_f64(ticks.max(0.0) / f64::from(self.tick_rate))
    }

    /// The most ticks that a client may be ahead of the newest server frame.
    pub fn max_prediction_ticks(&self) -> u64 {
        self.ticks(self.max_prediction).max(4)
    }

    /// How many ticks of poses lag compensation keeps.
    pub fn rewind_ticks(&self) -> u64 {
        self.ticks(
            self.max_lag_compensation
                .max(self.max_relayed_lag_compensation),
        ) + u64::from(self.input_delay.most())
            + self.verified_ticks().interval()
            + 1
    }

    /// The age in ticks beyond which a state no longer serves as a baseline.
    pub fn baseline_window(&self) -> u64 {
        self.ticks(Duration::from_secs(4)).max(64)
    }

    /// The most time that one update simulates. The rest of a longer one is skipped.
    pub fn longest_update(&self) -> Duration {
        Duration::from_millis(250).max(self.duration(2.0))
    }
}

/// The least leaves room for states beside ten headers a second.
pub(crate) fn check_bandwidth(
    setting: &'static str,
    bytes_per_second: Option<u32>,
) -> Result<(), Error> {
    bytes_per_second.map_or(Ok(()), |bytes| within(setting, bytes, 500, u32::MAX))
}

pub(crate) fn check_priority(setting: &'static str, priority: f32) -> Result<(), Error> {
    within(setting, priority, 0.01, 100.0)
}
