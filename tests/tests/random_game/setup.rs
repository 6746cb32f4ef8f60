//! What a seed decides before its game starts, and the phases of that game.

use prediction::{Random, Replay, Replication};

use crate::random::Draw;

/// Hooks read it as a resource.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub seed: u64,
    pub tick_rate: u32,
    pub replication: Replication,
    pub hosted: bool,
    pub hides_by_call: bool,
    pub hides_by_distance: bool,
    /// Without them there are still characters on a floor.
    pub bodies: bool,
    /// States of several packets.
    pub large_states: bool,
    pub max_packets_per_tick: usize,
    pub replay: Replay,
    pub input_delay: InputDelay,
    pub send_rate: u32,
    /// Of most types that take part in the chaos, and of the markers.
    pub refresh_rate: Option<u32>,
    /// Whether the server changes budgets and priorities during the chaos.
    pub budgets: bool,
    /// Whether there are also joints, cars, hitboxes and sweeps, if there are bodies.
    pub machines: bool,
    /// Whether there are groups, viewpoints, private fields, a state machine and levels.
    pub whole_match: bool,
    pub pauses: bool,
    pub kill_cams: bool,
}

/// In ticks.
#[derive(Clone, Copy, Debug)]
pub enum InputDelay {
    Fixed(u32),
    AutomaticUpTo(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Everything happens at once, and links and clients fail.
    Chaos,
    /// Links are clean, and clients catch up.
    Recovery,
    /// Only the markers move, so that it is known what the view must draw.
    Steady,
    /// Nothing moves, and clients must converge.
    Rest,
    Over,
}

impl Setup {
    pub fn of(seed: u64) -> Self {
        let mut random = Random::from_seed(seed);
        let tick_rate = random.one_of([7, 20, 30, 30, 60, 60, 60, 128]);
        let deterministic = random.chance(0.3);
        Self {
            seed,
            tick_rate,
            replication: if deterministic {
                Replication::Deterministic
            } else {
                Replication::State
            },
            hosted: random.chance(0.3),
            hides_by_call: random.chance(0.6) && !deterministic,
            bodies: random.chance(0.5),
            hides_by_distance: random.chance(0.3) && !deterministic,
            large_states: random.chance(0.3),
            max_packets_per_tick: random.one_of([2, 32, 32]),
            replay: if random.chance(0.1) {
                Replay::Always
            } else {
                Replay::default()
            },
            input_delay: match (random.range(0..4u32), random.range(1..=tick_rate / 4)) {
                (0, ticks) => InputDelay::Fixed(ticks.min(8)),
                (1, ticks) => InputDelay::AutomaticUpTo(ticks),
                _ => InputDelay::Fixed(0),
            },
            send_rate: random.one_of([
                tick_rate,
                tick_rate,
                tick_rate,
                tick_rate.min(25),
                tick_rate.min(15),
            ]),
            refresh_rate: random.chance(0.4).then(|| random.one_of([2, 3, 6])),
            budgets: random.chance(0.3),
            machines: random.chance(0.5),
            whole_match: random.chance(0.5),
            pauses: random.chance(0.3),
            kill_cams: random.chance(0.3),
        }
    }

    pub fn hides(&self) -> bool {
        self.hides_by_call || self.hides_by_distance
    }

    pub fn has_machines(&self) -> bool {
        self.bodies && self.machines
    }

    pub fn has_secrets(&self) -> bool {
        self.whole_match && self.replication == Replication::State
    }

    pub fn ticks(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.tick_rate)) as u64
    }

    pub fn phase(&self, tick: u64) -> Phase {
        match tick / u64::from(self.tick_rate) {
            ..6 => Phase::Chaos,
            6..10 => Phase::Recovery,
            10..15 => Phase::Steady,
            15..16 => Phase::Rest,
            16.. => Phase::Over,
        }
    }
}
