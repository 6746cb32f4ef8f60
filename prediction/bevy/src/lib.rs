//! Runs a game of the `prediction` crate in Bevy 0.19.
//!
//! Add the [`PredictionPlugin`], and insert a [`PredictionPeer`] to play. Each identity in its view then has
//! an entity, with a [`PredictedEntity`] and a `Transform`. The manual's page is `docs/bevy.md`.
//!
//! ```
//! use bevy_app::App;
//! use bevy_time::TimePlugin;
//! use prediction::prelude::*;
//! use prediction::transport::{Link, LinkServer};
//! use prediction_bevy::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, PredictionPlugin::default()));
//! let host = PredictionManager::host(Game::new("empty"), LinkServer::new(Link::default())?)?;
//! app.insert_resource(PredictionPeer::new(host));
//! app.update();
//! # Ok::<(), prediction::Error>(())
//! ```

#![warn(missing_docs)]

// In layers: each imports only from those above it.
mod convert;
mod messages;

mod peer;

mod connection;
mod diagnostics;
mod entities;

mod drawn_state;
mod mirror;

mod plugin;

pub use connection::ConnectionState;
pub use convert::{ToBevy, ToPrediction};
pub use diagnostics::PredictionDiagnostics;
pub use drawn_state::DrawnState;
pub use entities::{
    IdentityAppeared, IdentityDisappeared, IdentityEntities, LocallyOwned, OwnedBy, PredictedEntity,
};
pub use messages::{CancelledEvent, ClientMessage, PredictedEvent, ServerMessage, VerifiedEvent};
pub use peer::PredictionPeer;
pub use plugin::{PredictionPlugin, PredictionSystems};

/// All of this crate. No name here is in the prelude of Bevy or of `prediction`.
pub mod prelude {
    pub use crate::{
        CancelledEvent, ClientMessage, ConnectionState, DrawnState, IdentityAppeared,
        IdentityDisappeared, IdentityEntities, LocallyOwned, OwnedBy, PredictedEntity,
        PredictedEvent, PredictionDiagnostics, PredictionPeer, PredictionPlugin, PredictionSystems,
        ServerMessage, ToBevy, ToPrediction, VerifiedEvent,
    };
}
