use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(range = 0..10)] // error
    value: i32,
}

fn main() {}
