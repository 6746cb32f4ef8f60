use std::rc::Rc;

use prediction::prelude::*;

#[predicted]
struct Player {
    name: Rc<String>, // error
}

#[identity]
impl PredictedIdentity for Player {
    fn simulate(&mut self, _sim: &mut Sim) {
        self.name = Rc::new(self.name.to_uppercase());
    }
}

fn main() {
    let _ = Game::new("game").identity::<Player>();
}
