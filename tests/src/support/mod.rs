//! Helpers that are tied to no game. Each test binary keeps its own game beside its tests.

pub mod files;
pub mod heap;
pub mod logs;
pub mod loopback;
pub mod modes;
pub mod net;
pub mod screens;
pub mod tap;
pub mod view_delay;
