//! One WebSocket, from its request to its close.

use std::time::Duration;

use tungstenite::protocol::frame::coding::OpCode;

use super::{
    frames::{self, BINARY, CLOSE, FrameReader, Incoming, PONG},
    stream::Stream,
    upgrade,
};
use crate::transport::web::{
    message::WebMessage,
    server::{Ending, ListenerEvent},
    stall_guard::StallGuard,
};

const NORMAL_CLOSURE: u16 = 1000;

pub(super) struct WebSocket {
    stream: Stream,
    reader: FrameReader,
    is_upgraded: bool,
    guard: StallGuard,
    payload: Vec<u8>,
    frame: Vec<u8>,
}

impl WebSocket {
    pub fn new(stream: Stream) -> Self {
        Self {
            stream,
            reader: FrameReader::default(),
            is_upgraded: false,
            guard: StallGuard::default(),
            payload: Vec::new(),
            frame: Vec::new(),
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.stream.begin_update();
        if self.is_upgraded {
            self.guard.advance(elapsed);
            if self.stream.is_flushed() && self.guard.write_due_count(&mut self.payload) {
                self.send_payload(BINARY);
            }
        }
    }

    pub fn poll(&mut self, message: &mut Vec<u8>) -> Result<Option<ListenerEvent>, Ending> {
        if !self.is_upgraded {
            return self.upgrade();
        }
        loop {
            match self.reader.next(message)? {
                Some(Incoming::Message) => {
                    if self.guard.read(message).map_err(|_| Ending::Malformed)? {
                        return Ok(Some(ListenerEvent::Message));
                    }
                }
                Some(Incoming::Ping) if self.stream.has_room() => {
                    self.payload.clone_from(message);
                    self.send_payload(PONG);
                }
                Some(Incoming::Ping) => {}
                None if self.stream.read(self.reader.unread())? => {}
                // Last, so that what arrived during a long update still counts.
                None if self.guard.has_timed_out() => return Err(Ending::TimedOut),
                None => return Ok(None),
            }
        }
    }

    fn upgrade(&mut self) -> Result<Option<ListenerEvent>, Ending> {
        while self.stream.read(self.reader.unread())? {
            let request = upgrade::read(self.reader.unread());
            if let Some(upgrade) = request.inspect_err(|_| self.stream.write(upgrade::REFUSAL))? {
                self.reader.unread().drain(..upgrade.request_bytes);
                self.stream.write(upgrade.response.as_bytes());
                self.is_upgraded = true;
                return Ok(Some(ListenerEvent::Upgraded {
                    origin: upgrade.origin,
                }));
            }
        }
        Ok(None)
    }

    pub fn send(&mut self, message: WebMessage<'_>) {
        let has_room = match message {
            // It would be stale by the time that the system takes it.
            WebMessage::Packet(_) => self.stream.is_flushed(),
            _ => self.stream.has_room(),
        };
        if has_room && self.guard.write(message, &mut self.payload) {
            self.send_payload(BINARY);
        }
    }

    fn send_payload(&mut self, opcode: OpCode) {
        frames::write(opcode, &self.payload, &mut self.frame);
        self.stream.write(&self.frame);
    }

    pub fn close(mut self) {
        if self.is_upgraded {
            self.payload = NORMAL_CLOSURE.to_be_bytes().into();
            self.send_payload(CLOSE);
        }
        self.stream.close();
    }
}
