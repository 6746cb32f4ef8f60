//! A stand-in for a person: it looks at a client's view and sets that client's input.

use anyhow::Result;
use prediction::math::{Vec2, Vec3, Vec3Swizzles};
use prediction::{PredictionManager, Random};

use super::game::{Ammo, Ball, Controls, HALF_WIDTH, TICK_RATE};
use crate::run::{BotPlayer, Skill, own};

const TICKS_PER_GOAL: u64 = 2 * TICK_RATE as u64;
const TICKS_PER_SHOT: u64 = TICK_RATE as u64 / 2;
/// For each shot, the chance of a grenade as well, and of a flame if the target is in its range.
const GRENADE_CHANCE: f32 = 0.04;
const FLAME_CHANCE: f32 = 0.2;

/// Steers toward a random point, and picks another every two seconds. Twice a second it attacks the
/// nearest other ball, where that is drawn.
pub struct Bot {
    seed: u64,
    /// By how many metres its aim may be off.
    spread: f32,
    last_shot_interval: u64,
}

impl BotPlayer for Bot {
    fn new(seed: u64, skill: Skill) -> Self {
        Self {
            seed,
            spread: if skill == Skill::Best { 0.0 } else { 1.4 },
            last_shot_interval: 0,
        }
    }

    fn play(&mut self, client: &mut PredictionManager) -> Result<u32> {
        let own = own::<Ball>(client);
        let Some((ball, player)) = own.zip(client.local_player()) else {
            return Ok(0);
        };
        let (tick, player) = (client.local_tick(), u64::from(player.number()));
        let seed = Random::from_seed(self.seed).u64() ^ (player << 32);
        let goal = in_square(&mut Random::from_seed(seed ^ (tick / TICKS_PER_GOAL))) * HALF_WIDTH;
        let mut controls = Controls {
            movement: (goal - ball.position().xz()).clamp_length_max(1.0),
            ..Controls::default()
        };

        let others = client.view::<Ball>().filter(|other| !other.is_owner());
        let distance = |to: &Vec3| to.distance(ball.position());
        let target = others
            .map(|other| other.position())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        // An update may span several ticks, so the bot looks for a new interval and not for its
        // first tick.
        let shot_interval = (tick + 7 * player) / TICKS_PER_SHOT;
        let is_due =
            std::mem::replace(&mut self.last_shot_interval, shot_interval) != shot_interval;
        if let Some(target) = target {
            let mut random = Random::from_seed(!seed ^ shot_interval);
            let error = in_square(&mut random) * self.spread;
            let is_near = distance(&target) < Ammo::Flame.range();
            controls.aim = target + Vec3::new(error.x, 0.0, error.y);
            controls.shoot = is_due;
            controls.ignite = is_due && is_near && random.chance(FLAME_CHANCE);
            controls.throw = is_due && random.chance(GRENADE_CHANCE);
        }
        let presses = [controls.shoot, controls.ignite, controls.throw].map(u32::from);
        client.set_input(controls);
        Ok(presses.iter().sum())
    }
}

/// A point with both parts between -1 and 1.
fn in_square(random: &mut Random) -> Vec2 {
    Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0
}
