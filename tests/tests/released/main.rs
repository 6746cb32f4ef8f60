//! What commit 70dba34 released keeps working: see `docs/compatibility.md`.
//!
//! The folders `program` and `bytes` are never edited. If a test of theirs fails, mend the library.

mod checksums;
mod stored_formats;

#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[rustfmt::skip]
mod files_1;

// It can't follow new lints, deprecations or styles. Allow those here.
#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[rustfmt::skip]
mod program;
