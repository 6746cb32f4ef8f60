use std::cell::Cell;

use prediction::prelude::*;

#[predicted]
struct Health {
    current: Cell<i32>, // error
}

#[module(dynamic)]
impl PredictedModule for Health {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.current.set(self.current.get() + 1);
    }
}

#[predicted]
struct Player {
    #[module]
    health: Health,
}

#[identity]
impl PredictedIdentity for Player {}

fn main() {}
