//! One QUIC connection, with its one WebTransport session.

use std::time::{Duration, Instant};

use quinn_proto::{Connection, ConnectionError, ConnectionHandle, Dir, Event, ReadError, StreamId};

use super::http3;
use crate::transport::{
    MAX_PACKET_BYTES, MIN_PACKET_BYTES,
    socket::{Path, Socket},
    token::TIMEOUT_SECONDS,
    web::{
        message::WebMessage,
        server::{Ending, ListenerEvent, MAX_REQUEST_BYTES},
    },
};

/// Starts each datagram: a quarter of the id of the request's stream, which is the first.
const SESSION_PREFIX: u8 = 0;
/// That, and the kind of the message.
const HEADER_BYTES: usize = 2;
/// QUIC's error codes for TLS alerts start here.
const FIRST_ALERT_CODE: u64 = 0x100;
const H3_NO_ERROR: u32 = 0x100;

pub(super) struct QuicConnection {
    pub handle: ConnectionHandle,
    pub quic: Connection,
    pub max_packet_bytes: usize,
    pub last_heard: Instant,
    request_stream: Option<StreamId>,
    /// What has come of the request. `None` once it is answered.
    request: Option<Vec<u8>>,
    /// Reported after the datagrams that came before it.
    ending: Option<Ending>,
}

impl QuicConnection {
    pub fn new(handle: ConnectionHandle, quic: Connection, now: Instant) -> Self {
        Self {
            handle,
            quic,
            max_packet_bytes: MIN_PACKET_BYTES,
            last_heard: now,
            request_stream: None,
            request: Some(Vec::new()),
            ending: None,
        }
    }

    pub fn is_upgraded(&self) -> bool {
        self.request.is_none()
    }

    pub fn is_timer_due(&mut self, now: Instant) -> bool {
        self.is_silent(now) || self.quic.poll_timeout().is_some_and(|it| it <= now)
    }

    pub fn run_timers(&mut self, now: Instant) {
        self.quic.handle_timeout(now);
        if self.is_silent(now) {
            self.ending.get_or_insert(Ending::TimedOut);
        }
    }

    /// QUIC's own timeout grows with the round trip, which a few long updates can make minutes.
    fn is_silent(&self, now: Instant) -> bool {
        now - self.last_heard > Duration::from_secs(TIMEOUT_SECONDS.into())
    }

    pub fn poll(&mut self, message: &mut Vec<u8>) -> Option<ListenerEvent> {
        while self.ending.is_none()
            && let Some(event) = self.quic.poll()
        {
            match self.handle(event) {
                Ok(None) => {}
                Ok(upgraded) => return upgraded,
                Err(ending) => self.ending = Some(ending),
            }
        }
        while let Some(datagram) = self.quic.datagrams().recv() {
            if let Some(bytes) = datagram
                .strip_prefix(&[SESSION_PREFIX])
                .filter(|_| self.is_upgraded())
            {
                message.clear();
                message.extend_from_slice(bytes);
                return Some(ListenerEvent::Message);
            }
        }
        self.ending.map(ListenerEvent::Ended)
    }

    fn handle(&mut self, event: Event) -> Result<Option<ListenerEvent>, Ending> {
        match event {
            Event::Connected => {
                let room = self
                    .quic
                    .datagrams()
                    .max_size()
                    .unwrap_or(0)
                    .saturating_sub(HEADER_BYTES);
                if room < MIN_PACKET_BYTES {
                    return Err(Ending::Malformed);
                }
                self.max_packet_bytes = room.min(MAX_PACKET_BYTES);
                let control = self
                    .quic
                    .streams()
                    .open(Dir::Uni)
                    .ok_or(Ending::Malformed)?;
                self.write(control, &http3::control_stream()).map(|()| None)
            }
            Event::Stream(_) => self.read_request_stream(),
            Event::ConnectionLost { reason } => Err(ending_of(&reason)),
            _ => Ok(None),
        }
    }

    /// The session lasts as long as this stream.
    fn read_request_stream(&mut self) -> Result<Option<ListenerEvent>, Ending> {
        self.request_stream = self
            .request_stream
            .or_else(|| self.quic.streams().accept(Dir::Bi));
        let Some(id) = self.request_stream else {
            return Ok(None);
        };
        let mut stream = self.quic.recv_stream(id);
        let mut chunks = stream.read(true).map_err(|_| Ending::Closed)?;
        let is_open = loop {
            match chunks.next(usize::MAX) {
                Ok(Some(chunk)) => self
                    .request
                    .iter_mut()
                    .for_each(|it| it.extend(&chunk.bytes)),
                end => break matches!(end, Err(ReadError::Blocked)),
            }
        };
        _ = chunks.finalize();
        let headers = match &self.request {
            _ if !is_open => return Err(Ending::Closed),
            Some(bytes) if bytes.len() >= MAX_REQUEST_BYTES => return Err(Ending::Malformed),
            request => request.as_deref().and_then(http3::find_headers),
        };
        let Some(headers) = headers else {
            return Ok(None);
        };
        let origin = http3::read_request(headers)
            .ok_or(Ending::Malformed)?
            .origin;
        self.request = None;
        self.write(id, http3::RESPONSE)?;
        Ok(Some(ListenerEvent::Upgraded { origin }))
    }

    /// These are a few bytes at the start of a stream, for which every browser has room.
    fn write(&mut self, stream: StreamId, bytes: &[u8]) -> Result<(), Ending> {
        let is_whole = self.quic.send_stream(stream).write(bytes) == Ok(bytes.len());
        is_whole.then_some(()).ok_or(Ending::Malformed)
    }

    pub fn queue(&mut self, message: WebMessage<'_>, scratch: &mut Vec<u8>) {
        scratch.clear();
        scratch.push(SESSION_PREFIX);
        message.write(scratch);
        // A failure counts as loss.
        _ = self
            .quic
            .datagrams()
            .send(bytes::Bytes::copy_from_slice(scratch), true);
    }

    pub fn flush(&mut self, now: Instant, socket: &Socket, scratch: &mut Vec<u8>) {
        scratch.clear();
        while let Some(transmit) = self.quic.poll_transmit(now, 1, scratch) {
            let path = Path {
                remote: transmit.destination,
                local: transmit.src_ip,
            };
            socket.send(&scratch[..transmit.size], path);
            scratch.clear();
        }
    }

    pub fn close(&mut self, now: Instant) {
        self.quic
            .close(now, H3_NO_ERROR.into(), bytes::Bytes::new());
    }
}

fn ending_of(reason: &ConnectionError) -> Ending {
    match reason {
        ConnectionError::TimedOut => Ending::TimedOut,
        ConnectionError::ConnectionClosed(close) => {
            let alert = u64::from(close.error_code).checked_sub(FIRST_ALERT_CODE);
            let alert = alert.and_then(|it| u8::try_from(it).ok());
            alert.map_or(Ending::Closed, |it| Ending::of_alert(it.into()))
        }
        ConnectionError::ApplicationClosed(_) | ConnectionError::Reset => Ending::Closed,
        _ => Ending::Malformed,
    }
}
