//! The server of a browser's datagrams.

mod config;
mod connection;
mod http3;
mod listener;

use std::net::ToSocketAddrs;

use self::listener::QuicListener;
use super::server::{Certificate, WebConnections, web_server_api};
use crate::transport::{TransportError, listen::bind_first, socket::Socket, token::Access};

/// A server for browsers, on WebTransport's datagrams.
///
/// A connection follows its browser to a new address, and times out after 30 seconds of silence. Dropping
/// the server tells its clients.
///
/// ```
/// use prediction::transport::{Certificate, WebTransportServer};
///
/// let certificate = Certificate::self_signed()?;
/// let server = WebTransportServer::bind("127.0.0.1:0", certificate.clone())?;
/// // What the page needs.
/// let (url, hash) = (format!("https://{}", server.local_addr()), certificate.hash());
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
pub struct WebTransportServer(WebConnections<QuicListener>);

impl WebTransportServer {
    /// Listens on a UDP port, which it can't share with a `UdpServer`.
    ///
    /// **This server is keyless:** traffic is encrypted, but anyone can connect, and has no account.
    ///
    /// # Errors
    ///
    /// If the address can't be resolved, is in use, or is not one of this machine's.
    pub fn bind(
        address: impl ToSocketAddrs,
        certificate: Certificate,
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
        certificate: Certificate,
        access: Access,
    ) -> Result<Self, TransportError> {
        Self::new(address, certificate, Some(access))
    }

    fn new(
        address: impl ToSocketAddrs,
        certificate: Certificate,
        access: Option<Access>,
    ) -> Result<Self, TransportError> {
        let listener = QuicListener::new(
            bind_first(address, Socket::bind)?,
            config::endpoint(&certificate)?,
        );
        WebConnections::new(listener, Some(certificate), access).map(Self)
    }
}

web_server_api!(WebTransportServer, QuicListener);
