//! Gives rapier the forces of vehicles' wheels.
//!
//! They are forces, and no change of velocity, so that a vehicle at rest has no velocity and rapier
//! lets it sleep.

mod ground;
mod step;

use std::any::TypeId;

use prediction::__private::{EngineWorld, SimStatus};
use prediction::{IdentityId, PredictedModule, module};

use super::super::dim::rapier::prelude::RigidBody;
use super::super::dim::{self, Vector};
use super::super::shape::is_valid_pose;
use super::super::vehicle::PredictedVehicle;
use super::PhysicsEngine;
use step::WheelForce;

/// None of its lists outlasts a step.
#[derive(Clone, Default)]
pub(super) struct WheelForces {
    vehicles: Vec<IdentityId>,
    forces: Vec<WheelForce>,
    restless: Vec<IdentityId>,
    has_warned_of_kinematic: bool,
}

#[module]
impl PredictedModule for PredictedVehicle {}

impl PhysicsEngine {
    /// Runs before the states are written to rapier, which still has the ground where the last step
    /// left it. The states tell where it is going.
    pub(super) fn find_wheel_forces(&mut self, world: &mut EngineWorld<'_>) {
        world.each(&[TypeId::of::<PredictedVehicle>()], |id, status, _| {
            (self.wheels.vehicles).extend((status == SimStatus::Simulated).then_some(id));
        });
        for index in 0..self.wheels.vehicles.len() {
            let id = self.wheels.vehicles[index];
            let vehicle = world.get(id).and_then(|it| it.1.first());
            let Some(vehicle) = vehicle.filter(|it| can_drive(it)) else {
                continue;
            };
            if vehicle.body().is_kinematic()
                && vehicle.throttle() != 0.0
                && !std::mem::replace(&mut self.wheels.has_warned_of_kinematic, true)
            {
                tracing::warn!(
                    "the throttle of identity {id} does nothing while its body is kinematic: make it dynamic"
                );
            }
            let step = self.step_vehicle(id, vehicle, world);
            self.wheels.forces.extend(step.forces);
            self.wheels.restless.extend(step.restless);
            if !step.wheels.is_empty()
                && let Some(vehicle) = world.module_mut::<PredictedVehicle>(id)
            {
                for (state, update) in vehicle.wheel_states.iter_mut().zip(step.wheels) {
                    state.motion.linear = update.compression;
                    state.motion.angular += f64::from(update.added_turns);
                    (state.ground.0, state.skidding.0) = (update.ground, update.skidding);
                }
            }
        }
        self.wheels.vehicles.clear();
    }

    pub(super) fn add_wheel_forces(&mut self) {
        while let Some(id) = self.wheels.restless.pop() {
            self.change_dynamic_body(id, |body| body.wake_up(true));
        }
        for index in 0..self.wheels.forces.len() {
            let wheel = self.wheels.forces[index];
            self.change_dynamic_body(wheel.vehicle, |body| {
                push(body, wheel.force, wheel.hub);
            });
            if let Some((ground, point, share)) = wheel.reaction {
                self.change_dynamic_body(ground, |body| push(body, wheel.force * -share, point));
            }
        }
    }

    pub(super) fn remove_wheel_forces(&mut self) {
        while let Some(wheel) = self.wheels.forces.pop() {
            for id in std::iter::once(wheel.vehicle).chain(wheel.reaction.map(|it| it.0)) {
                self.change_dynamic_body(id, |body| {
                    body.reset_forces(false);
                    body.reset_torques(false);
                });
            }
        }
    }

    pub(super) fn add_wheel_influences(&self, links: &mut Vec<(IdentityId, IdentityId)>) {
        for wheel in &self.wheels.forces {
            links.push((wheel.ground, wheel.vehicle));
            if let Some((ground, ..)) = wheel.reaction {
                links.extend([(ground, wheel.vehicle), (wheel.vehicle, ground)]);
            }
        }
    }

    fn change_dynamic_body(&mut self, id: IdentityId, change: impl FnOnce(&mut RigidBody)) {
        let body = self.mirror(id).and_then(|it| it.body.as_ref());
        if let Some(handle) = body.filter(|it| it.solver_moves).map(|it| it.handle) {
            change(&mut self.rapier.bodies[handle]);
        }
    }
}

fn can_drive(vehicle: &PredictedVehicle) -> bool {
    let (body, transform) = (vehicle.body(), vehicle.body().transform());
    vehicle.is_valid()
        && body.settings.is_valid()
        && !transform.is_relative()
        && is_valid_pose(transform.pose())
}

/// rapier's own centre of mass is out of date after a rollback, until it steps.
fn push(body: &mut RigidBody, force: Vector, point: Vector) {
    let center = *body.position() * body.local_center_of_mass();
    body.add_force(force, false);
    body.add_torque(dim::cross(point - center, force), false);
}
