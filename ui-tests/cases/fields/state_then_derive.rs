use prediction::prelude::*;

// Beside ours, the compiler adds two errors before any macro runs: it takes the attribute for the
// helper attribute of the derive.
#[predicted] // error // error // error
#[derive(Clone, Predicted)]
struct Health {
    #[predicted(snap)]
    current: i32,
}

#[module]
impl PredictedModule for Health {}

fn main() {}
