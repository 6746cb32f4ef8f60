use std::collections::HashMap;

use prediction::prelude::*;

#[predicted]
struct Bag {
    items: HashMap<u8, u32>, // error
}

fn main() {}
