use prediction::prelude::*;

#[predicted]
struct Health(i32);

struct Damage(i32);
impl Signal for Damage {}

#[module]
impl PredictedModule for Health {
    fn simulat(&mut self, _sim: &mut Sim) {} // error

    fn late_simulate(&mut self, sim: &mut Sim) {
        let _now = std::time::SystemTime::now(); // error
        sim.dispose_this_module(); // error
        sim.hide_from(sim.id(), sim.players()[0]); // error
    }

    #[on]
    fn hurt(&self, _damage: &Damage, _sim: &mut Sim) {} // error
}

fn main() {}
