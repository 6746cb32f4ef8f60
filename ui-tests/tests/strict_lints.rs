//! The macros' output passes strict lints, of the compiler and of Clippy.

#![forbid(unsafe_code, deprecated, non_snake_case, non_upper_case_globals)]
#![deny(dead_code, unused_imports, unused_variables, unused_qualifications)]
#![deny(missing_docs, missing_debug_implementations, unreachable_pub)]
#![deny(rust_2018_idioms, single_use_lifetimes, unused, unused_results)]
#![deny(trivial_casts, trivial_numeric_casts)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

use prediction as library;

include!("sample/game.rs");
