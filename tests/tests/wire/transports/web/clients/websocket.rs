//! A WebSocket, which says how many messages it has read.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use rustls::{ClientConnection, StreamOwned};
use tungstenite::client::IntoClientRequest;
use tungstenite::handshake::MidHandshake;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{ClientHandshake, Error, HandshakeError, Message, WebSocket};

use super::identity::Identity;
use super::{Closed, Pipe};

trait Stream: Read + Write + Send + Sync {}
impl<T: Read + Write + Send + Sync> Stream for T {}

type Handshake = ClientHandshake<Box<dyn Stream>>;

#[derive(Default)]
pub struct WebSocketPipe {
    opening: Option<MidHandshake<Handshake>>,
    open: Option<WebSocket<Box<dyn Stream>>>,
    read: u16,
    reported: u16,
}

impl WebSocketPipe {
    pub fn open(server: SocketAddr, trusted: Option<&Identity>, origin: &str) -> Self {
        let tcp = TcpStream::connect(server).unwrap();
        tcp.set_nonblocking(true)
            .and(tcp.set_nodelay(true))
            .unwrap();
        let stream: Box<dyn Stream> = match trusted {
            None => Box::new(tcp),
            Some(identity) => {
                let config = Arc::new(identity.client_config(b"http/1.1"));
                let tls = ClientConnection::new(config, "localhost".try_into().unwrap()).unwrap();
                Box::new(StreamOwned::new(tls, tcp))
            }
        };
        let mut request = "ws://localhost/".into_client_request().unwrap();
        request
            .headers_mut()
            .insert("Origin", origin.parse().unwrap());
        let config = WebSocketConfig::default().read_buffer_size(4096);
        Self {
            opening: Handshake::start(stream, request, Some(config)).ok(),
            ..Self::default()
        }
    }
}

impl Pipe for WebSocketPipe {
    fn advance(&mut self, _: Duration) {
        match self.opening.take().map(MidHandshake::handshake) {
            Some(Ok((socket, _))) => self.open = Some(socket),
            Some(Err(HandshakeError::Interrupted(opening))) => self.opening = Some(opening),
            _ if self.reported != self.read => self.send(&[]),
            _ => {}
        }
    }

    fn send(&mut self, message: &[u8]) {
        if let Some(socket) = &mut self.open {
            self.reported = self.read;
            _ = socket.send(Message::binary(
                [&self.read.to_le_bytes(), message].concat(),
            ));
        }
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed> {
        let Some(socket) = &mut self.open else {
            return self.opening.as_ref().map(|_| None).ok_or(Closed);
        };
        loop {
            match socket.read() {
                Ok(Message::Binary(bytes)) if bytes.len() == 2 => {}
                Ok(Message::Binary(bytes)) => {
                    self.read = self.read.wrapping_add(1);
                    return Ok(Some(bytes[2..].to_vec()));
                }
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                _ => return Err(Closed),
            }
        }
    }
}
