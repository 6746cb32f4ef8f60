//! Client-side prediction and rollback for server-authoritative games.
//!
//! Annotate your state with [`#[predicted]`](predicted), write its logic under
//! [`#[identity]`](identity) and [`#[module]`](module) as if for one player, describe the game with
//! [`Game`], and run it through a [`PredictionManager`]. [`testing`] runs it on a simulated network.
//!
//! The smallest game, with a server and a client 100 ms apart:
//!
//! ```
//! use prediction::prelude::*;
//! use prediction::testing::{Link, TestNet};
//!
//! #[derive(Input, Default)]
//! struct Stick { x: f32 }
//!
//! #[predicted]
//! struct Runner { x: f32 }
//!
//! #[identity]
//! impl PredictedIdentity for Runner {
//!     type Input = Stick;
//!     fn simulate(&mut self, stick: &Stick, sim: &mut Sim) {
//!         self.x += stick.x * sim.delta();
//!     }
//! }
//!
//! fn game() -> Game {
//!     Game::new("run").identity::<Runner>().on_join(|world, join| {
//!         world.spawn(Runner { x: 0.0 }).owner(join.player());
//!     })
//! }
//!
//! fn main() -> Result<(), prediction::Error> {
//!     let link = Link::default().rtt(std::time::Duration::from_millis(100));
//!     let mut net = TestNet::new(game, link)?;
//!     let client = net.connect()?;
//!     net.client_mut(client).set_input(Stick { x: 1.0 });
//!     net.run_ticks(3)?; // the server has yet to hear of it
//!     assert!(net.client(client).view::<Runner>().any(|runner| runner.x > 0.0));
//!     Ok(())
//! }
//! ```
//!
//! The default feature `udp` adds the UDP [`transport`], and the crate `prediction-physics` adds physics.
//! `webtransport`, `websocket` and `browser` add the transports of browsers, and `agones` a client of that
//! system's sidecar. The crate `prediction-bevy` is a plugin for Bevy.
//! The feature `deterministic` gives [`math`] the same bits on every platform, at the cost of its SIMD.
//! Some mistakes are only logged, through `tracing`, so install a subscriber. The manual is the `docs`
//! folder of the source repository.

#![warn(missing_docs)]

// Lets the macros' output name this crate from inside it.
extern crate self as prediction;

// In layers: each imports only from those above it.
mod ids;

#[cfg(feature = "agones")]
pub mod agones;

mod codec;

mod connection;
pub mod transport;

mod error;

mod settings;
mod stats;

mod stored;

mod world;

mod protocol;
mod view;

mod recording;

mod local;

mod deterministic;

mod client;
mod playback;
mod server;

mod game;

mod manager;

pub mod testing;

pub use codec::{Input, Predicted, SoftCorrection};
pub use connection::{Connection, DisconnectReason, JoinRequest, Ticket};
pub use error::{AccessError, Error, FileError, Mismatch};
pub use game::Game;
pub use ids::{IdentityId, ModuleId, PlayerGroup, PlayerId};
pub use manager::PredictionManager;
pub use playback::Playback;
pub use prediction_derive::{Input, Predicted, identity, module, predicted};
pub use server::{Join, Leave};
pub use settings::{ClientLimits, Replay, Replication, Smoothing};
pub use stats::{ClientStats, Desync, Stats};
pub use stored::Migration;
pub use view::{ViewChange, Viewed};
pub use world::builtin::{
    FloatAccuracy, Pose, PredictedStateMachine, PredictedTransform, StateChanged, StateEntered,
    StateExited, TimerModule,
};
pub use world::rewind::ViewTick;
pub use world::{
    Despawned, DynamicModule, IdentityMut, IdentityRef, LevelAsset, ModuleInfo, Plugin,
    PredictedIdentity, PredictedModule, PredictionPolicy, Random, Reason, ServerSim, ServerWorld,
    Signal, Sim, SimWorld, Spawn, View, Viewpoint,
};

/// What most games use. No name here is in the prelude of Bevy or macroquad.
pub mod prelude {
    #[cfg(feature = "udp")]
    pub use crate::transport::{UdpClient, UdpServer};
    pub use crate::{
        Connection, Despawned, DisconnectReason, FloatAccuracy, Game, IdentityId, Input,
        JoinRequest, ModuleId, PlayerId, Predicted, PredictedIdentity, PredictedModule,
        PredictedStateMachine, PredictedTransform, PredictionManager, PredictionPolicy, Reason,
        ServerSim, ServerWorld, Signal, Sim, SimWorld, TimerModule, View, Viewed, identity, module,
        predicted,
    };
}

/// The vector types of states and inputs: the version of glam that rapier uses.
pub mod math {
    pub use glam::*;
}

/// What the macros and our other crates need. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::codec::exports::*;
    pub use crate::view::InView;
    pub use crate::world::exports::*;
}
