use prediction::prelude::*;

#[derive(Predicted, PartialEq, Eq, PartialOrd, Ord)]
struct Card {
    #[predicted(owner_only)]
    face: u8,
}

#[predicted]
struct Gambler {
    hand: std::collections::BTreeSet<Card>, // error
}

fn main() {}
