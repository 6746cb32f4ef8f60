//! How values are compared, blended and packed into bits.

mod allocation;
mod fixtures;
mod limits;
mod macros;
mod motion;
mod round_trip;
mod size;
mod values;
