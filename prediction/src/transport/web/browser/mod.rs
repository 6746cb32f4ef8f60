//! The client in a browser.

mod address;
mod channel;
mod client;
mod timer;

pub use address::WebAddress;
pub use client::BrowserClient;
pub use timer::BackgroundTimer;
