use prediction::prelude::*;

struct Health(i32);

#[module(dynamic)]
impl PredictedModule for Health { // error
    fn simulate(&mut self, _sim: &mut Sim) {
        self.0 += 1;
    }
}

fn main() {}
