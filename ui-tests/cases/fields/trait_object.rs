use prediction::prelude::*;

#[predicted]
struct Player {
    think: Box<dyn Fn()>, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
