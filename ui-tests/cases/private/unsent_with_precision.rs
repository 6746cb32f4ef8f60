use prediction::prelude::*;

#[predicted]
struct Guard {
    #[predicted(server_only, precision = 0.01)] // error
    suspicion: f32,
}

fn main() {}
