use prediction::prelude::*;

#[derive(Clone, Predicted)]
#[predicted] // error
struct Health {
    #[predicted(snap)]
    current: i32,
}

#[module]
impl PredictedModule for Health {}

fn main() {}
