use prediction::prelude::*;

#[predicted]
struct Player {
    #[module]
    score: u32, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
