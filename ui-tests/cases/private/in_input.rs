use prediction::prelude::*;

#[derive(Input, Default)]
struct Play {
    #[predicted(owner_only)] // error
    card: u8,
}

fn main() {}
