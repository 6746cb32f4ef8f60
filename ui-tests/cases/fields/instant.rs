use std::time::Instant;

use prediction::prelude::*;

#[predicted]
#[derive(Clone, Copy, Debug)]
struct Bomb {
    lit: Instant, // error
}

fn main() {}
