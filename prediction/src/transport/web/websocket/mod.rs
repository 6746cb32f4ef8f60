//! The server of a browser's fallback.

mod connection;
mod frames;
mod listener;
mod stream;
mod upgrade;

use std::{net::ToSocketAddrs, sync::Arc};

use self::listener::WebSocketListener;
use super::server::{Certificate, WebConnections, web_server_api};
use crate::transport::{TransportError, listen::bind_first, token::Access};

/// A server for browsers that lack WebTransport, or whose network blocks it.
///
/// It runs on TCP, so one lost packet holds up those behind it. A connection that stalls for a quarter of a
/// second drops packets until it has caught up. It times out after 30 seconds of silence.
///
/// ```
/// use prediction::transport::WebSocketServer;
///
/// let server = WebSocketServer::bind("127.0.0.1:0", None)?.origins(&["http://localhost:8080"])?;
/// let url = format!("ws://{}", server.local_addr());
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
pub struct WebSocketServer(WebConnections<WebSocketListener>);

impl WebSocketServer {
    /// Listens on a TCP port: for `wss://` with a certificate, and else for `ws://`, on loopback only.
    ///
    /// **This server is keyless:** anyone can connect, and has no account.
    ///
    /// # Errors
    ///
    /// If the address can't be resolved or is in use, if there is no certificate and it is not loopback,
    /// or if the certificate is [self-signed](Certificate::self_signed), as no WebSocket can pin one.
    pub fn bind(
        address: impl ToSocketAddrs,
        certificate: Option<Certificate>,
    ) -> Result<Self, TransportError> {
        Self::new(address, certificate, None)
    }

    /// Listens as [`bind`](Self::bind) does, but only for clients with a
    /// [`ConnectToken`](crate::transport::ConnectToken).
    ///
    /// # Errors
    ///
    /// Those of `bind`, and if the [public addresses](Access::public_addresses) are unusable.
    pub fn bind_keyed(
        address: impl ToSocketAddrs,
        certificate: Option<Certificate>,
        access: Access,
    ) -> Result<Self, TransportError> {
        Self::new(address, certificate, Some(access))
    }

    fn new(
        address: impl ToSocketAddrs,
        certificate: Option<Certificate>,
        access: Option<Access>,
    ) -> Result<Self, TransportError> {
        let refuse = |problem: &str| {
            Err(TransportError::Certificate {
                problem: problem.into(),
            })
        };
        let tls = match &certificate {
            Some(it) if it.is_self_signed() => {
                return refuse(
                    "a WebSocket can't pin a self-signed one; use `from_pem_files`, or none on loopback",
                );
            }
            Some(it) => Some(Arc::new(it.tls_config(b"http/1.1")?)),
            None => None,
        };
        let listener = bind_first(address, |address| {
            WebSocketListener::bind(address, tls.clone())
        })?;
        if tls.is_none() && !listener.is_on_loopback() {
            return refuse(
                "there is none, and `ws://` is only for loopback; give one, or listen on 127.0.0.1",
            );
        }
        WebConnections::new(listener, certificate, access).map(Self)
    }
}

web_server_api!(WebSocketServer, WebSocketListener);
