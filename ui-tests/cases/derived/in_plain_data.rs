use prediction::prelude::*;

#[derive(Predicted)]
struct Stance {
    #[predicted(derived)] // error
    head: f32,
}

fn main() {}
