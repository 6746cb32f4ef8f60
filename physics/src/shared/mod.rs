//! Everything that is written once for both dimensions. What differs is in `dim`.

use super::dim;

pub(crate) mod asset;
pub(crate) mod body;
mod bounds_list;
pub(crate) mod cast;
pub(crate) mod character;
pub(crate) mod collider;
mod collider_search;
mod drawn_scene;
pub(crate) mod engine;
pub(crate) mod hit;
pub(crate) mod hitbox;
pub(crate) mod joint;
mod parts;
pub(crate) mod platforms;
pub(crate) mod plugin;
pub(crate) mod projectile;
mod proximity;
pub(crate) mod query;
pub(crate) mod rewind;
pub(crate) mod shape;
pub(crate) mod signals;
pub(crate) mod sweep;
pub(crate) mod vehicle;
