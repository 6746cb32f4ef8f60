use prediction::prelude::*;

#[predicted]
struct Health(i32);

struct Damage(i32);
impl Signal for Damage {}

#[module]
impl PredictedModule for Health {
    fn hurt(&mut self, _damage: &Damage, _sim: &mut Sim) {} // error
}

fn main() {}
