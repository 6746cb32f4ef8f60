//! A player's soldier.

use std::f32::consts::TAU;

use prediction::math::{Quat, Vec2, Vec3};
use prediction::prelude::*;
use prediction::{Pose, Random};
use prediction_physics::prelude::*;

use super::limbs::{Animation, EYES};
use super::referee::{self, Kill, Stage};
use super::rocket::Rocket;
use super::team::{CAPSULES, Team, WALLS};
use super::weapons::{Damage, Weapons};

const SPEED: f32 = 5.5;
const JUMP_SPEED: f32 = 6.4;
const GRAVITY: f32 = 16.0;
/// A player hears of their death a round trip late. The soldier fights on for this long, so that the
/// shots that they saw land meanwhile do count.
const LAST_BREATH_SECONDS: f32 = 0.3;
const RESPAWN_SECONDS: f32 = 4.0;

/// What a player sends each tick.
#[derive(Input, Default)]
pub struct Controls {
    /// Along x and z, up to a length of 1.
    #[predicted(precision = 0.02, range = -1.0..=1.0)]
    pub movement: Vec2,
    /// To the left of north, in radians.
    #[predicted(precision = 0.0005, range = -3.15..=3.15)]
    pub yaw: f32,
    /// Above the horizon.
    #[predicted(precision = 0.0005, range = -1.5..=1.5)]
    pub pitch: f32,
    /// The rifle fires while this is held.
    pub trigger: bool,
    /// Launches one.
    #[predicted(edge)]
    pub rocket: bool,
    /// Only from the ground.
    #[predicted(edge)]
    pub jump: bool,
    /// Before the magazine is empty.
    #[predicted(edge)]
    pub reload: bool,
    /// Bots never do.
    pub wants_kill_cam: bool,
}

#[derive(Predicted)]
enum Life {
    Alive,
    Down { by: IdentityId },
}

/// Runs, jumps and shoots.
#[predicted]
pub struct Soldier {
    #[module]
    character: PredictedCharacter,
    #[module]
    hittable: ColliderRollback,
    #[module]
    life: PredictedStateMachine<Life>,
    /// Blank for all but the owner.
    #[module]
    #[predicted(owner_only)]
    pub weapons: Weapons,
    /// They are drawn too, so what you see is what you hit.
    #[module]
    #[predicted(derived)]
    pub hitboxes: [PredictedHitbox; 8],
    /// What poses them.
    pub animation: Animation,
    #[predicted(owner_only)]
    rise: f32,
    /// From 100 down.
    pub health: u8,
    /// Its side.
    pub team: Team,
    /// How often it has been put at a spawn point.
    pub respawns: u32,
    /// Only for the report.
    #[predicted(owner_only)]
    pub presses: u32,
    #[predicted(server_only)]
    wants_kill_cam: bool,
}

#[identity]
impl PredictedIdentity for Soldier {
    type Input = Controls;
    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn sanitize_input(input: &mut Controls) {
        input.movement = input.movement.clamp_length_max(1.0);
    }

    fn derive(&mut self) {
        self.hitboxes = self.animation.hitboxes(self.team.layer());
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if let Life::Down { by } = *self.life.state()
            && self.wants_kill_cam
            && self.life.ticks_in_state() == 1
            && let Some((victim, killer)) = sim.owner().zip(sim.owner_of(by))
        {
            sim.send_kill_cam(victim, killer, [by]);
        }
    }

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        self.wants_kill_cam = input.wants_kill_cam;
        self.presses += [input.rocket, input.jump, input.reload]
            .map(u32::from)
            .iter()
            .sum::<u32>();
        let seconds_down = if self.is_down() {
            self.life.time_in_state()
        } else {
            0.0
        };
        if seconds_down >= RESPAWN_SECONDS {
            self.respawn(sim.random());
            return sim.reset_interpolation();
        }
        if seconds_down > LAST_BREATH_SECONDS {
            self.animation.fall = (self.animation.fall + 3.0 * sim.delta()).min(1.0);
            return self.walk(&Controls::default(), sim);
        }

        self.character
            .set_rotation(Quat::from_rotation_y(input.yaw));
        self.animation.pitch = input.pitch;
        let stage = referee::stage(sim);
        if matches!(stage, Stage::Lobby | Stage::Playing) {
            self.fight(input, sim);
        }
        match stage {
            Stage::Loading | Stage::Countdown => self.walk(&Controls::default(), sim),
            _ => self.walk(input, sim),
        }
    }

    #[on]
    fn hurt(&mut self, damage: &Damage, sim: &mut Sim) {
        if self.is_down() || referee::stage(sim) != Stage::Playing {
            return;
        }
        self.health = self.health.saturating_sub(damage.points);
        if self.health == 0 {
            self.life.set(Life::Down { by: damage.by });
            if let Some((victim, by)) = sim.owner().zip(sim.owner_of(damage.by)) {
                sim.broadcast(Kill {
                    victim,
                    by,
                    blow: damage.blow,
                });
            }
        }
    }
}

impl Soldier {
    pub(super) fn new(team: Team, random: Random) -> Self {
        let capsule = PredictedCollider::capsule(0.55, 0.35)
            .with_layers(CAPSULES)
            .with_collision_mask(WALLS);
        Self {
            character: PredictedCharacter::new(capsule)
                .at(team.spawn_point(random))
                .with_accuracy(FloatAccuracy::Medium),
            hittable: ColliderRollback::new(),
            life: PredictedStateMachine::new(Life::Alive),
            weapons: Weapons::loaded(),
            hitboxes: Default::default(),
            animation: Animation::default(),
            rise: 0.0,
            health: 100,
            team,
            respawns: 0,
            presses: 0,
            wants_kill_cam: false,
        }
    }

    /// The caller resets the interpolation.
    pub(super) fn respawn(&mut self, random: Random) {
        *self = Self {
            respawns: self.respawns + 1,
            presses: self.presses,
            ..Self::new(self.team, random)
        };
    }

    fn fight(&mut self, input: &Controls, sim: &Sim) {
        let eyes = self.eyes();
        let (ray, enemy) = (
            Ray::new(eyes.position, eyes.rotation * Vec3::NEG_Z),
            self.team.enemy(),
        );
        if input.reload {
            self.weapons.start_reloading();
        }
        if input.rocket && self.weapons.take_rocket() {
            Rocket::launch(ray, enemy, sim);
        } else if input.trigger {
            self.weapons.shoot(ray, enemy, sim);
        }
    }

    fn walk(&mut self, input: &Controls, sim: &mut Sim) {
        if self.character.is_grounded() {
            self.rise = if input.jump { JUMP_SPEED } else { 0.0 };
        }
        self.rise -= GRAVITY * sim.delta();
        let velocity = Vec3::new(
            input.movement.x * SPEED,
            self.rise,
            input.movement.y * SPEED,
        );
        self.character.move_by(velocity * sim.delta(), sim);

        let Animation { stride, pace, .. } = &mut self.animation;
        let wanted = input.movement.length();
        *pace += (wanted - *pace).clamp(-0.1, 0.1);
        *stride = (*stride + 11.0 * *pace * sim.delta()) % TAU;
    }

    /// Its centre, and the way that it faces.
    pub fn pose(&self) -> Pose {
        self.character.transform().pose()
    }

    /// Where it looks and shoots from, along negative z.
    pub fn eyes(&self) -> Pose {
        self.pose() * Pose::new(EYES, Quat::from_rotation_x(self.animation.pitch))
    }

    /// Whether it waits to respawn.
    pub fn is_down(&self) -> bool {
        matches!(self.life.state(), Life::Down { .. })
    }
}
