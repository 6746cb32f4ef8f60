//! Runs the arena in a browser. `examples/web` builds and serves it.

use prediction_examples::arena::screen::ArenaScreen;

fn main() {
    prediction_examples::page::main::<ArenaScreen>();
}
