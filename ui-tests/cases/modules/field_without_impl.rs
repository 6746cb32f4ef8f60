use prediction::prelude::*;

#[predicted]
struct Health(i32);

#[predicted]
struct Player {
    #[module]
    health: Health, // error
}

fn main() {}
