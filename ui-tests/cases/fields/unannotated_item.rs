use prediction::prelude::*;

struct Weapon;

#[predicted]
struct Player {
    weapons: Vec<Weapon>, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
