//! The game that the apps play.

use prediction::Replication;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;

#[derive(Input, Default)]
pub struct Controls {
    pub speed: f32,
    #[predicted(edge)]
    pub honk: bool,
}

#[derive(Predicted, Debug, PartialEq, Clone)]
pub struct Honk(pub u32);

#[derive(Predicted, Debug, PartialEq, Clone)]
pub struct Chat(pub u32);

#[predicted]
pub struct Car {
    #[module]
    pub transform: PredictedTransform,
    pub honks: u32,
    pub is_muted: bool,
}

#[identity]
impl PredictedIdentity for Car {
    type Input = Controls;

    fn simulate(&mut self, controls: &Controls, sim: &mut Sim) {
        let step = Vec3::X * controls.speed * sim.delta();
        self.transform
            .set_position(self.transform.position() + step);
        if controls.honk && !self.is_muted {
            self.honks += 1;
            sim.emit(Honk(self.honks));
        }
    }
}

impl Car {
    pub fn at(position: Vec3) -> Self {
        let rotation = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        Self {
            transform: PredictedTransform::at(position).with_rotation(rotation),
            honks: 0,
            is_muted: false,
        }
    }
}

/// It has no transform.
#[predicted]
pub struct Score {
    pub points: u32,
}

#[identity]
impl PredictedIdentity for Score {}

/// The event of every `on_leave`.
pub const FAREWELL: Honk = Honk(999);

pub const MODES: [Replication; 2] = [Replication::State, Replication::Deterministic];

pub fn game() -> Game {
    Game::new("cars")
        .identity::<Car>()
        .identity::<Score>()
        .event::<Honk>()
        .server_message::<Chat>()
        .client_message::<Chat>()
        .on_start(|world| {
            world.spawn(Score { points: 0 });
        })
        .on_join(|world, join| {
            let car = Car::at(Vec3::new(0.1, 2.3, 3.7));
            world.spawn(car).owner(join.player());
        })
        .on_leave(|world, _| world.emit(FAREWELL))
}
