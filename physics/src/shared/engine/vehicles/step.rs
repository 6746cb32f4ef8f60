//! One vehicle's part in a step: its wheels' forces, and what they remember.

use std::f32::consts::TAU;

use prediction::__private::EngineWorld;
use prediction::IdentityId;
use smallvec::{SmallVec, smallvec};

use super::super::super::cast::Ray;
use super::super::super::dim::{self, Vector};
use super::super::super::vehicle::{
    PredictedVehicle, SolverBody, Tyre, VehicleWheel, WheelContact, solve_wheels,
};
use super::super::PhysicsEngine;
use super::ground::WheelGround;

/// Below this speed rapier counts a body as at rest, in metres a second.
const REST_SPEED: f32 = 0.1;
/// Ground that has come or gone by this much wakes a vehicle, in metres.
const WAKE_METRES: f32 = 0.01;

/// What a wheel and its ground do to each other during a step.
#[derive(Clone, Copy)]
pub(super) struct WheelForce {
    pub vehicle: IdentityId,
    pub ground: IdentityId,
    /// On the vehicle.
    pub force: Vector,
    pub hub: Vector,
    /// The dynamic body under it, where it is pushed, and by what share of the force.
    pub reaction: Option<(IdentityId, Vector, f32)>,
}

/// A wheel after the step.
#[derive(Clone, Copy, Default)]
pub(super) struct WheelUpdate {
    pub compression: f32,
    pub added_turns: f32,
    pub ground: Option<IdentityId>,
    pub skidding: bool,
}

#[derive(Default)]
pub(super) struct VehicleStep {
    pub forces: SmallVec<[WheelForce; 4]>,
    /// Empty if it sleeps on.
    pub wheels: SmallVec<[WheelUpdate; 4]>,
    /// The bodies that must not sleep. rapier knows nothing of what the wheels join.
    pub restless: SmallVec<[IdentityId; 4]>,
}

impl PhysicsEngine {
    pub(super) fn step_vehicle(
        &self,
        id: IdentityId,
        vehicle: &PredictedVehicle,
        world: &EngineWorld<'_>,
    ) -> VehicleStep {
        let (body, seconds) = (vehicle.body(), world.delta());
        let pose = dim::to_isometry(body.transform().pose());
        let down = pose.rotation * Vector::NEG_Y;
        let grounds = vehicle.wheels().iter().map(|wheel| {
            let ray = Ray::new(pose * wheel.mount, down);
            let layers = vehicle.settings.ground_layers;
            self.wheel_ground(id, (ray, wheel.travel + wheel.radius), layers, world)
        });
        let grounds: SmallVec<[_; 4]> = grounds.collect();
        let dynamic = || grounds.iter().flatten().filter_map(|it| it.dynamic);

        let mut step = VehicleStep::default();
        let is_disturbed = self.is_disturbed(vehicle, &grounds, world.is_client());
        let sleeps = body.is_sleeping() && !is_disturbed;
        // Asleep, it still weighs on ground that is awake, or that would spring up and wake it.
        if sleeps && dynamic().all(|it| it.1.is_sleeping()) {
            return step;
        }
        step.restless.extend(is_disturbed.then_some(id));
        let rest_speed = REST_SPEED * self.length_unit();
        if is_disturbed || body.velocities().0.length() > rest_speed {
            step.restless.extend(dynamic().map(|it| it.0));
        }

        let mut chassis = SolverBody::new(body, if body.is_kinematic() { 0.0 } else { 1.0 });
        let fall = self.gravity() * body.gravity_scale() * seconds * chassis.response;
        chassis.linear += dim::apply_linear_locks(fall, body.locks());
        let mut bodies: SmallVec<[_; 2]> = smallvec![chassis];
        let mut contacts = SmallVec::<[_; 4]>::new();
        for (wheel, ground) in vehicle.wheels().iter().zip(&grounds) {
            if let Some(ground) = ground {
                contacts.push(contact(vehicle, wheel, ground, &mut bodies));
            }
        }
        let mut results = solve_wheels(&mut bodies, &contacts, seconds).zip(&contacts);
        for (wheel, ground) in vehicle.wheels().iter().zip(&grounds) {
            let mut update = WheelUpdate::default();
            let mut speed = vehicle.forward_speed();
            if let Some(ground) = ground
                && let Some((result, contact)) = results.next()
            {
                let share = contact.ground.map_or(0.0, |it| bodies[it].response);
                if result.impulse.is_finite() && !body.is_kinematic() {
                    step.forces.push(WheelForce {
                        vehicle: id,
                        ground: ground.hit.identity,
                        force: result.impulse / seconds,
                        hub: contact.hub,
                        reaction: ground.dynamic.map(|it| (it.0, contact.point, share)),
                    });
                }
                // The wheel is drawn on the body's pose after the step.
                let rise = body.velocity_at(contact.hub) - ground.velocity;
                let rise = rise.dot(contact.normal) / -contact.normal.dot(down);
                let length = (contact.length + rise * seconds).clamp(0.0, wheel.travel);
                update.compression = 1.0 - length / wheel.travel;
                (update.ground, update.skidding) = (Some(ground.hit.identity), result.skidding);
                speed = result.forward_speed;
            }
            let brake = vehicle.brake() * wheel.brake;
            let is_locked = brake > 1.0 || (brake > 0.0 && ground.is_none());
            if !is_locked && speed.is_finite() {
                update.added_turns = speed * seconds / (wheel.radius * TAU);
            }
            step.wheels.extend((!sleeps).then_some(update));
        }
        step
    }

    /// Whether its drive or its ground keeps a vehicle from sleeping.
    fn is_disturbed(
        &self,
        vehicle: &PredictedVehicle,
        grounds: &[Option<WheelGround<'_>>],
        is_client: bool,
    ) -> bool {
        let metre = self.length_unit();
        let moves = |it: &WheelGround<'_>| match it.dynamic {
            Some(_) => it.velocity.length() > REST_SPEED * metre,
            None => it.velocity != Vector::ZERO,
        };
        let is_driven = vehicle.throttle() != 0.0 && grounds.iter().any(Option::is_some);
        let mut wheels = (vehicle.wheels().iter().zip(&vehicle.wheel_states)).zip(grounds);
        // A client has the pose and the compression rounded, and the ground may be hidden from it.
        let has_shifted = vehicle.body().is_sleeping()
            && !is_client
            && wheels.any(|((wheel, state), ground)| {
                let length = ground.as_ref().map(|it| it.hit.distance - wheel.radius);
                let before = wheel.travel * (1.0 - state.motion.linear);
                (length.unwrap_or(wheel.travel).max(0.0) - before).abs() > WAKE_METRES * metre
            });
        is_driven || has_shifted || grounds.iter().flatten().any(moves)
    }
}

/// Adds the ground to the bodies, if it is dynamic and not yet among them.
fn contact<'a>(
    vehicle: &PredictedVehicle,
    wheel: &VehicleWheel,
    ground: &WheelGround<'a>,
    bodies: &mut SmallVec<[SolverBody<'a>; 2]>,
) -> WheelContact {
    let (body, hit) = (vehicle.body(), ground.hit);
    let index = ground.dynamic.map(|(_, under)| {
        bodies
            .iter()
            .position(|it| it.is(under))
            .unwrap_or_else(|| {
                // A light crate would shoot out from under the vehicle's whole weight, or through the
                // floor. So it gives way no faster than the vehicle would.
                let response = (under.mass() / body.mass()).min(1.0);
                bodies.push(SolverBody::new(under, response));
                bodies.len() - 1
            })
    });
    let pose = dim::to_isometry(body.transform().pose());
    let length = hit.distance - wheel.radius;
    let forward = (pose.rotation * vehicle.rolling_direction(wheel))
        .reject_from_normalized(hit.normal)
        .normalize_or_zero();
    let speed = (body.velocities().0 - ground.velocity).dot(forward) * vehicle.throttle().signum();
    let fade = (vehicle.settings.top_speed).map_or(0.0, |top| (speed / top).clamp(0.0, 1.0));
    WheelContact {
        wheel: *wheel,
        tyre: Tyre {
            drive_force: wheel.drive * vehicle.throttle() * (1.0 - fade * fade),
            brake: wheel.brake * vehicle.brake(),
            friction: wheel.grip * ground.friction,
            sprung_mass: body.mass() / vehicle.wheels().len() as f32,
        },
        point: hit.point,
        hub: pose * (wheel.mount - Vector::Y * length.max(0.0)),
        length,
        ground: index,
        ground_velocity: ground.velocity,
        normal: hit.normal,
        forward,
    }
}
