//! Ids and ticks as predicted data.

use super::scalar::opaque_data;
use crate::ids::{IdentityId, ModuleId, PlayerGroup, PlayerId, Tick};

opaque_data!(IdentityId, u64, "IdentityId");
opaque_data!(ModuleId, u64, "ModuleId");
opaque_data!(PlayerId, u32, "PlayerId");
opaque_data!(Tick, u64, "Tick");
opaque_data!(PlayerGroup, u32, "PlayerGroup");
