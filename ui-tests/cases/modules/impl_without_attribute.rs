use prediction::prelude::*;

#[predicted]
struct Health(i32);

impl PredictedModule for Health {} // error

fn main() {}
