use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(precision = 0.1)] // error
    value: u32,
}

fn main() {}
