use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module(dynamic)]
impl PredictedModule for Health {}

fn wound(sim: &mut Sim) {
    let health = sim.module_mut::<Health>().unwrap();
    sim.dispose_module::<Health>(); // error
    health.0 -= 1;
}

fn main() {}
