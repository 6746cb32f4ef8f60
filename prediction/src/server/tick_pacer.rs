//! Turns the time that a server's loop passes into ticks.
//!
//! A loop that passes the wall time to a server whose ticks take too long asks for more of them each
//! time, until every update is a burst of the longest kind. The server reads no clock, but sees that
//! spiral: the time between updates grows in proportion to the ticks that it runs. It then runs few
//! ticks in each update, so that the game slows evenly.

use std::time::Duration;

use crate::settings::Settings;

/// The most ticks in one update of an overloaded server.
const OVERLOADED_TICKS: f64 = 2.0;
/// Fewer updates in a row than this may be chance.
const EVIDENCE: u32 = 3;

/// A *cost* is the time since the last update over the ticks that it ran, both in ticks.
#[derive(Clone, Copy, Default)]
enum Load {
    #[default]
    KeepingUp,
    /// Several updates in a row have had about this cost, which is above one.
    FallingBehind {
        cost: f64,
        first_ticks: u32,
        updates: u32,
    },
    /// `exceptions` counts the updates in a row that have not looked like it.
    Overloaded { cost: f64, exceptions: u32 },
}

impl Load {
    fn next(self, ticks: u32, elapsed: f64, longest: f64) -> Self {
        let now = elapsed / f64::from(ticks);
        let behind = ticks > 0 && now > 1.0;
        match self {
            Self::Overloaded { cost, .. } if behind && now < 2.0 * cost => Self::Overloaded {
                cost,
                exceptions: 0,
            },
            Self::Overloaded { cost, exceptions } if exceptions + 1 < EVIDENCE => {
                let exceptions = exceptions + 1;
                Self::Overloaded { cost, exceptions }
            }
            _ if !behind => Self::KeepingUp,
            Self::FallingBehind {
                cost,
                first_ticks,
                updates,
            } if (0.75..=1.33).contains(&(now / cost)) => {
                let (cost, updates) = (now, updates.saturating_add(1));
                if elapsed > longest && updates >= EVIDENCE && ticks >= 3 * first_ticks {
                    Self::Overloaded {
                        cost,
                        exceptions: 0,
                    }
                } else {
                    Self::FallingBehind {
                        cost,
                        first_ticks,
                        updates,
                    }
                }
            }
            _ => Self::FallingBehind {
                cost: now,
                first_ticks: ticks,
                updates: 1,
            },
        }
    }
}

#[derive(Default)]
pub(super) struct TickPacer {
    /// The ticks that are due, with the fraction of the next.
    due: f64,
    /// How many the last update ran.
    ticks: u32,
    load: Load,
}

impl TickPacer {
    /// One that is so far into a tick.
    pub fn at(fraction: f64) -> Self {
        let due = if (0.0..=1.0).contains(&fraction) {
            fraction
        } else {
            0.0
        };
        Self {
            due,
            ..Self::default()
        }
    }

    /// The fraction of a tick that has passed since the last one.
    pub fn fraction(&self) -> f64 {
        self.due.min(1.0)
    }

    /// Starts an update, and gives the time that it skips.
    pub fn advance(&mut self, elapsed: Duration, settings: &Settings) -> Duration {
        let longest = settings.longest_update();
        let [passed, most] = [elapsed, longest].map(|it| settings.fractional_ticks(it));
        self.load = self
            .load
            .next(std::mem::take(&mut self.ticks), passed, most);
        let simulated = match self.load {
            Load::Overloaded { .. } => elapsed.min(settings.duration(OVERLOADED_TICKS)),
            _ => elapsed.min(longest),
        };
        self.due += settings.fractional_ticks(simulated);
        elapsed - simulated
    }

    /// Takes a tick that is due, and says how many this update has run before it.
    pub fn take_tick(&mut self) -> Option<u32> {
        (self.due >= 1.0).then(|| {
            self.due -= 1.0;
            self.ticks += 1;
            self.ticks - 1
        })
    }
}
