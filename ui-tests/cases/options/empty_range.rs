use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(range = 10..=0)] // error
    value: i32,
}

fn main() {}
