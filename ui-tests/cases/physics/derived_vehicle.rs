use prediction::prelude::*;
use prediction_physics::prelude::*;

#[predicted]
struct Car {
    #[module]
    #[predicted(derived)]
    vehicle: PredictedVehicle, // error
}

fn main() {}
