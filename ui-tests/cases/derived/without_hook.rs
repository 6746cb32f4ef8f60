use prediction::prelude::*;

#[predicted]
struct Man {
    crouch: f32,
    #[predicted(derived)]
    head: f32,
}

#[identity]
impl PredictedIdentity for Man {} // error

fn main() {}
