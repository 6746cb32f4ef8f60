//! A game of cars, and its tests.

mod driving;
mod ground;
mod replication;

use super::game::*;
use super::joints::{ZERO, assert_about};

pub const MASS: f32 = 1000.0;
pub const RADIUS: f32 = 0.35;
/// The height of a car's origin at rest: its mount, travel and radius, less the springs' sag.
pub const RIDE_HEIGHT: f32 = 0.637;

#[derive(Input, Default, Clone, Copy)]
pub struct Pedals {
    pub throttle: f32,
    pub brake: f32,
    pub steering: f32,
}

#[predicted]
pub struct Car {
    #[module]
    pub vehicle: PredictedVehicle,
    #[module]
    pub collider: PredictedCollider,
}

impl Car {
    /// It faces along x, and all its wheels together drive it with 4,000 N.
    pub fn new(at: Vector, pitch_degrees: f32) -> Self {
        Self::scaled(at, pitch_degrees, 1.0)
    }

    pub fn scaled(at: Vector, pitch_degrees: f32, metre: f32) -> Self {
        let body = PredictedRigidbody::dynamic()
            .at(at * metre)
            .with_rotation(facing_x(pitch_degrees))
            .with_mass(MASS)
            .with_accuracy(FloatAccuracy::Medium);
        let mut vehicle = PredictedVehicle::new(body);
        for (mount, front) in mounts() {
            let wheel = VehicleWheel::new(mount * metre, RADIUS * metre, 0.3 * metre)
                .with_drive(4000.0 * metre / mounts().len() as f32);
            vehicle = vehicle.with_wheel(if front { steered(wheel) } else { wheel });
        }
        let collider = PredictedCollider::cuboid(chassis() * metre);
        Self { vehicle, collider }
    }

    pub fn parked() -> Self {
        Self::new(v(0.0, RIDE_HEIGHT), 0.0)
    }

    pub fn braked(mut self) -> Self {
        self.vehicle.set_brake(1.0);
        self
    }
}

#[identity]
impl PredictedIdentity for Car {
    type Input = Pedals;

    fn simulate(&mut self, pedals: &Pedals, sim: &mut Sim) {
        if sim.owner().is_some() {
            self.vehicle.set_throttle(pedals.throttle);
            self.vehicle.set_brake(pedals.brake);
            steer(&mut self.vehicle, pedals.steering);
        }
    }
}

pub fn car_game() -> Game {
    game().identity::<Car>()
}

pub fn plain() -> Block {
    let half = Vector::splat(500.0).with_y(0.5);
    Block::of(v(0.0, -0.5), PredictedCollider::cuboid(half))
}

pub fn on_a_plain() -> Scene {
    Scene::of(car_game, |world| {
        world.spawn(plain());
        world.spawn(Car::parked());
    })
}

impl Scene {
    pub fn car(&self) -> &PredictedVehicle {
        &self.get::<Car>().vehicle
    }

    pub fn drive(&mut self, change: impl Fn(&mut PredictedVehicle)) {
        self.edit(|world| {
            world
                .iter_mut::<Car>()
                .for_each(|mut it| change(&mut it.vehicle))
        });
    }
}
