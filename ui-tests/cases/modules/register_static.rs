use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {}

fn main() {
    let _ = Game::new("game").dynamic_module::<Health>(); // error
}
