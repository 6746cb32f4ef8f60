use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(half, precision = 0.1)] // error
    value: f32,
}

fn main() {}
