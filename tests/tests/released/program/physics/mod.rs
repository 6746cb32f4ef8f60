//! The physics crate. `shared.rs` and the files that it lists are compiled once for each dimension.

mod dim2;
mod dim3;
