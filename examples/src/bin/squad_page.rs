//! Runs squad in a browser. `examples/web` builds and serves it.

use prediction_examples::squad::screen::SquadScreen;

fn main() {
    prediction_examples::page::main::<SquadScreen>();
}
