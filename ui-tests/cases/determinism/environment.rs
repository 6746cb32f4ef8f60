use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn initialize(&mut self, _sim: &mut Sim) {
        let _cheats = std::env::var("CHEATS"); // error
    }
}

fn main() {}
