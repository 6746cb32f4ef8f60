use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn simulate(&mut self, _sim: &mut Sim) {
        let _started = std::time::Instant::now(); // error
    }
}

fn main() {}
