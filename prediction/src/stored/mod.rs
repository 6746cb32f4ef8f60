//! What saves and recordings share: checked blocks, a catalog of types, and the reading of values that
//! another version of a game has written. `docs/file-formats.md` has the bytes.

mod blocks;
mod catalog;
mod field_plan;
mod file_layouts;
mod game_types;
mod likeness;
mod migration;
mod rewrite;
mod transcode;
mod type_map;
mod values;

pub(crate) use blocks::{BLOCK_OVERHEAD, FileKind, read_block, write_block};
pub(crate) use catalog::Catalog;
pub(crate) use file_layouts::{FileLayouts, Fuel};
pub(crate) use game_types::{GameTypes, Registry, StoredType};
pub use migration::Migration;
pub(crate) use migration::TypeMigration;
pub(crate) use transcode::Transcoder;
pub(crate) use values::{ValueReader, ValueWriter, check_limits};
