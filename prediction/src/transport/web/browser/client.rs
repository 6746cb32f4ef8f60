//! A browser's end of a connection, and its fallback.

use std::{fmt, time::Duration};

use super::{address::WebAddress, channel::WebChannel};
use crate::transport::{
    CloseReason, ConnectionId, MAX_PACKET_BYTES, Transport, TransportError, TransportEvent,
    TransportKind,
    token::ConnectToken,
    web::message::{Challenge, WebMessage, proof},
};

const CONNECTION: ConnectionId = ConnectionId::new(0);
/// A network that blocks WebTransport says nothing, so the WebSocket starts beside it.
const FALLBACK_DELAY: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// One long update, such as a level's loading, must not use up the time to connect.
const MAX_WAIT_PER_UPDATE: Duration = Duration::from_secs(1);
const HELLO_INTERVAL: Duration = Duration::from_millis(250);
/// A browser does not say why a connection ended. After this much silence, it was not the server's doing.
const SILENCE_OF_TIMEOUT: Duration = Duration::from_secs(5);

/// A client in a browser, of a `WebTransportServer` or else of a `WebSocketServer`.
///
/// It falls back to the WebSocket when WebTransport fails, or has not connected in 2 seconds.
/// [`Stats::transport`](crate::Stats::transport) says which it has. After 8 seconds it reports
/// [`CloseReason::Unreachable`], and logs a warning with what the browser said of each attempt.
///
/// Keep its manager updated in a hidden tab with a [`BackgroundTimer`](super::BackgroundTimer).
///
/// ```no_run
/// use prediction::prelude::*;
/// use prediction::transport::{BrowserClient, WebAddress};
///
/// let address = WebAddress::default()
///     .webtransport("https://play.example.com:5001")
///     .websocket("wss://play.example.com:5001");
/// let client = PredictionManager::client(Game::new("duel"), BrowserClient::connect(address)?)?;
/// # Ok::<(), prediction::Error>(())
/// ```
pub struct BrowserClient(BrowserState);

enum BrowserState {
    Connecting(Attempts),
    Open {
        channel: WebChannel,
        silence: Duration,
    },
    Closed,
}

struct Attempts {
    token: Option<ConnectToken>,
    running: Vec<Attempt>,
    /// The WebSocket's URL, until it is tried.
    fallback: Option<String>,
    is_refused: bool,
    waited: Duration,
}

struct Attempt {
    channel: WebChannel,
    challenge: Option<Challenge>,
    next_hello: Duration,
}

enum Outcome {
    Open,
    Refused,
    Failed(String),
}

impl BrowserClient {
    /// Starts to connect to a keyless server; the outcome is an event of a later update.
    ///
    /// # Errors
    ///
    /// If the address has no URL or one of the wrong scheme, or the program is not built for wasm.
    pub fn connect(address: WebAddress) -> Result<Self, TransportError> {
        Self::new(address, None)
    }

    /// Starts to connect to a keyed server. The one token serves both attempts.
    ///
    /// # Errors
    ///
    /// Those of [`connect`](Self::connect).
    pub fn connect_keyed(address: WebAddress, token: ConnectToken) -> Result<Self, TransportError> {
        Self::new(address, Some(token))
    }

    fn new(address: WebAddress, token: Option<ConnectToken>) -> Result<Self, TransportError> {
        address.check()?;
        if !cfg!(target_family = "wasm") {
            let problem = "`BrowserClient` runs only in a browser: build for wasm32-unknown-unknown, or use `UdpClient`";
            return Err(TransportError::other(problem));
        }
        let first = (address.webtransport.iter())
            .map(|url| WebChannel::webtransport(url, address.certificate_hash.as_ref()));
        Ok(Self(BrowserState::Connecting(Attempts {
            token,
            running: first.map(Attempt::new).collect(),
            fallback: address.websocket,
            is_refused: false,
            waited: Duration::ZERO,
        })))
    }

    fn close(&mut self, reason: CloseReason) -> Option<TransportEvent> {
        self.0 = BrowserState::Closed;
        Some(TransportEvent::Disconnected(CONNECTION, reason))
    }

    fn channel(&self) -> Option<&WebChannel> {
        match &self.0 {
            BrowserState::Open { channel, .. } => Some(channel),
            _ => None,
        }
    }
}

impl Attempts {
    fn poll(&mut self, scratch: &mut Vec<u8>) -> Option<Result<WebChannel, CloseReason>> {
        for index in (0..self.running.len()).rev() {
            let is_late = self.waited >= CONNECT_TIMEOUT;
            let outcome = self.running[index].poll(self.token.as_ref(), self.waited, scratch);
            let Some(outcome) =
                outcome.or_else(|| is_late.then(|| Outcome::Failed("no answer".into())))
            else {
                continue;
            };
            let channel = self.running.remove(index).channel;
            match outcome {
                Outcome::Open => return Some(Ok(channel)),
                // The other attempt may have spent the token, and be about to open.
                Outcome::Refused => (self.is_refused, self.fallback) = (true, None),
                Outcome::Failed(why) => {
                    tracing::warn!("could not connect by {:?}: {why}", channel.kind())
                }
            }
        }
        let is_time = self.running.is_empty() || self.waited >= FALLBACK_DELAY;
        if let Some(url) = self.fallback.take_if(|_| is_time) {
            self.running.push(Attempt::new(WebChannel::websocket(&url)));
        }
        match self.is_refused {
            true => (self.running.iter().all(|it| it.challenge.is_none()))
                .then_some(Err(CloseReason::Refused)),
            false => self
                .running
                .is_empty()
                .then_some(Err(CloseReason::Unreachable)),
        }
    }
}

impl Attempt {
    fn new(channel: WebChannel) -> Self {
        Self {
            channel,
            challenge: None,
            next_hello: Duration::ZERO,
        }
    }

    fn poll(
        &mut self,
        token: Option<&ConnectToken>,
        now: Duration,
        scratch: &mut Vec<u8>,
    ) -> Option<Outcome> {
        loop {
            match self.channel.receive(scratch) {
                Err(why) => return Some(Outcome::Failed(why)),
                Ok(false) => break,
                Ok(true) => match WebMessage::read(scratch) {
                    Some(WebMessage::Challenge(challenge)) => self.challenge = Some(*challenge),
                    Some(WebMessage::Open | WebMessage::Packet(_)) => return Some(Outcome::Open),
                    Some(WebMessage::Refused | WebMessage::Goodbye) => {
                        return Some(Outcome::Refused);
                    }
                    _ => {}
                },
            }
        }
        let challenge = self.challenge.filter(|_| now >= self.next_hello)?;
        self.next_hello = now + HELLO_INTERVAL;
        let Some(ConnectToken(token)) = token else {
            self.channel.send(WebMessage::Hello);
            return None;
        };
        let (expiry, proof) = (
            token.expire_timestamp.to_le_bytes(),
            proof(&token.client_to_server_key, &challenge),
        );
        let credentials = [&expiry[..], &token.xnonce, &token.private_data, &proof].concat();
        for (half, is_second) in credentials.as_chunks().0.iter().zip([false, true]) {
            self.channel.send(WebMessage::Token { is_second, half });
        }
        None
    }
}

impl Transport for BrowserClient {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        match &mut self.0 {
            BrowserState::Connecting(attempts) => {
                let elapsed = elapsed.min(MAX_WAIT_PER_UPDATE);
                attempts.waited += elapsed;
                (attempts.running.iter_mut()).for_each(|it| it.channel.advance(elapsed));
            }
            BrowserState::Open { channel, silence } => {
                *silence = silence.saturating_add(elapsed);
                channel.advance(elapsed);
            }
            BrowserState::Closed => {}
        }
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        match &mut self.0 {
            BrowserState::Connecting(attempts) => match attempts.poll(packet)? {
                Ok(channel) => {
                    self.0 = BrowserState::Open {
                        channel,
                        silence: Duration::ZERO,
                    };
                    Some(TransportEvent::Connected(CONNECTION))
                }
                Err(reason) => self.close(reason),
            },
            BrowserState::Open { channel, silence } => loop {
                match channel.receive(packet) {
                    Ok(false) => return None,
                    Ok(true) => *silence = Duration::ZERO,
                    Err(_) if *silence >= SILENCE_OF_TIMEOUT => {
                        return self.close(CloseReason::TimedOut);
                    }
                    Err(_) => return self.close(CloseReason::ClosedByPeer),
                }
                match WebMessage::read(packet) {
                    Some(WebMessage::Packet(_)) => {
                        WebMessage::strip_packet_header(packet);
                        return Some(TransportEvent::Packet(CONNECTION));
                    }
                    Some(WebMessage::Goodbye) => return self.close(CloseReason::ClosedByPeer),
                    _ => {}
                }
            },
            BrowserState::Closed => None,
        }
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        if let BrowserState::Open { channel, .. } = &mut self.0
            && to == CONNECTION
            && packet.len() <= channel.max_packet_bytes()
        {
            channel.send(WebMessage::Packet(packet));
        }
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        if connection == CONNECTION
            && let BrowserState::Open { mut channel, .. } =
                std::mem::replace(&mut self.0, BrowserState::Closed)
        {
            channel.send(WebMessage::Goodbye);
        }
    }

    fn max_packet_bytes(&self, _: ConnectionId) -> usize {
        self.channel()
            .map_or(MAX_PACKET_BYTES, WebChannel::max_packet_bytes)
    }

    fn transport_kind(&self, _: ConnectionId) -> TransportKind {
        self.channel()
            .map_or(TransportKind::Other, WebChannel::kind)
    }
}

impl Drop for BrowserClient {
    fn drop(&mut self) {
        self.disconnect(CONNECTION);
    }
}

impl fmt::Debug for BrowserClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BrowserClient")
            .field("connected", &self.channel().map(WebChannel::kind))
            .finish_non_exhaustive()
    }
}
