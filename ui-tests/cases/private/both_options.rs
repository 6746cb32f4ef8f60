use prediction::prelude::*;

#[predicted]
struct Gambler {
    #[predicted(owner_only, server_only)] // error
    card: u8,
}

fn main() {}
