//! Health, and the fire that eats it.

use prediction::prelude::*;

const FULL_HEALTH: u32 = 100;
const BURN_PULSES: u8 = 12;
const SECONDS_PER_PULSE: f32 = 0.25;
const DAMAGE_PER_PULSE: u32 = 3;

/// The signal that hurts whatever has [`Health`]. Anything else ignores it.
pub struct Damage {
    pub points: u32,
    /// The ball that is to blame.
    pub by: IdentityId,
}

impl Signal for Damage {}

/// The signal that asks an identity to catch fire, since only it can add its own modules.
pub struct Ignite {
    /// The ball that is to blame.
    pub by: IdentityId,
}

impl Signal for Ignite {}

/// A static module: a field of its identity.
#[predicted]
pub struct Health {
    points: u32,
    finished_by: Option<IdentityId>,
}

#[module]
impl PredictedModule for Health {
    #[on]
    fn hurt(&mut self, damage: &Damage, _sim: &mut Sim) {
        self.points = self.points.saturating_sub(damage.points);
        if self.points == 0 {
            self.finished_by.get_or_insert(damage.by);
        }
    }
}

impl Health {
    pub(super) fn full() -> Self {
        Self {
            points: FULL_HEALTH,
            finished_by: None,
        }
    }

    /// Who took the last point, if none is left.
    pub(super) fn finished_by(&self) -> Option<IdentityId> {
        self.finished_by
    }

    /// What is left, out of 100.
    pub fn points(&self) -> u32 {
        self.points
    }
}

/// A dynamic module: added when a ball catches fire, and gone three seconds later.
#[predicted]
pub struct Burn {
    #[module]
    next_pulse: TimerModule,
    pulses_left: u8,
    by: IdentityId,
}

#[module(dynamic)]
impl PredictedModule for Burn {
    fn simulate(&mut self, sim: &mut Sim) {
        if !self.next_pulse.just_ended() {
            return;
        }
        let (points, by) = (DAMAGE_PER_PULSE, self.by);
        sim.signal(sim.id(), Damage { points, by });
        self.pulses_left = self.pulses_left.saturating_sub(1);
        if self.pulses_left == 0 {
            sim.dispose_this_module();
        } else {
            self.next_pulse.start(SECONDS_PER_PULSE);
        }
    }
}

impl Burn {
    pub(super) fn lit_by(by: IdentityId) -> Self {
        Self {
            next_pulse: TimerModule::started(SECONDS_PER_PULSE),
            pulses_left: BURN_PULSES,
            by,
        }
    }
}
