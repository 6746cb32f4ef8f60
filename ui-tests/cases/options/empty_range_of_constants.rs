use prediction::prelude::*;

const MAX: i32 = -1;

#[predicted]
struct Ship {
    #[predicted(range = 0..=MAX)] // error
    value: i32,
}

fn main() {}
