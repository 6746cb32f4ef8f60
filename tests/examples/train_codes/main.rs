//! Makes the codec's prefix codes from seven small games. None is a workload of the benchmark.
//!
//! ```sh
//! cargo run --example train_codes
//! ```
//!
//! It rewrites `prediction/src/codec/code_lengths.rs`. New codes need a new wire version.

mod forms;
mod games;
mod lengths;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use prediction::__private::{CONTEXTS, SYMBOLS};

/// Every symbol counts as seen this often in a million, so that a rare context has a fair code.
const PRIOR: f64 = 2.0;

fn main() -> Result<()> {
    let mut weights = vec![[PRIOR; SYMBOLS]; CONTEXTS];
    for game in games::ALL {
        let counts = forms::count_symbols(&game()?)?;
        for (weights, counts) in weights.iter_mut().zip(&counts) {
            // A game that uses a context much more than another has only a little more say in it.
            let total = counts.iter().sum::<u64>().max(1) as f64;
            for (weight, count) in weights.iter_mut().zip(counts) {
                *weight += 30.0 * *count as f64 / total.sqrt();
            }
        }
    }

    let mut text = String::from("//! Made by `tests/examples/train_codes`.\n\n");
    text += "/// For each context, a hexadecimal digit for each symbol: the length of its code.\n";
    writeln!(
        text,
        "#[rustfmt::skip]\npub(super) const CODE_LENGTHS: [u64; {CONTEXTS}] = ["
    )?;
    for line in weights.chunks(4) {
        text += "   ";
        for weights in line {
            let digits = lengths::shortest_code(weights).map(|length| length.to_string());
            write!(text, " 0x{},", digits.concat())?;
        }
        text += "\n";
    }
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../prediction/src/codec/code_lengths.rs");
    Ok(std::fs::write(path, text + "];\n")?)
}
