use prediction::prelude::*;

struct Weapon;

#[predicted]
struct Player {
    slot: usize, // error
    name: std::rc::Rc<str>, // error
    #[predicted(snapp)] // error
    x: f32,
    #[predicted(angle)] // error
    alive: bool,
    weapon: Weapon, // error
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
