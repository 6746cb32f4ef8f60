use prediction::prelude::*;
use prediction_physics::prelude::*;

#[predicted]
struct Door {
    #[module]
    body: PredictedRigidbody,
    hinge: PredictedJoint, // error
}

fn main() {}
