use prediction::prelude::*;

#[predicted]
struct Ship {
    #[predicted(edge)] // error
    value: bool,
}

fn main() {}
