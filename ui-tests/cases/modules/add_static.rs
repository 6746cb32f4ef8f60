use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {}

fn heal(sim: &mut Sim) {
    sim.add_module(Health(1)); // error
}

fn main() {}
