//! The simulated world: identities, their modules, and the tick.

pub(crate) mod builtin;
pub(crate) mod rewind;

mod any_value;
mod causes;
mod command;
mod command_queue;
mod context;
mod derived;
mod despawns;
mod drawn;
mod dynamic_modules;
mod engine;
mod engine_sync;
mod field;
mod ground;
mod groups;
mod history;
mod hooks;
mod input_buffers;
mod input_queue;
mod iter;
mod last_input;
mod level;
mod lifecycle;
mod mismatch;
mod misuse;
mod module_slots;
mod pass;
mod pauses;
mod policy;
mod presence_changes;
mod private_fields;
mod random;
mod resources;
mod roster;
mod roster_edits;
mod roster_index;
mod row;
mod row_codec;
mod row_ref;
mod rows;
mod rules;
mod save;
mod server_sim;
mod sim;
mod sim_world;
mod stamps;
mod stored_row;
mod table;
mod tick;
mod tree;
mod unsendable;
mod verified;
mod view_context;
mod view_hooks;
mod viewpoint;

pub(crate) use any_value::{AnyValue, Audience, Event, ValueType};
pub(crate) use causes::Causes;
pub use command::{Despawned, Spawn};
pub(crate) use command::{KillCamRequest, Request};
pub(crate) use context::Context;
pub(crate) use despawns::Despawns;
pub(crate) use drawn::{Drawn, DrawnFrame, DrawnIdentity, QueryCaches};
pub(crate) use dynamic_modules::{AnyModule, ModuleList};
pub use engine::Plugin;
pub(crate) use engine::{Engine, ModulesRef, Tie};
pub(crate) use engine_sync::fork_engines;
pub(crate) use ground::Ground;
pub(crate) use groups::MAX_GROUPS;
pub(crate) use history::History;
pub(crate) use hooks::Hooks;
pub use hooks::{DynamicModule, PredictedIdentity, PredictedModule, Signal};
pub(crate) use input_buffers::InputBuffers;
pub(crate) use input_queue::{Delivery, InputSample, Inputs};
pub use iter::{IdentityMut, IdentityRef};
pub use level::LevelAsset;
pub(crate) use level::{
    AssetChange, LevelInfo, LoadedAsset, LoadedAssets, MAX_ASSET_KEY_BYTES, MAX_ASSETS,
    MAX_LEVEL_NAME_BYTES,
};
pub(crate) use mismatch::{first_mismatch, mismatch, side};
pub(crate) use pauses::{MAX_PAUSES, Pause};
pub(crate) use policy::Mode;
pub use policy::PredictionPolicy;
pub(crate) use presence_changes::{PresenceChange, PresenceChanges};
pub(crate) use private_fields::redact_for;
pub use random::Random;
pub(crate) use random::hash;
pub(crate) use resources::Resources;
pub(crate) use roster::{Meta, Roster};
pub(crate) use row::{AnyRow, InputPart, RowLayout, first};
pub(crate) use row_codec::{DenseRun, SparseRow, SparseRun};
pub(crate) use row_ref::{MAX_POSE_DEPTH, RowRef, world_pose};
pub(crate) use rows::{Overlap, Rows, slice, slice_mut};
pub(crate) use rules::{IdentityType, ModuleType, Rules, VisibleRange, index_of};
pub use server_sim::{ServerSim, ServerWorld};
pub use sim::{ModuleInfo, Sim};
pub use sim_world::SimWorld;
pub(crate) use stamps::Stamp;
pub(crate) use stored_row::{
    StoredEvent, game_id, load_event, load_row, store_event, store_row, without_dropped,
};
pub(crate) use table::{Table, copy_tables, kinds_in, players, row_mut};
pub(crate) use tick::World;
pub(crate) use tree::{Search, State, Visit, VisitMut};
pub(crate) use unsendable::report_unsendable;
pub(crate) use verified::{VerifiedStates, VerifiedTick};
pub use view_context::{Reason, View};
pub(crate) use view_hooks::{PresenceHook, posed, shown};
pub(crate) use viewpoint::SavedViewpoint;
pub use viewpoint::Viewpoint;

pub(crate) mod exports {
    pub use super::builtin::{Accurate, Measure, MovedTransform, Velocities};
    pub use super::drawn::{Drawn, DrawnFrame, DrawnIdentity, QueryCaches};
    pub use super::engine::{
        Engine, EngineWorld, FindGround, FindTie, LazyRow, ModulesMut, ModulesRef, Observer,
        Portable, SimStatus, Tie, engine, fail, resets_of, setting_error,
    };
    pub use super::field::{
        BlockCopy, ExactKey, NoDerivedFields, NotCopy, PlainField, StaticModuleField, is_listed,
        rejected_field,
    };
    pub use super::ground::Ground;
    pub use super::hooks::{Hooks, IdentityGlue, ModuleGlue};
    pub use super::level::{LoadedAsset, LoadedAssets};
    pub use super::misuse::HandledSignal;
    pub use super::rewind::{
        ColliderRollback, PoseHistory, PoseInterval, SeenTargets, TargetMotion,
    };
    pub use super::stamps::{Stamp, WriteMark};
    pub use super::tree::{ModuleField, Search, State, Visit, VisitMut, VisitSplit};
}
