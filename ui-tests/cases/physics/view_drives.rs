use prediction::prelude::*;
use prediction_physics::prelude::*;

#[predicted]
struct Car {
    #[module]
    vehicle: PredictedVehicle,
}

#[identity]
impl PredictedIdentity for Car {
    fn on_appeared(&self, _view: &mut View) {
        self.vehicle.set_throttle(1.0); // error
    }
}

fn main() {}
