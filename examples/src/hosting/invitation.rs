//! What the matchmaker gives a player.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use prediction::transport::{ConnectToken, UdpClient};
use serde::{Deserialize, Serialize};

/// More than the matchmaker waits for a server.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BYTES: u64 = 16 << 10;

/// The JSON of its reply.
#[derive(Serialize, Deserialize)]
pub struct Invitation {
    /// Where the match is.
    pub address: SocketAddr,
    /// The bytes of a `ConnectToken`.
    pub token: Vec<u8>,
}

impl Invitation {
    /// Asks the matchmaker at a URL such as `http://127.0.0.1:8000`.
    pub fn fetch(url: &str) -> Result<Self> {
        let fetch = || {
            ensure!(
                url.starts_with("http://"),
                "its URL must start with http://"
            );
            let config = ureq::post(format!("{}/join", url.trim_end_matches('/'))).config();
            let request = (config.timeout_global(Some(TIMEOUT)))
                .proxy(None)
                .max_redirects(0)
                .http_status_as_error(false)
                .build();
            let mut reply = request.send(&[])?;
            let body = reply.body_mut().with_config().limit(MAX_BYTES);
            let (text, status) = (body.read_to_string()?, reply.status());
            ensure!(status.is_success(), "{status}: {:?}", text.trim());
            serde_json::from_str(&text).context("its reply is no invitation")
        };
        fetch().with_context(|| format!("got no match from the matchmaker at {url}"))
    }

    /// Begins to connect.
    pub fn connect(&self) -> Result<UdpClient> {
        let token = ConnectToken::from_bytes(&self.token)?;
        Ok(UdpClient::connect_keyed(token)?)
    }
}
