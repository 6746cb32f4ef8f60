use prediction::prelude::*;

#[derive(Predicted)]
struct Bag {
    seen: Option<std::collections::HashSet<u8>>, // error
}

fn main() {}
