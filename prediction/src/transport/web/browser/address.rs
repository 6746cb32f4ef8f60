//! Where a page finds its server.

use crate::transport::TransportError;

/// Where a [`BrowserClient`](super::BrowserClient) finds its server. It needs one URL or both.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WebAddress {
    pub(super) webtransport: Option<String>,
    pub(super) certificate_hash: Option<[u8; 32]>,
    pub(super) websocket: Option<String>,
}

impl WebAddress {
    /// The URL of a `WebTransportServer`, like `https://play.example.com:5001`.
    pub fn webtransport(mut self, url: impl Into<String>) -> Self {
        self.webtransport = Some(url.into());
        self
    }

    /// Makes WebTransport trust the self-signed certificate with this `Certificate::hash`, and no other.
    pub fn certificate_hash(mut self, hash: [u8; 32]) -> Self {
        self.certificate_hash = Some(hash);
        self
    }

    /// The URL of a `WebSocketServer`, like `wss://play.example.com:5001` or `ws://127.0.0.1:5001`.
    pub fn websocket(mut self, url: impl Into<String>) -> Self {
        self.websocket = Some(url.into());
        self
    }

    pub(super) fn check(&self) -> Result<(), TransportError> {
        let refuse = |setting, problem| Err(TransportError::InvalidSetting { setting, problem });
        let lacks = |url: &str, schemes: &[&str]| {
            let scheme = url.trim().split_once("://").map_or("", |it| it.0);
            !schemes.iter().any(|it| it.eq_ignore_ascii_case(scheme))
        };
        match (&self.webtransport, &self.websocket) {
            (None, None) => refuse(
                "WebAddress",
                "has no URL: call `webtransport`, `websocket` or both".into(),
            ),
            (Some(url), _) if lacks(url, &["https"]) => refuse(
                "webtransport",
                format!("is {url:?}: give a URL that starts with https://"),
            ),
            (_, Some(url)) if lacks(url, &["ws", "wss"]) => refuse(
                "websocket",
                format!("is {url:?}: give a URL that starts with wss:// or ws://"),
            ),
            _ => Ok(()),
        }
    }
}
