use prediction::prelude::*;

#[predicted]
struct Man {
    crouch: f32,
    #[predicted(derived)]
    head: f32,
}

#[identity]
impl PredictedIdentity for Man {
    fn derive(&mut self, sim: &mut Sim) { // error
        self.head = sim.delta();
    }
}

fn main() {}
