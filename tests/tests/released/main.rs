//! What commit 70dba34 released keeps working: see `docs/compatibility.md`.
//!
//! The folders `program`, `bytes` and `files_1` are never edited. If a test of theirs fails, mend the
//! library.

mod checksums;
mod stored_formats;

// They can't follow new lints, deprecations or styles. Allow those here.
#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[rustfmt::skip]
mod files_1;
#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[rustfmt::skip]
mod program;
