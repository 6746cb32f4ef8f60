use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[identity]
impl PredictedIdentity for Player {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.kick(sim.owner().unwrap(), "idle"); // error
    }
}

fn main() {}
