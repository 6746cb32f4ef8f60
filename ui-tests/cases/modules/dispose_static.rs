use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {}

fn wound(sim: &mut Sim) {
    sim.dispose_module::<Health>(); // error
}

fn main() {}
