//! The standard traits that games rely on, and the fields of errors. This only has to compile.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::net::SocketAddr;
use std::time::Duration;

use prediction::testing::*;
use prediction::transport::*;
use prediction::*;
use prediction_physics::*;

macro_rules! implement {
    ($check:ident: [$($bounds:tt)*] $($type:ty),*) => {
        fn $check() {
            fn check<T: $($bounds)*>() {}
            $(check::<$type>();)*
        }
    };
}

implement!(threads: [Send + Sync + 'static] PredictionManager, Game, TestNet, SyncTest, Stats, JoinRequest, Link, LinkNetwork, Access, PrivateKey, ConnectToken);
implement!(transports: [Transport] UdpServer, UdpClient, LinkServer, LinkClient, Box<dyn Transport>);
implement!(keys: [Copy + Debug + Ord + Hash] IdentityId, PlayerId, ModuleId, ConnectionId, ClientId);
implement!(hashed: [Copy + Debug + Eq + Hash] Ticket, PredictionPolicy, FloatAccuracy, CloseReason, ForceMode, AxisLocks, ContactEvents);
implement!(copied: [Copy + Debug + PartialEq] Pose, Reason, ViewChange, ViewTick, ModuleInfo, Replay, Replication, ClientLimits, Smoothing, SoftCorrection, Traffic, TransportEvent, AccessError, Ray, Ray2D, QueryHit, QueryHit2D, QueryOverlap, QueryOverlap2D);
implement!(cloned: [Clone + Debug] Connection, DisconnectReason, Mismatch, Desync, Stats, Random, JoinRequest, Link, Trace, PrivateKey, Access, TimerModule, PredictedTransform, Physics3d, Physics2d, QueryFilter, PredictedCollider, PredictedCollider2D);
implement!(printed: [Display] IdentityId, PlayerId, Mismatch, CloseReason);
implement!(errors: [std::error::Error + Send + Sync + 'static] Error, AccessError, DisconnectReason, TransportError, TraceError);
implement!(conversions: [From<AccessError> + From<TransportError>] Error);
implement!(values: [Predicted] Pose, PredictionPolicy, FloatAccuracy, ForceMode, AxisLocks, ContactEvents);
implement!(modules: [PredictedModule] TimerModule, PredictedTransform, PredictedRigidbody, PredictedRigidbody2D, PredictedCharacter, PredictedCharacter2D, PredictedProjectile, PredictedProjectile2D);
implement!(dynamic_modules: [DynamicModule] ColliderRollback, PredictedCollider, PredictedCollider2D);
implement!(plugins: [Plugin + Default] Physics3d, Physics2d);

fn fields_of_errors(error: Error) {
    match error {
        Error::Setting { setting, problem, .. } => drop::<(&'static str, String)>((setting, problem)),
        Error::Unregistered { name, method, .. } => drop::<[&'static str; 2]>([name, method]),
        Error::UnusedInput { name, .. } | Error::Cascade { name, .. } => drop::<&'static str>(name),
        Error::Limit { what, problem, .. } => drop::<[String; 2]>([what, problem]),
        Error::NotOwner { id, .. } => drop::<IdentityId>(id),
        Error::Disconnected(reason) => drop::<DisconnectReason>(reason),
        Error::Access(error) => drop::<AccessError>(error),
        Error::Mismatch(mismatch) => drop::<Box<Mismatch>>(mismatch),
        Error::Transport(error) => fields_of_transport_errors(error),
        Error::NotServer | Error::DamagedSnapshot { .. } => {}
        _ => {}
    }
}

fn fields_of_transport_errors(error: TransportError) {
    use TransportError::*;
    match error {
        Resolve { cause, .. } => drop::<std::io::Error>(cause),
        MissingPort { address, .. } => drop::<SocketAddr>(address),
        Bind { address, cause, .. } | Connect { address, cause, .. } | Receive { address, cause, .. } => {
            drop::<(SocketAddr, std::io::Error)>((address, cause));
        }
        InvalidKey { problem, .. } | Issue { problem, .. } | DamagedToken { problem, .. } | PublicAddresses { problem, .. } => {
            drop::<String>(problem);
        }
        InvalidQueue { packets, limit, .. } => drop::<[usize; 2]>([packets, limit]),
        InvalidShare { setting, value, .. } => drop::<(&'static str, f64)>((setting, value)),
        DelayTooLong { setting, value, limit, .. } => drop::<(&'static str, [Duration; 2])>((setting, [value, limit])),
        UnknownConnection { id, .. } => drop::<ConnectionId>(id),
        Other(cause) => drop::<Box<dyn std::error::Error + Send + Sync>>(cause),
        _ => {}
    }
}
