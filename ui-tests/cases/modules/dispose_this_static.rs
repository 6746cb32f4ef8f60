use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.dispose_this_module(); // error
    }
}

fn main() {}
