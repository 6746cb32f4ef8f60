//! What clients do with an identity.

use prediction_derive::Predicted;

/// What clients do with an identity. The server always simulates it.
#[derive(Predicted, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PredictionPolicy {
    /// Simulated every tick, restored and replayed.
    #[default]
    FullPrediction,
    /// Not simulated: shown from server frames, interpolated. Writes and signals to it are
    /// dropped.
    ServerRelay,
    /// Simulated on new ticks and left alone by replays, while its error is blended away. Its spawns
    /// and events come from the server. Without a transform it acts as `ServerRelay`.
    SoftCorrection,
    /// `FullPrediction` for its owner, `ServerRelay` for the others.
    PredictedIfOwned,
    /// `FullPrediction` for its owner, `SoftCorrection` for the others.
    PredictedIfOwnedWithSoftFallback,
}

/// What one peer does with one identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Predicted,
    Relayed,
    Soft,
}
