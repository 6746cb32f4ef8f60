use prediction::prelude::*;

#[predicted]
struct Man {
    crouch: f32,
    #[predicted(derived)]
    head: f32,
}

#[identity]
impl PredictedIdentity for Man {
    fn derive(&mut self) {
        self.crouch *= 0.9; // error
        self.head = 1.7 - self.crouch;
    }
}

fn main() {}
