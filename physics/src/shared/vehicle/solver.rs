//! Finds the impulses of a vehicle's wheels over one step.
//!
//! Each is solved for the velocity at the end of the step, and against all the others. So no spring
//! is too stiff for a long tick, and a braked wheel stands still on a slope.

use std::f32::consts::TAU;

use prediction::math::Vec3;

use super::super::body::PredictedRigidbody;
use super::super::dim::{self, Angular, Vector};
use super::VehicleWheel;

const ITERATIONS: usize = 16;
/// Tyres that stand hold rigidly against each other, and what that leaves unsolved is a creep.
const STANDING_ITERATIONS: usize = 64;
/// A wheel stands if it would turn slower than this after a step of free fall, in radians a second.
const STANDING_RATE: f32 = 2.0;
/// The share of its load with which a wheel resists rolling.
const ROLLING_RESISTANCE: f32 = 0.015;
/// A tyre has all its sideways grip once it slides sideways by this share of its forward speed.
const PEAK_SLIP: f32 = 0.08;
/// The share of its grip that a steered wheel has sideways. With all of it, a slide would be a spin.
const STEERED_SIDE_GRIP: f32 = 0.8;
/// Ground that is above a fully compressed wheel lifts it at this rate, per second.
const BUMP_STOP_RATE: f32 = 8.0;
/// A wheel skids once it is asked for this many times its grip.
const SKID_RATIO: f32 = 1.05;

/// The chassis, or a dynamic body under a wheel.
pub(crate) struct SolverBody<'a> {
    body: &'a PredictedRigidbody,
    center: Vector,
    /// What its response to an impulse is multiplied by.
    pub response: f32,
    pub linear: Vector,
    angular: Angular,
}

impl<'a> SolverBody<'a> {
    pub fn new(body: &'a PredictedRigidbody, response: f32) -> Self {
        let (linear, angular) = body.velocities();
        Self {
            body,
            center: body.world_center_of_mass(),
            response,
            linear,
            angular,
        }
    }

    pub fn is(&self, body: &PredictedRigidbody) -> bool {
        std::ptr::eq(self.body, body)
    }

    /// How it moves along a direction at a point, and how a unit impulse there changes that.
    fn lever(&self, point: Vector, direction: Vector) -> Lever {
        let (settings, arm) = (&self.body.settings, point - self.center);
        let torque = dim::apply_angular_locks(dim::cross(arm, direction), settings.locks);
        let rotation = self.body.transform().rotation();
        let angular = settings.inertia().angular_velocity_change(torque, rotation);
        Lever {
            arm,
            linear: dim::apply_linear_locks(direction, settings.locks) / settings.mass
                * self.response,
            angular: dim::apply_angular_locks(angular, settings.locks) * self.response,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Lever {
    arm: Vector,
    linear: Vector,
    angular: Angular,
}

/// One direction in which a wheel pushes.
#[derive(Clone, Copy, Default)]
struct WheelAxis {
    direction: Vector,
    /// On the chassis, and on the ground if that is among the bodies.
    levers: [Lever; 2],
    /// The change of speed that a unit impulse makes.
    response: f32,
    impulse: f32,
}

/// What the driver and the ground ask of a wheel.
pub(crate) struct Tyre {
    /// Positive is forward.
    pub drive_force: f32,
    /// The share of its grip that the brake uses.
    pub brake: f32,
    pub friction: f32,
    /// The mass that its spring is made for.
    pub sprung_mass: f32,
}

/// A wheel on the ground.
pub(crate) struct WheelContact {
    pub wheel: VehicleWheel,
    pub tyre: Tyre,
    pub point: Vector,
    /// The forces act on the chassis here. At the ground, every sharp turn would roll it over.
    pub hub: Vector,
    /// From the mount to the hub. Negative if the ground is too high for the wheel.
    pub length: f32,
    /// Its index among the bodies.
    pub ground: Option<usize>,
    /// The velocity of ground that is not among the bodies.
    pub ground_velocity: Vector,
    pub normal: Vector,
    /// Along the ground, of unit length or zero.
    pub forward: Vector,
}

/// What a wheel does in a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct WheelResult {
    pub impulse: Vector,
    /// Over the ground, at the end of the step.
    pub forward_speed: f32,
    pub skidding: bool,
}

/// The first body is the chassis, with the velocity that it would have after the step in free fall.
pub(crate) fn solve_wheels(
    bodies: &mut [SolverBody<'_>],
    contacts: &[WheelContact],
    seconds: f32,
) -> impl Iterator<Item = WheelResult> + use<> {
    let solvers = contacts.iter().map(|it| WheelSolver::new(it, bodies));
    let mut solvers: smallvec::SmallVec<[_; 4]> = solvers.collect();
    let mut wheels = solvers.iter().zip(contacts);
    let stands =
        wheels.all(|(it, contact)| it.rolling_speed < contact.wheel.radius * STANDING_RATE);
    for iteration in 0..if stands {
        STANDING_ITERATIONS
    } else {
        ITERATIONS
    } {
        for step in 0..contacts.len() {
            // Going both ways in turn favours neither side of the vehicle.
            let index = match iteration % 2 {
                0 => step,
                _ => contacts.len() - 1 - step,
            };
            solvers[index].solve_suspension(&contacts[index], bodies, seconds);
            solvers[index].solve_grip(&contacts[index], bodies, seconds);
        }
    }
    let results = solvers.iter().zip(contacts).map(|(it, contact)| {
        let axes = [it.normal, it.forward, it.side];
        WheelResult {
            impulse: axes.iter().map(|it| it.direction * it.impulse).sum(),
            forward_speed: it.forward.speed(contact, bodies),
            skidding: it.skidding,
        }
    });
    results.collect::<smallvec::SmallVec<[_; 4]>>().into_iter()
}

struct WheelSolver {
    normal: WheelAxis,
    forward: WheelAxis,
    /// Of no direction in 2D.
    side: WheelAxis,
    /// Before the step.
    rolling_speed: f32,
    skidding: bool,
}

impl WheelSolver {
    fn new(contact: &WheelContact, bodies: &[SolverBody<'_>]) -> Self {
        let [normal, forward] =
            [contact.normal, contact.forward].map(|it| dim::to_vec3(it, Vec3::ZERO));
        let side = dim::from_vec3(forward.cross(normal));
        let [normal, forward, side] =
            [contact.normal, contact.forward, side].map(|it| WheelAxis::new(it, contact, bodies));
        Self {
            normal,
            forward,
            side,
            rolling_speed: forward.speed(contact, bodies).abs(),
            skidding: false,
        }
    }

    fn solve_suspension(
        &mut self,
        contact: &WheelContact,
        bodies: &mut [SolverBody<'_>],
        seconds: f32,
    ) {
        let (axis, wheel) = (&mut self.normal, &contact.wheel);
        let (rate, mass) = (wheel.hertz * TAU, contact.tyre.sprung_mass);
        let stiffness = mass * rate * rate;
        let damping = 2.0 * mass * rate * wheel.damping_ratio + stiffness * seconds * 0.5;
        let free_speed = axis.speed(contact, bodies) - axis.impulse * axis.response;
        let compression = wheel.travel - contact.length.max(0.0);
        let spring = seconds * (stiffness * compression - damping * free_speed)
            / (1.0 + seconds * damping * axis.response);
        let least_speed = match contact.length > 0.0 {
            true => -contact.length / seconds,
            false => -contact.length * BUMP_STOP_RATE.min(0.5 / seconds),
        };
        let bump_stop = axis.impulse_for(least_speed - free_speed);
        axis.set_impulse(spring.max(bump_stop).max(0.0), contact, bodies);
    }

    fn solve_grip(&mut self, contact: &WheelContact, bodies: &mut [SolverBody<'_>], seconds: f32) {
        let (tyre, load) = (&contact.tyre, self.normal.impulse);
        let grip = load * tyre.friction;
        let (forward, side) = (&mut self.forward, &mut self.side);
        let drive = tyre.drive_force * seconds;
        let brake = grip * tyre.brake + load * ROLLING_RESISTANCE;
        let to_stop = forward.impulse - forward.impulse_for(forward.speed(contact, bodies));
        let along = to_stop.max(drive - brake).min(drive + brake);

        // The faster it rolls, the more it may creep sideways. At a standstill it holds rigidly.
        let free_speed = side.speed(contact, bodies) - side.impulse * side.response;
        let give = side.response * grip + self.rolling_speed * PEAK_SLIP;
        let across = if give > 0.0 {
            -free_speed * grip / give
        } else {
            0.0
        };

        let is_steered = contact.wheel.steering != 0.0;
        let most = grip
            * if is_steered {
                STEERED_SIDE_GRIP
            } else {
                f32::MAX
            };
        let slides = across.abs() > most * SKID_RATIO;
        let across = across.max(-most).min(most);

        let asked = (along * along + across * across).sqrt();
        let share = if asked > grip { grip / asked } else { 1.0 };
        self.skidding = load > 0.0 && (slides || asked > grip * SKID_RATIO);
        forward.set_impulse(along * share, contact, bodies);
        side.set_impulse(across * share, contact, bodies);
    }
}

impl WheelAxis {
    fn new(direction: Vector, contact: &WheelContact, bodies: &[SolverBody<'_>]) -> Self {
        let ground = contact.ground.map(|it| &bodies[it]);
        let levers = [
            bodies[0].lever(contact.hub, direction),
            ground.map_or_else(Lever::default, |it| it.lever(contact.point, direction)),
        ];
        let change = |it: &Lever| it.linear + dim::tangential_velocity(it.angular, it.arm);
        Self {
            direction,
            levers,
            response: levers.iter().map(|it| change(it).dot(direction)).sum(),
            impulse: 0.0,
        }
    }

    /// Of the chassis over the ground.
    fn speed(&self, contact: &WheelContact, bodies: &[SolverBody<'_>]) -> f32 {
        let velocity = |body: &SolverBody<'_>, lever: &Lever| {
            body.linear + dim::tangential_velocity(body.angular, lever.arm)
        };
        let ground = contact.ground.map_or(contact.ground_velocity, |it| {
            velocity(&bodies[it], &self.levers[1])
        });
        (velocity(&bodies[0], &self.levers[0]) - ground).dot(self.direction)
    }

    /// Nothing where locks leave it no way to move.
    fn impulse_for(&self, change_of_speed: f32) -> f32 {
        match self.response.is_normal() {
            true => change_of_speed / self.response,
            false => 0.0,
        }
    }

    fn set_impulse(&mut self, impulse: f32, contact: &WheelContact, bodies: &mut [SolverBody<'_>]) {
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        let mut push = |index: usize, lever: Lever, impulse: f32| {
            bodies[index].linear += lever.linear * impulse;
            bodies[index].angular += lever.angular * impulse;
        };
        push(0, self.levers[0], change);
        if let Some(ground) = contact.ground {
            push(ground, self.levers[1], -change);
        }
    }
}
