//! A program written against commit 70dba34, with its public API alone. **Never edit this folder.**
//!
//! It asserts what that commit's manual promises, and leaves out what a release may improve: byte
//! counts, timings, the lead, and the wording of errors.

mod events;
mod fields;
mod hooks;
mod inputs;
mod interest;
mod link;
mod modules;
mod own_transport;
mod physics;
mod players;
mod policies;
mod settings;
mod signatures;
mod support;
mod test_tools;
mod traits;
mod transforms;
mod udp;
mod world;
