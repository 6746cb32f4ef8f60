//! Neither recording nor playback takes more memory as it goes on.

use std::time::Duration;

use prediction::prelude::*;
use prediction_tests::support::files::{nowhere, play, record, run};
use prediction_tests::support::heap::{HEAP, is_alone, take_turn};

#[predicted]
struct Spark {
    noise: Vec<u64>,
}

#[identity]
impl PredictedIdentity for Spark {
    fn simulate(&mut self, sim: &mut Sim) {
        self.noise.push(sim.random().u64());
        if self.noise.len() == 5 {
            sim.emit(self.noise[0]);
            sim.spawn(Spark { noise: Vec::new() });
            sim.despawn(sim.id());
        }
    }
}

fn server() -> PredictionManager {
    let start = |world: &mut ServerWorld| {
        (0..10).for_each(|_| _ = world.spawn(Spark { noise: Vec::new() }))
    };
    PredictionManager::server(game().on_start(start), nowhere()).unwrap()
}

fn game() -> Game {
    Game::new("sparks").identity::<Spark>().event::<u64>()
}

fn live_bytes() -> i64 {
    let stats = HEAP.stats();
    stats.bytes_allocated as i64 - stats.bytes_deallocated as i64
}

/// By how many bytes the heap grows in the four minutes after the first.
fn growth(manager: &mut PredictionManager) -> i64 {
    run(manager, 3600);
    let before = live_bytes();
    run(manager, 4 * 3600);
    live_bytes() - before
}

#[test]
fn the_heap_does_not_grow_with_a_recording() {
    let _turn = take_turn();
    if !is_alone() {
        return;
    }
    let mut recording = server();
    recording.record(std::io::sink()).unwrap();
    let grown = growth(&mut recording);
    assert!(grown < 20_000, "{grown}");

    let mut recorded = server();
    let disk = record(&mut recorded);
    run(&mut recorded, 5 * 3600 + 60);
    let (file, before) = (disk.bytes(), live_bytes());
    let mut player = play(game(), &file).unwrap();
    player.update(Duration::ZERO).unwrap();
    // `play` reads from a copy of the file.
    let opened = live_bytes() - before - file.len() as i64;
    assert!(file.len() > 1_500_000 && opened < 400_000, "{opened}");
    let grown = growth(&mut player);
    assert!(grown < 20_000, "{grown}");
}
