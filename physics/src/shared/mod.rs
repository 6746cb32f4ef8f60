//! Everything that is written once for both dimensions. What differs is in `dim`.

use super::dim;

pub(crate) mod asset;
pub(crate) mod body;
pub(crate) mod carry;
pub(crate) mod character;
pub(crate) mod collider;
pub(crate) mod engine;
mod nearest;
pub(crate) mod plugin;
pub(crate) mod probe;
pub(crate) mod projectile;
pub(crate) mod query;
pub(crate) mod rewind;
mod search;
pub(crate) mod shape;
pub(crate) mod signals;
pub(crate) mod sweep;
