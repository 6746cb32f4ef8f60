//! A player's car.

use prediction::Pose;
use prediction::math::{Vec3, Vec3Swizzles};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::marshal::{Finish, LAPS, Marshal, Stage};
use super::track::{CHECKPOINTS, SAMPLES, TRACK, Track};

const BOOST_SECONDS: f32 = 1.0;
const SECONDS_PER_BOOST: f32 = 7.0;
/// In m/s².
const BOOST: f32 = 11.0;
/// How long a car may have no wheel on the ground before it is put back on the road.
const STRANDED_SECONDS: f32 = 2.5;

/// What a player sends each tick.
#[derive(Input, Default)]
pub struct Pedals {
    /// Below zero it brakes, and then reverses.
    #[predicted(precision = 0.1, range = -1.0..=1.0)]
    pub throttle: f32,
    /// From left to right.
    #[predicted(precision = 0.02, range = -1.0..=1.0)]
    pub steering: f32,
    /// Starts one, if it has recharged.
    #[predicted(edge)]
    pub boost: bool,
    /// Back to the last checkpoint.
    #[predicted(edge)]
    pub respawn: bool,
}

/// Every client predicts every car, so they touch where they are drawn.
#[predicted]
pub struct Car {
    /// Its body and wheels.
    #[module]
    pub vehicle: PredictedVehicle,
    #[module]
    chassis: PredictedCollider,
    #[module]
    recharge: TimerModule,
    #[module]
    stranded: TimerModule,
    /// Its place on the grid.
    pub slot: u8,
    /// Checkpoints in this race, from the starting line on.
    passed: u16,
    /// How often it has been put somewhere.
    pub respawns: u32,
    /// Only for the report.
    pub presses: u32,
}

#[identity]
impl PredictedIdentity for Car {
    type Input = Pedals;

    fn simulate(&mut self, pedals: &Pedals, sim: &mut Sim) {
        self.presses += u32::from(pedals.boost) + u32::from(pedals.respawn);
        let is_racing = race_clock(sim).is_some();
        self.drive(
            if is_racing { pedals.throttle } else { 0.0 },
            pedals.steering,
        );

        if is_racing && pedals.boost && !self.recharge.is_running() {
            self.recharge.start(SECONDS_PER_BOOST);
        }
        if self.is_boosting() && self.vehicle.is_grounded() {
            let push = self.pose().rotation * Vec3::NEG_Z * BOOST;
            self.vehicle
                .body_mut()
                .add_force(push, ForceMode::Acceleration);
        }

        if self.stranded.just_ended() || (is_racing && pedals.respawn) {
            self.respawn();
            sim.reset_interpolation();
        } else if self.vehicle.is_grounded() {
            self.stranded.stop_silently();
        } else if !self.stranded.is_running() {
            self.stranded.start(STRANDED_SECONDS);
        }
    }

    #[on]
    fn pass(&mut self, enter: &TriggerEnter, sim: &mut Sim) {
        let is_next = enter.other_tag as usize == self.next_checkpoint() % CHECKPOINTS;
        if let Some(seconds) = race_clock(sim).filter(|_| is_next) {
            self.passed += 1;
            if let Some(player) = sim
                .owner()
                .filter(|_| self.next_checkpoint() == LAPS * CHECKPOINTS + 1)
            {
                sim.broadcast(Finish { player, seconds });
            }
        }
    }
}

fn race_clock(sim: &Sim) -> Option<f32> {
    sim.others::<Marshal>()
        .find(|it| it.stage() == Stage::Racing)
        .map(|it| it.seconds())
}

impl Car {
    /// Half of the chassis' size.
    pub const HALF: Vec3 = Vec3::new(0.95, 0.3, 1.9);
    /// In metres.
    pub const WHEEL_RADIUS: f32 = 0.4;

    pub(super) fn on_grid(slot: u8) -> Self {
        let body = PredictedRigidbody::dynamic()
            .with_mass(1100.0)
            .with_angular_damping(1.5)
            .with_sensor_sweep(true)
            .with_accuracy(FloatAccuracy::Medium);
        let mut vehicle = PredictedVehicle::new(body).with_top_speed(36.0);
        for x in [-1.0, 1.0] {
            let wheel = |z| {
                let wheel = VehicleWheel::new(Vec3::new(x, 0.1, z), Self::WHEEL_RADIUS, 0.38);
                wheel
                    .with_suspension(1.7, 0.6)
                    .with_drive(2700.0)
                    .with_grip(3.0)
            };
            vehicle = vehicle
                .with_wheel(wheel(-1.25).with_steering(30.0))
                .with_wheel(wheel(1.25));
        }
        let (recharge, stranded) = Default::default();
        let chassis = PredictedCollider::cuboid(Self::HALF).with_friction(0.2);
        let mut car = Self {
            vehicle,
            chassis,
            recharge,
            stranded,
            slot,
            passed: 0,
            respawns: 0,
            presses: 0,
        };
        car.line_up();
        car
    }

    fn drive(&mut self, throttle: f32, steering: f32) {
        let speed = self.vehicle.forward_speed();
        let brake = match throttle {
            // Enough to stop on any slope of the road.
            0.0 => 0.3,
            _ if throttle * speed < -1.0 => throttle.abs(),
            _ => 0.0,
        };
        self.vehicle.set_brake(brake);
        self.vehicle
            .set_throttle(if brake > 0.0 { 0.0 } else { throttle });
        self.vehicle
            .set_steering(steering / (1.0 + speed * speed / 200.0));
    }

    /// Back to the grid. The caller resets the interpolation.
    pub(super) fn line_up(&mut self) {
        self.passed = 0;
        self.recharge.stop_silently();
        self.respawn();
    }

    fn respawn(&mut self) {
        let (row, right) = (
            usize::from(self.slot / 2),
            if self.slot.is_multiple_of(2) {
                -2.5
            } else {
                2.5
            },
        );
        let sample = match self.next_checkpoint() {
            0 => SAMPLES - 3 - 3 * row,
            next => Track::checkpoint(next - 1) + 2 * row,
        };
        let (pose, body) = (TRACK.pose(sample, right), self.vehicle.body_mut());
        body.set_position(pose.position + Vec3::Y * 0.8);
        body.set_rotation(pose.rotation);
        body.set_velocity(Vec3::ZERO);
        body.set_angular_velocity(Vec3::ZERO);
        self.respawns += 1;
    }

    /// That of its chassis.
    pub fn pose(&self) -> Pose {
        self.vehicle.body().transform().pose()
    }

    /// Counted over all laps.
    pub fn next_checkpoint(&self) -> usize {
        self.passed.into()
    }

    /// Whether it has done its laps.
    pub fn has_finished(&self) -> bool {
        self.next_checkpoint() > LAPS * CHECKPOINTS
    }

    /// From 1.
    pub fn lap(&self) -> usize {
        self.next_checkpoint().div_ceil(CHECKPOINTS).clamp(1, LAPS)
    }

    /// On the map, in metres.
    pub fn distance_to_checkpoint(&self) -> f32 {
        (TRACK.point(Track::checkpoint(self.next_checkpoint())) - self.pose().position)
            .xz()
            .length()
    }

    /// Whether it has gone well past its next checkpoint.
    pub fn has_missed_checkpoint(&self) -> bool {
        let beyond = TRACK.nearest(self.pose().position).0 + SAMPLES
            - Track::checkpoint(self.next_checkpoint());
        (8..SAMPLES / 2).contains(&(beyond % SAMPLES))
    }

    /// Whether a boost is pushing it.
    pub fn is_boosting(&self) -> bool {
        self.recharge.remaining() > SECONDS_PER_BOOST - BOOST_SECONDS
    }

    /// From 0, just after a boost, to 1.
    pub fn boost_charge(&self) -> f32 {
        1.0 - self.recharge.remaining() / SECONDS_PER_BOOST
    }
}
