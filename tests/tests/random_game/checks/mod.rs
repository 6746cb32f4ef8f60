//! The library's promises, a file for each subject.

pub mod derived;
pub mod edges;
pub mod events;
pub mod messages;
pub mod motion;
pub mod presence;
pub mod recordings;
pub mod rounds;
pub mod saves;
pub mod secrets;
