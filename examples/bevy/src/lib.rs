//! Compiles and runs the samples of the manual's page on Bevy, which need all of Bevy.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
