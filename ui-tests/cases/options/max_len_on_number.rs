use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(max_len = 4)] // error
    value: f32,
}

fn main() {}
