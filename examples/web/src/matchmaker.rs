//! The servers for browsers, and the invitations to them.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use prediction::transport::{
    Access, Certificate, ConnectToken, MultiServer, PrivateKey, WebSocketServer, WebTransportServer,
};
use serde_json::{Value, json};

const TOKEN_LIFETIME: Duration = Duration::from_secs(30);
const RENEW_BEFORE: Duration = Duration::from_secs(3600);

pub struct Matchmaker {
    key: PrivateKey,
    certificate: Certificate,
    webtransport: SocketAddr,
    websocket: SocketAddr,
}

impl Matchmaker {
    /// Also gives the servers, which take only pages of these origins.
    pub fn start(origins: &[String]) -> Result<(Self, MultiServer)> {
        let origins: Vec<_> = origins.iter().map(String::as_str).collect();
        let (key, certificate) = (PrivateKey::generate(), Certificate::self_signed()?);
        let access = Access::new(key.clone());
        let webtransport =
            WebTransportServer::bind_keyed("127.0.0.1:0", certificate.clone(), access.clone())?
                .origins(&origins)?;
        let websocket =
            WebSocketServer::bind_keyed("127.0.0.1:0", None, access)?.origins(&origins)?;
        let matchmaker = Self {
            key,
            certificate,
            webtransport: webtransport.local_addr(),
            websocket: websocket.local_addr(),
        };
        Ok((
            matchmaker,
            MultiServer::new().with(webtransport).with(websocket),
        ))
    }

    /// This one believes any account. A real one logs its players in.
    pub fn invite(&self, account: u64) -> Result<Value> {
        if self.certificate.expires_at() < SystemTime::now() + RENEW_BEFORE {
            self.certificate.renew()?;
        }
        let addresses = [self.webtransport, self.websocket];
        Ok(json!({
            "webtransport": format!("https://{}", self.webtransport),
            "hash": self.certificate.hash(),
            "websocket": format!("ws://{}", self.websocket),
            "token": ConnectToken::issue(&self.key, account, &addresses, TOKEN_LIFETIME)?.to_bytes(),
        }))
    }
}
