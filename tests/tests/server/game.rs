//! A game in which a modified client has something to gain.

use prediction::math::Vec3;
use prediction::prelude::*;

/// Set on a modified client alone: it takes every pawn for its own.
pub struct Greedy(pub bool);

#[derive(Input, Default)]
pub struct Controls {
    pub step: i8,
    pub secret: u64,
    pub orders: Vec<u32>,
}

#[derive(Predicted)]
pub struct Gift(pub Vec<u32>);
impl Signal for Gift {}

#[derive(Predicted)]
pub struct Whisper(pub u64);

#[predicted]
#[derive(Default)]
pub struct Pawn {
    #[module]
    pub transform: PredictedTransform,
    pub secret: u64,
    pub orders: u64,
    pub gifts: u32,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        let step = Vec3::X * f32::from(input.step);
        self.transform
            .set_position(self.transform.position() + step);
        self.orders += input.orders.len() as u64;
        if input.secret != 0 {
            self.secret = self.secret.rotate_left(7) ^ input.secret;
            sim.emit(Whisper(input.secret));
        }
        if sim.resource::<Greedy>().0 {
            sim.set_owner(sim.id(), sim.players().last().copied());
        }
    }

    #[on]
    fn gift(&mut self, _: &Gift, _: &mut Sim) {
        self.gifts += 1;
    }
}

/// Stands still, and changes unforeseeably.
#[predicted]
#[derive(Default)]
pub struct Prop {
    #[module]
    pub transform: PredictedTransform,
    pub noise: u32,
}

impl Prop {
    pub fn at(x: f32) -> Self {
        let transform = PredictedTransform::at(Vec3::X * x);
        Self {
            transform,
            noise: 0,
        }
    }
}

#[identity]
impl PredictedIdentity for Prop {
    fn simulate(&mut self, _: &mut Sim) {
        self.noise = self
            .noise
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
    }
}

pub fn game() -> Game {
    Game::new("untrusted")
        .resource(Greedy(false))
        .identity::<Pawn>()
        .identity::<Prop>()
        .event::<Whisper>()
        .message::<Gift>()
        .on_join(|world, join| {
            world.spawn(Pawn::default()).owner(join.player());
        })
}
