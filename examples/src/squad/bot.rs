//! A soldier's bot. It knows only what its client draws, so it can't see through walls or far away.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use prediction::Random;
use prediction::math::{Vec2, Vec3, Vec3Swizzles};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::game::{
    Controls, MAGAZINE, RANGE, Ready, Referee, Say, Soldier, Stage, WALLS, is_in_sight,
};
use crate::run::{BotPlayer, Skill, TICK_RATE, own};

/// It makes up its mind this often. Two presses never share a tick, where they would count as one.
const TICKS_PER_DECISION: u64 = TICK_RATE as u64 / 3;
const CALLS: [&str; 4] = ["Contact!", "Enemy ahead", "Cover me", "I see one"];

/// Roams the middle of the map, and strafes while it shoots.
pub struct SquadBot {
    seed: u64,
    skill: Skill,
    /// The number of its last decision, and what that was.
    decision: u64,
    goal: Vec2,
    movement: Vec2,
    aim_error: Vec3,
    /// Decisions for which it has had an enemy in sight.
    alert: u32,
    look: Vec2,
    has_said_ready: bool,
}

impl BotPlayer for SquadBot {
    fn new(seed: u64, skill: Skill) -> Self {
        let (goal, movement, look) = Default::default();
        Self {
            seed,
            skill,
            decision: 0,
            goal,
            movement,
            aim_error: Vec3::ZERO,
            alert: 0,
            look,
            has_said_ready: false,
        }
    }

    fn play(&mut self, client: &mut PredictionManager) -> Result<u32> {
        let stage = client.view::<Referee>().next().map(|it| it.stage());
        let (Some(stage), Some(me), Some(player)) =
            (stage, own::<Soldier>(client), client.local_player())
        else {
            return Ok(0);
        };
        let (eyes, player) = (me.eyes().position, u64::from(player.number()));
        let is_fighting = stage == Stage::Playing && !me.is_down();
        let target = is_fighting.then(|| nearest_enemy(client, &me)).flatten();

        let (mut controls, mut call) = (Controls::default(), None);
        let decision = (client.local_tick() + 3 * player) / TICKS_PER_DECISION;
        if decision > self.decision {
            self.decision = decision;
            let mut random =
                Random::from_seed(Random::from_seed(self.seed).u64() ^ (player << 32) ^ decision);
            self.decide(client, me.pose().position, target, &mut random);
            controls.rocket = self.alert > 1 && me.weapons.rockets > 0 && random.chance(0.06);
            controls.jump = is_fighting && random.chance(0.04);
            controls.reload = is_fighting && target.is_none() && me.weapons.bullets < MAGAZINE / 2;
            call = (self.alert == 1 && random.chance(0.1))
                .then(|| CALLS[random.range(0..4u32) as usize]);
        }

        let toward = match target {
            Some(target) => target + self.aim_error - eyes,
            None if is_fighting => self.movement.extend(0.0).xzy(),
            None => -eyes.with_y(0.0),
        };
        let wanted = Vec2::new(
            (-toward.x).atan2(-toward.z),
            toward.y.atan2(toward.xz().length()),
        );
        let turn = Vec2::new(wrapped(wanted.x - self.look.x), wanted.y - self.look.y);
        self.look += turn.clamp_length_max(0.12);
        self.look.x = wrapped(self.look.x);
        (controls.yaw, controls.pitch) = self.look.into();
        controls.movement = if is_fighting {
            self.movement
        } else {
            Vec2::ZERO
        };
        let reaction = if self.skill == Skill::Best { 1 } else { 2 };
        controls.trigger = target.is_some() && self.alert >= reaction && turn.length() < 0.12;

        let presses = [controls.rocket, controls.jump, controls.reload].map(u32::from);
        client.set_input(controls);
        if let Some(call) = call {
            client.send_to_server(Say(call.into()))?;
        }
        if !std::mem::replace(&mut self.has_said_ready, stage == Stage::Lobby)
            && stage == Stage::Lobby
        {
            client.send_to_server(Ready)?;
        }
        Ok(presses.iter().sum())
    }
}

impl SquadBot {
    fn decide(
        &mut self,
        client: &PredictionManager,
        at: Vec3,
        target: Option<Vec3>,
        random: &mut Random,
    ) {
        self.alert = if target.is_some() { self.alert + 1 } else { 0 };
        let spread = if self.skill == Skill::Best { 0.45 } else { 0.9 };
        self.aim_error = Vec3::from([(); 3].map(|()| random.range(-spread..spread)));
        if self.goal.distance(at.xz()) < 3.0 || random.chance(0.05) {
            self.goal = Vec2::new(random.range(-24.0..24.0), random.range(-14.0..14.0));
        }
        let wish = match target {
            Some(target) => (target - at).xz().perp() * if random.chance(0.5) { 1.0 } else { -1.0 },
            None => self.goal - at.xz(),
        };
        // It always turns the same way, which takes it around an obstacle.
        let mut ways = (0..8u8)
            .map(|n| Vec2::from_angle(f32::from(n) * TAU / 8.0).rotate(wish.normalize_or(Vec2::X)));
        let is_free = |way: &Vec2| {
            let (ray, walls) = (
                Ray::new(at, way.extend(0.0).xzy()),
                QueryFilter::default().layers(WALLS),
            );
            client
                .drawn_physics()
                .shape_cast(QueryShape::ball(0.3), ray, 2.0, walls)
                .is_none()
        };
        self.movement = ways.find(is_free).unwrap_or_default();
    }
}

/// The chest of the nearest enemy that it could hit.
fn nearest_enemy(client: &PredictionManager, me: &Soldier) -> Option<Vec3> {
    let eyes = me.eyes().position;
    let enemies = client
        .view::<Soldier>()
        .filter(|it| it.team != me.team && !it.is_down());
    enemies
        .map(|it| it.pose().position + Vec3::Y * 0.3)
        .filter(|at| at.distance(eyes) < RANGE - 4.0 && is_in_sight(client, eyes, *at))
        .min_by(|a, b| a.distance(eyes).total_cmp(&b.distance(eyes)))
}

/// The same angle, within half a turn of zero.
pub fn wrapped(radians: f32) -> f32 {
    (radians + PI).rem_euclid(TAU) - PI
}
