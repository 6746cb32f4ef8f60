use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn simulat(&mut self, _sim: &mut Sim) {} // error
}

fn main() {}
