use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn simulate(&mut self, _sim: &mut ServerSim) {} // error
}

fn main() {}
