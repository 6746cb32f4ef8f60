//! A driver's bot. It chases a point down the road, and brakes for bends.

use anyhow::Result;
use prediction::Random;
use prediction::math::{Vec3, Vec3Swizzles};
use prediction::prelude::*;

use super::game::{Car, Marshal, Pedals, Ready, Stage, TRACK};
use crate::run::{BotPlayer, Skill, TICK_RATE, own};

/// It leaves the results up for this long.
const REST_SECONDS: f32 = 5.0;
/// It presses at most this often. Two presses in one tick would count as one.
const TICKS_PER_PRESS: u64 = TICK_RATE as u64 / 2;
const STUCK_TICKS: u64 = 2 * TICK_RATE as u64;
const TICKS_PER_LANE: u64 = 5 * TICK_RATE as u64;

/// Changes its lane at random, and minds no other car.
pub struct RallyBot {
    seed: u64,
    skill: Skill,
    last_press: u64,
    /// The last tick in which it made headway, or had no need to.
    last_moved: u64,
    /// The races that had been run when it last said so.
    ready_after: Option<u32>,
}

impl BotPlayer for RallyBot {
    fn new(seed: u64, skill: Skill) -> Self {
        Self {
            seed,
            skill,
            last_press: 0,
            last_moved: 0,
            ready_after: None,
        }
    }

    fn play(&mut self, client: &mut PredictionManager) -> Result<u32> {
        let (Some(marshal), Some(car)) = (client.view::<Marshal>().next(), own::<Car>(client))
        else {
            return Ok(0);
        };
        let (tick, pose, speed) = (client.local_tick(), car.pose(), car.vehicle.forward_speed());
        let seed = Random::from_seed(self.seed).u64() ^ (u64::from(car.slot) << 32);
        let lane = Random::from_seed(!seed ^ (tick / TICKS_PER_LANE)).range(-4.0..4.0);
        let daring: f32 = Random::from_seed(seed).range(0.9..1.05)
            * if self.skill == Skill::Best { 1.0 } else { 0.82 };

        let here = TRACK.nearest(pose.position).0;
        let ahead = here + 4 + (speed.max(0.0) / 6.0) as usize;
        let goal = TRACK.point(ahead).xz() + TRACK.direction(ahead).perp() * lane;
        let bearing = (pose.rotation * Vec3::NEG_Z)
            .xz()
            .angle_to(goal - pose.position.xz());
        let bend = TRACK
            .direction(here + 3)
            .angle_to(TRACK.direction(here + 14))
            .abs();
        let safe_speed = daring * (17.0 / bend.max(0.1).sqrt()).min(36.0);
        let mut pedals = Pedals {
            throttle: ((safe_speed - speed) * 0.5 + 0.5).clamp(-1.0, 1.0),
            steering: (2.2 * bearing).clamp(-1.0, 1.0),
            ..Pedals::default()
        };

        if marshal.stage() != Stage::Racing || speed > 3.0 {
            self.last_moved = tick;
        }
        if marshal.stage() == Stage::Racing
            && tick >= self.last_press + TICKS_PER_PRESS
            && !client.is_paused()
        {
            pedals.respawn = tick > self.last_moved + STUCK_TICKS || car.has_missed_checkpoint();
            pedals.boost =
                car.boost_charge() >= 1.0 && safe_speed > speed + 8.0 && bearing.abs() < 0.2;
            if pedals.respawn || pedals.boost {
                (self.last_press, self.last_moved) = (tick, tick);
            }
        }
        let has_rested = marshal.stage() == Stage::Waiting
            && (marshal.races == 0 || marshal.seconds() > REST_SECONDS);
        if has_rested && self.ready_after.replace(marshal.races) != Some(marshal.races) {
            client.send_to_server(Ready)?;
        }
        let presses = u32::from(pedals.respawn) + u32::from(pedals.boost);
        client.set_input(pedals);
        Ok(presses)
    }
}
