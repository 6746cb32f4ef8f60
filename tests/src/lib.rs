//! Games and helpers shared by the tests and the benchmark.

#[cfg(test)]
mod architecture;
#[cfg(any(test, doctest))]
mod manual;
pub mod support;
pub mod workloads;
