use prediction::prelude::*;

struct Player(i32);

#[identity]
impl PredictedIdentity for Player { // error
    fn simulate(&mut self, _sim: &mut Sim) {
        self.0 += 1;
    }
}

fn main() {}
