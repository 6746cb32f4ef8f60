//! The simulated world: identities, their modules, and the tick.

mod access;
mod children;
mod command;
mod context;
mod controls;
mod dynamic;
mod flush;
mod held;
mod history;
mod hooks;
mod inputs;
mod iter;
mod misuse;
mod plugin;
mod policy;
mod random;
mod roster;
mod row;
mod rows;
mod run;
mod server;
mod sim;
mod stamps;
mod step;
mod table;
mod tree;
mod value;

pub use access::SimWorld;
pub use command::{Despawned, Spawn};
pub use hooks::{DynamicModule, PredictedIdentity, PredictedModule, Signal};
pub use iter::{IdentityMut, IdentityRef};
pub use plugin::Plugin;
pub use policy::PredictionPolicy;
pub use random::Random;
pub use server::{ServerSim, ServerWorld};
pub use sim::{ModuleInfo, Sim};

pub(crate) use command::Request;
pub(crate) use context::Context;
pub(crate) use dynamic::{AnyModule, ModuleList};
pub(crate) use history::{History, Spares};
pub(crate) use hooks::{Hooks, IdentityGlue};
pub(crate) use inputs::{AnyInputs, Delivery, Inputs};
pub(crate) use plugin::Engine;
pub(crate) use policy::Mode;
pub(crate) use random::hash;
pub(crate) use roster::{Meta, Roster};
pub(crate) use row::{AnyRow, InputPart, Parts, Row, first};
pub(crate) use rows::{Overlap, Rows, slice, slice_mut};
pub(crate) use step::{Graves, World};
pub(crate) use table::{
    Entry, MAX_POSE_DEPTH, Table, copy_tables, kinds_in, players, row_mut, world_pose,
};
pub(crate) use tree::{ModuleField, Search, State, Visit, VisitMut};
pub(crate) use value::{AnyValue, Event, ValueType};

pub(crate) mod exports {
    pub use super::hooks::{Hooks, IdentityGlue, ModuleGlue};
    pub use super::misuse::HandledSignal;
    pub use super::plugin::{
        Engine, Listed, Parts, PartsMut, Portable, Stage, Status, engine, fail, resets_of,
        setting_error,
    };
    pub use super::stamps::Stamp;
    pub use super::tree::{ModuleField, Search, State, Visit, VisitMut, VisitSplit};
}
