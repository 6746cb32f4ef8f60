use prediction::prelude::*;

#[predicted]
struct Man {
    #[predicted(derived, precision = 0.01)] // error
    head: f32,
}

fn main() {}
