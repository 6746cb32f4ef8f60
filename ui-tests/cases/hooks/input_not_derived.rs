use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[derive(Default)]
struct Stick;

#[identity]
impl PredictedIdentity for Player {
    type Input = Stick; // error

    fn simulate(&mut self, _input: &Stick, _sim: &mut Sim) {}
}

fn main() {}
