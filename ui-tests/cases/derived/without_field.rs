use prediction::prelude::*;

#[predicted]
struct Man {
    crouch: f32,
    head: f32,
}

#[identity]
impl PredictedIdentity for Man {
    fn derive(&mut self) { // error
        self.head = 1.7 - self.crouch;
    }
}

fn main() {}
