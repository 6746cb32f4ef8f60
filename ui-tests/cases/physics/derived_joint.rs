use prediction::prelude::*;
use prediction_physics::prelude::*;

#[predicted]
struct Door {
    #[module]
    #[predicted(derived)]
    hinge: PredictedJoint, // error
}

fn main() {}
