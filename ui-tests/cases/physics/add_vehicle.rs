use prediction::prelude::*;
use prediction_physics::prelude::*;

fn put_on_wheels(sim: &mut Sim) {
    sim.add_module(PredictedVehicle::new(PredictedRigidbody::dynamic())); // error
}

fn main() {}
