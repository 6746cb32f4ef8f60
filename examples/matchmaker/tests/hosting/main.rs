//! Hosting, against stand-ins for the Agones sidecar and the Kubernetes API server, on loopback.
#![cfg(unix)]

mod dedicated;
mod matchmaking;
mod process;
mod sidecar;
mod stand_ins;
