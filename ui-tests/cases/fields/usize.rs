use prediction::prelude::*;

#[derive(Input, Default)]
struct Keys {
    slot: usize, // error
}

fn main() {}
