use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[derive(Input, Default)]
struct Stick(i32);

#[identity]
impl PredictedIdentity for Player {
    type Input = Stick;

    fn simulate(&mut self, _sim: &mut Sim) {} // error
}

fn main() {}
