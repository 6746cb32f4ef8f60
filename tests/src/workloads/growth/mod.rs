//! Each command and callback at two sizes, ten times apart. A figure is the larger's time over the
//! smaller's: about 10 where the cost follows the work, and up to 100 where it follows its square.

mod callbacks;
mod commands;
mod game;
mod job;
mod replication;

use super::Figure;

pub const FIGURES: [&[Figure]; 3] = [commands::FIGURES, replication::FIGURES, callbacks::FIGURES];

/// Leaves room for a search's logarithm, and for the larger size to miss the caches.
const TARGET: f64 = 20.0;

const fn figure(
    key: &'static str,
    what: &'static str,
    measure: fn() -> anyhow::Result<f64>,
) -> Figure {
    Figure {
        key,
        what,
        target: Some(TARGET),
        measure,
    }
}
