//! The player's character.

use prediction::math::Vec2;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::level::{KILL_HEIGHT, START};

/// In metres and seconds.
const RUN_SPEED: f32 = 6.0;
const ACCELERATION: f32 = 60.0;
const JUMP_SPEED: f32 = 11.0;
/// A jump still counts this long after the ground has ended.
const COYOTE_SECONDS: f32 = 0.1;

/// What a player sends each tick.
#[derive(Input, Default)]
pub struct HeroControls {
    /// From full speed to the left, to full speed to the right.
    #[predicted(precision = 0.1, range = -1.0..=1.0)]
    pub run: f32,
    /// One press is one jump, whatever the frame rate and whichever packets are lost.
    #[predicted(edge)]
    pub jump: bool,
}

/// The signal that gives a hero a coin.
pub(super) struct Reward;

impl Signal for Reward {}

/// The character controller handles slopes, steps, pushing and platforms. Speed is this state's.
#[predicted]
pub struct Hero {
    #[module]
    character: PredictedCharacter2D,
    #[module]
    coyote_time: TimerModule,
    velocity: Vec2,
    coins: u32,
    falls: u32,
}

#[identity]
impl PredictedIdentity for Hero {
    type Input = HeroControls;

    fn simulate(&mut self, input: &HeroControls, sim: &mut Sim) {
        if self.character.is_grounded() {
            self.velocity.y = 0.0;
            self.coyote_time.start(COYOTE_SECONDS);
        }
        if input.jump && self.coyote_time.is_running() {
            self.velocity.y = JUMP_SPEED;
            self.coyote_time.stop_silently();
        }
        let most = ACCELERATION * sim.delta();
        self.velocity.x += (input.run * RUN_SPEED - self.velocity.x).clamp(-most, most);
        self.velocity += sim.physics_2d().gravity() * sim.delta();

        let moved = self.character.move_by(self.velocity * sim.delta(), sim);
        if moved.hits().iter().any(|hit| hit.normal.y < -0.7) {
            self.velocity.y = self.velocity.y.min(0.0); // a ceiling
        }

        if self.position().y < KILL_HEIGHT {
            self.falls += 1;
            self.velocity = Vec2::ZERO;
            self.character.set_position(START);
            sim.reset_interpolation(); // no peer draws the way back
        }
    }

    #[on]
    fn rewarded(&mut self, _: &Reward, _sim: &mut Sim) {
        self.coins += 1;
    }
}

impl Hero {
    /// Half its width and height, in metres.
    pub const HALF_SIZE: Vec2 = Vec2::new(0.35, 0.5);

    /// A hero with its centre here.
    pub fn at(position: Vec2) -> Self {
        let half = Self::HALF_SIZE;
        let capsule = PredictedCollider2D::capsule(half.y - half.x, half.x);
        Self {
            character: PredictedCharacter2D::new(capsule).at(position),
            coyote_time: TimerModule::new(),
            velocity: Vec2::ZERO,
            coins: 0,
            falls: 0,
        }
    }

    /// Its centre.
    pub fn position(&self) -> Vec2 {
        self.character.position()
    }

    /// How it tries to move. Walls and platforms play no part in this.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<IdentityId> {
        self.character.ground()
    }

    /// How many coins it has collected.
    pub fn coins(&self) -> u32 {
        self.coins
    }

    /// How often it has fallen into the pit.
    pub fn falls(&self) -> u32 {
        self.falls
    }
}
