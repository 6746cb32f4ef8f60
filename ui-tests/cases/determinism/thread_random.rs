use prediction::prelude::*;

#[predicted]
struct Health(i32);

mod rand {
    pub fn thread_rng() {}
}

#[module]
impl PredictedModule for Health {
    fn simulate(&mut self, _sim: &mut Sim) {
        rand::thread_rng(); // error
    }
}

fn main() {}
