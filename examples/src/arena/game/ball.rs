//! A player's ball.

use prediction::Pose;
use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::grenade::Grenade;
use super::health::{Burn, Health, Ignite};
use super::level::{self, Knockback};
use super::weapon::{Ammo, Weapon};

const MASS: f32 = 10.0;
/// In newtons, at full push.
const FORCE: f32 = 200.0;
/// Strong, so that a ball soon stops when its player lets go.
const DAMPING: f32 = 2.0;
const SECONDS_PER_GRENADE: f32 = 3.0;

/// What a player sends each tick. It is all in world space: the camera is the client's own affair.
#[derive(Input, Default)]
pub struct Controls {
    /// The push along x and z, up to a length of 1.
    #[predicted(precision = 0.01, range = -1.0..=1.0)]
    pub movement: Vec2,
    /// The point under the crosshair.
    #[predicted(precision = 0.01, range = -50.0..=50.0)]
    pub aim: Vec3,
    /// One click is one shot, whatever the frame rate and whichever packets are lost.
    #[predicted(edge)]
    pub shoot: bool,
    /// Sends a flame toward `aim`.
    #[predicted(edge)]
    pub ignite: bool,
    /// Throws a grenade to `aim`.
    #[predicted(edge)]
    pub throw: bool,
}

/// The event of a ball losing the last of its health.
#[derive(Predicted)]
pub struct Knockout {
    /// Whose ball it is.
    pub victim: Option<PlayerId>,
    /// Who did it, if they are still in the game.
    pub by: Option<PlayerId>,
    /// Where.
    #[predicted(precision = 0.01)]
    pub at: Vec3,
}

/// The message with which a player asks for kill-cams, or for no more. Bots never do.
#[derive(Predicted)]
pub struct WantsKillCam(pub bool);

impl Signal for WantsKillCam {}

/// The signal that a ball has knocked out another.
struct Scored;

impl Signal for Scored {}

/// A ball that its owner pushes around and shoots from.
#[predicted]
pub struct Ball {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
    #[module]
    health: Health,
    #[module]
    gun: Weapon,
    #[module]
    torch: Weapon,
    #[module]
    next_grenade: TimerModule,
    score: u32,
    respawns: u32,
    /// Who knocked it out in the last tick.
    knocked_out_by: Option<PlayerId>,
    wants_kill_cam: bool,
}

#[identity]
impl PredictedIdentity for Ball {
    type Input = Controls;
    /// Other players are drawn where they really were, rather than predicted.
    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn sanitize_input(input: &mut Controls) {
        input.movement = input.movement.clamp_length_max(1.0);
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if let Some((victim, by)) = sim.owner().zip(self.knocked_out_by)
            && self.wants_kill_cam
        {
            // Nothing is hidden in the arena, so there is nothing to reveal.
            sim.send_kill_cam(victim, by, []);
        }
    }

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        self.knocked_out_by = None;
        let push = Vec3::new(input.movement.x, 0.0, input.movement.y);
        self.body.add_force(push * FORCE, ForceMode::Force);

        let centre = self.position();
        if input.shoot {
            self.gun.fire::<Self>(centre, input.aim, sim);
        }
        if input.ignite {
            self.torch.fire::<Self>(centre, input.aim, sim);
        }
        if input.throw && !self.next_grenade.is_running() {
            self.next_grenade.start(SECONDS_PER_GRENADE);
            sim.spawn(Grenade::thrown(centre, input.aim, sim));
        }
    }

    /// By now all of this tick's damage is in, whatever the order in which it was dealt.
    fn post_simulate(&mut self, sim: &mut Sim) {
        let Some(by) = self.health.finished_by() else {
            return;
        };
        if by != sim.id() {
            sim.signal(by, Scored);
        }
        self.knocked_out_by = sim.owner_of(by);
        sim.emit(Knockout {
            victim: sim.owner(),
            by: self.knocked_out_by,
            at: self.position(),
        });
        self.respawn(sim);
    }

    #[on]
    fn knocked(&mut self, knockback: &Knockback, _sim: &mut Sim) {
        self.body.add_force(knockback.impulse, ForceMode::Impulse);
    }

    #[on]
    fn ignited(&mut self, ignite: &Ignite, sim: &mut Sim) {
        if sim.module::<Burn>().is_none() {
            sim.add_module(Burn::lit_by(ignite.by));
        }
    }

    #[on]
    fn asked(&mut self, wants: &WantsKillCam, _sim: &mut Sim) {
        self.wants_kill_cam = wants.0;
    }

    #[on]
    fn scored(&mut self, _: &Scored, _sim: &mut Sim) {
        self.score += 1;
    }
}

impl Ball {
    /// In metres.
    pub const RADIUS: f32 = 0.5;

    /// A ball at rest on the floor, at this x and z.
    pub fn at(position: Vec2) -> Self {
        Self {
            body: PredictedRigidbody::dynamic()
                .at(Vec3::new(position.x, Self::RADIUS, position.y))
                .with_mass(MASS)
                .with_linear_damping(DAMPING)
                .with_angular_damping(DAMPING)
                .with_accuracy(FloatAccuracy::Medium),
            collider: PredictedCollider::ball(Self::RADIUS),
            hittable: ColliderRollback::new(),
            health: Health::full(),
            gun: Weapon::loaded(Ammo::Bullet),
            torch: Weapon::loaded(Ammo::Flame),
            next_grenade: TimerModule::new(),
            score: 0,
            respawns: 0,
            knocked_out_by: None,
            wants_kill_cam: false,
        }
    }

    fn respawn(&mut self, sim: &mut Sim) {
        self.respawns += 1;
        self.health = Health::full();
        sim.dispose_module::<Burn>();
        self.body.set_position(level::drop_point(sim));
        self.body.set_velocity(Vec3::ZERO);
        // A teleport: no peer interpolates it, and no shot can hit the ball in between.
        sim.reset_interpolation();
    }

    /// Its centre.
    pub fn position(&self) -> Vec3 {
        self.body.position()
    }

    /// Its centre and rotation.
    pub fn pose(&self) -> Pose {
        self.body.transform().pose()
    }

    /// What it can still take.
    pub fn health(&self) -> &Health {
        &self.health
    }

    /// How many others it has knocked out.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// How often it has been knocked out.
    pub fn respawns(&self) -> u32 {
        self.respawns
    }

    /// How ready its gun, its torch and its next grenade are, each from 0 to 1.
    pub fn readiness(&self) -> [f32; 3] {
        let grenade = 1.0 - self.next_grenade.remaining() / SECONDS_PER_GRENADE;
        [self.gun.readiness(), self.torch.readiness(), grenade]
    }
}
