use prediction::prelude::*;

struct Weapon;

#[predicted]
struct Player {
    weapon: Weapon, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
