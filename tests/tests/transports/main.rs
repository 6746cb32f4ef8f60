//! Connect tokens and recorded links.

mod link_accounts;
mod token_bytes;
mod trace_format;
mod trace_replay;
mod udp_access;
