//! The workloads of the benchmark, one to a file, and the figures that they yield.
//!
//! They use the public API alone, and fail unless their clients converge.

mod arena;
mod bodies;
mod bullets;
mod cubes;
mod growth;
mod heroes;
mod idle;
mod lagcomp;
mod levels;
mod memory;
mod motion;
mod movers;
mod packet_log;
mod rig;
mod saves;
mod swervers;
mod world;

use anyhow::Result;

pub use self::rig::best_of;
pub use self::saves::millis;

/// One number that the benchmark reports. Lower is better.
pub struct Figure {
    /// Its name in the table and in JSON.
    pub key: &'static str,
    /// What it counts.
    pub what: &'static str,
    /// The most that it should be. A plain time has none, since it depends on the machine.
    pub target: Option<f64>,
    /// Runs the workload. Figures of memory need `stats_alloc::INSTRUMENTED_SYSTEM` as the global
    /// allocator, and no other thread at work.
    pub measure: fn() -> Result<f64>,
}

/// Every figure, in the order of the table.
pub fn figures() -> impl Iterator<Item = &'static Figure> {
    [
        swervers::FIGURES,
        motion::figures(),
        bullets::FIGURES,
        movers::FIGURES,
        idle::FIGURES,
        world::FIGURES,
        arena::FIGURES,
        cubes::FIGURES,
        heroes::FIGURES,
        lagcomp::FIGURES,
        levels::FIGURES,
        saves::FIGURES,
    ]
    .into_iter()
    .chain(growth::FIGURES)
    .flatten()
}
