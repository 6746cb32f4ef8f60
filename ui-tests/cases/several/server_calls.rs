use prediction::prelude::*;

#[derive(Input, Default)]
struct Stick(i32);

fn cheat(sim: &mut Sim, player: PlayerId) {
    sim.set_input(sim.id(), Stick(1)); // error
    sim.show_to(sim.id(), player); // error
}

fn main() {}
