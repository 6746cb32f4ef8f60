use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {
    fn on_appeared(&mut self, _view: &mut View) { // error
        self.0 = 0;
    }
}

fn main() {}
