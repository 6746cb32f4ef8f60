use prediction::prelude::*;
use prediction_physics::prelude::*;

fn is_in_sight(ray: Ray, sim: &Sim) -> bool {
    let drawn = sim.drawn_physics(); // error
    drawn.raycast(ray, 10.0, QueryFilter::default()).is_some()
}

fn main() {}
