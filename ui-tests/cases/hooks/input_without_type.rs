use prediction::prelude::*;

#[predicted]
struct Player(i32);

#[derive(Input, Default)]
struct Stick(i32);

#[identity]
impl PredictedIdentity for Player {
    fn simulate(&mut self, input: &Stick, _sim: &mut Sim) { // error
        self.0 += input.0;
    }
}

fn main() {}
