//! The simulated link, recorded traces, UDP, the servers for browsers, and connect tokens.

mod end;
mod link;
mod link_accounts;
mod log_lines;
mod token_bytes;
mod trace_format;
mod trace_replay;
mod udp;
mod udp_crowd;
mod udp_moves;
mod udp_tokens;
mod web;
