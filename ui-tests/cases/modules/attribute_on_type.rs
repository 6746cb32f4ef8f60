use prediction::prelude::*;

#[predicted]
#[module] // error
struct Health {
    current: i32,
}

fn main() {}
