//! The simulated link, recorded traces, UDP and connect tokens.

mod link;
mod link_accounts;
mod token_bytes;
mod trace_format;
mod trace_replay;
mod udp;
mod udp_tokens;
