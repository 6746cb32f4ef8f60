use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.is_server() { // error
            self.0 += 1;
        }
    }
}

fn main() {}
