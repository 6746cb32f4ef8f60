//! Pickups: a client takes one at once, and it comes back if the server disagrees.

use prediction::math::Vec2;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::hero::{Hero, Reward};
use super::level::COINS;

const SECONDS_BETWEEN_ROUNDS: f32 = 5.0;

/// The event of a coin being taken.
#[derive(Predicted)]
pub struct Collected {
    /// Where it was.
    pub at: Vec2,
}

/// A sensor that goes to the first hero to touch it.
#[predicted]
pub struct Coin {
    #[module]
    transform: PredictedTransform,
    #[module]
    sensor: PredictedCollider2D,
}

#[identity]
impl PredictedIdentity for Coin {
    /// Commands take effect when this returns, so a second hero in the same tick finds no coin.
    #[on]
    fn touched(&mut self, touch: &TriggerEnter2D, sim: &mut Sim) {
        if sim.get::<Hero>(touch.other).is_ok() {
            sim.signal(touch.other, Reward);
            sim.emit(Collected {
                at: self.position(),
            });
            sim.despawn(sim.id());
        }
    }
}

impl Coin {
    /// In metres.
    pub const RADIUS: f32 = 0.3;

    fn at(position: Vec2) -> Self {
        Self {
            transform: PredictedTransform::at(position.extend(0.0)),
            sensor: PredictedCollider2D::ball(Self::RADIUS).sensor(),
        }
    }

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.transform.position().truncate()
    }
}

/// Lays the coins out, and again a while after the last has gone. An identity needs no transform.
#[predicted]
#[derive(Default)]
pub struct CoinSpawner {
    #[module]
    pause: TimerModule,
}

#[identity]
impl PredictedIdentity for CoinSpawner {
    fn initialize(&mut self, sim: &mut Sim) {
        lay_out(sim);
    }

    fn simulate(&mut self, sim: &mut Sim) {
        if self.pause.just_ended() {
            lay_out(sim);
        } else if !self.pause.is_running() && sim.others::<Coin>().next().is_none() {
            self.pause.start(SECONDS_BETWEEN_ROUNDS);
        }
    }
}

impl CoinSpawner {
    /// Between rounds, the seconds until the next.
    pub fn next_round(&self) -> Option<f32> {
        self.pause.is_running().then(|| self.pause.remaining())
    }
}

fn lay_out(sim: &Sim) {
    for position in COINS {
        sim.spawn(Coin::at(position));
    }
}
