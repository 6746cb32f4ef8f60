//! The examples: their rules through `TestNet`, and their programs as processes.

mod arena_embedded;
mod arena_recordings;
mod arena_rules;
mod arena_udp;
mod minimal;
mod modules;
mod overlay;
mod platformer;
mod rally;
mod server;
mod squad;
mod support;
