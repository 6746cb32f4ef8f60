//! What a dedicated server needs around its match, whatever the game.

mod host;
pub mod http;
mod invitation;
mod metrics;
mod pod;
mod save_file;
mod secret;
mod stop;

pub use host::{Host, HostingFlags, IDLE_LIMIT};
pub use invitation::Invitation;
pub use pod::PORT_NAME;
pub use secret::FleetSecret;
pub use stop::Stop;
