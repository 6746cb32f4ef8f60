//! What can go wrong with the sidecar.

/// Why the sidecar can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SidecarError {
    /// `AGONES_SDK_HTTP_PORT` has this value.
    #[error("AGONES_SDK_HTTP_PORT must be a port from 1 to 65535, and is {0:?}")]
    InvalidPort(String),
    /// The system would not start the thread that makes the requests.
    #[error("cannot start a thread for the Agones sidecar: {0}")]
    Thread(std::io::Error),
    /// One request has failed every time for 30 seconds.
    #[error("the Agones sidecar has failed at {url} for 30 s: {cause}")]
    #[non_exhaustive]
    Failing {
        /// What was asked for.
        url: String,
        /// How it failed the last time.
        cause: String,
    },
}
