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
        self.head = std::time::Instant::now().elapsed().as_secs_f32(); // error
    }
}

fn main() {}
