use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(half, half)] // error
    value: f32,
}

fn main() {}
