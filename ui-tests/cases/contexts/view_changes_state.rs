use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn on_appeared(&self, _view: &mut View) {
        self.0 = 0; // error
    }
}

fn main() {}
