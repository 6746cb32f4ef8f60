use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module(dinamic)] // error
impl PredictedModule for Health {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.dispose_this_module();
    }
}

fn main() {}
