use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(precison = 0.1)] // error
    value: f32,
}

fn main() {}
