use prediction::prelude::*;

#[prediction::predicted]
#[derive(Clone, Predicted)] // error
struct Health {
    current: i32,
}

#[module]
impl PredictedModule for Health {}

fn main() {}
