//! Runs rally in a browser. `examples/web` builds and serves it.

use prediction_examples::rally::screen::RallyScreen;

fn main() {
    prediction_examples::page::main::<RallyScreen>();
}
