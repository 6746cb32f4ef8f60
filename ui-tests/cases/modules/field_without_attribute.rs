use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {}

#[predicted]
struct Player {
    health: Health, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
