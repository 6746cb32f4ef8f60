//! A WebSocket's frames. Only their headers are left to tungstenite, as it logs payloads, and with them tokens.

use std::io::Cursor;

use tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Control, Data, OpCode},
};

use crate::transport::web::server::Ending;

const MAX_MESSAGE_BYTES: usize = 2048;
const MAX_CONTROL_BYTES: u64 = 125;

pub(super) const BINARY: OpCode = OpCode::Data(Data::Binary);
pub(super) const PONG: OpCode = OpCode::Control(Control::Pong);
pub(super) const CLOSE: OpCode = OpCode::Control(Control::Close);

pub(super) enum Incoming {
    Message,
    Ping,
}

#[derive(Default)]
pub(super) struct FrameReader {
    bytes: Vec<u8>,
    read: usize,
    /// The message so far. Browsers and proxies may split one.
    fragments: Vec<u8>,
}

impl FrameReader {
    /// The bytes that have yet to be read, to add to.
    pub fn unread(&mut self) -> &mut Vec<u8> {
        self.bytes.drain(..std::mem::take(&mut self.read));
        &mut self.bytes
    }

    /// Replaces the contents of `payload`. `None` until a message or a ping is whole.
    pub fn next(&mut self, payload: &mut Vec<u8>) -> Result<Option<Incoming>, Ending> {
        loop {
            let mut cursor = Cursor::new(&self.bytes[self.read..]);
            let Some((header, len)) =
                FrameHeader::parse(&mut cursor).map_err(|_| Ending::Malformed)?
            else {
                return Ok(None);
            };
            let limit = match header.opcode {
                OpCode::Data(Data::Binary | Data::Continue) => {
                    (MAX_MESSAGE_BYTES - self.fragments.len()) as u64
                }
                OpCode::Control(_) => MAX_CONTROL_BYTES,
                OpCode::Data(_) => return Err(Ending::Malformed),
            };
            let mask = header
                .mask
                .filter(|_| len <= limit)
                .ok_or(Ending::Malformed)?;
            let start = self.read + cursor.position() as usize;
            let Some(masked) = self.bytes[start..].get(..len as usize) else {
                return Ok(None);
            };
            self.read = start + masked.len();
            let unmasked = masked
                .iter()
                .enumerate()
                .map(|(index, byte)| byte ^ mask[index % 4]);
            payload.clear();
            match header.opcode {
                CLOSE => return Err(Ending::Closed),
                OpCode::Control(Control::Ping) => {
                    payload.extend(unmasked);
                    return Ok(Some(Incoming::Ping));
                }
                OpCode::Control(_) => {}
                OpCode::Data(_) => {
                    self.fragments.extend(unmasked);
                    if header.is_final {
                        payload.append(&mut self.fragments);
                        return Ok(Some(Incoming::Message));
                    }
                }
            }
        }
    }
}

/// Replaces the contents of `out`.
pub(super) fn write(opcode: OpCode, payload: &[u8], out: &mut Vec<u8>) {
    out.clear();
    let header = FrameHeader {
        opcode,
        ..FrameHeader::default()
    };
    let written = header.format(payload.len() as u64, out);
    debug_assert!(written.is_ok(), "a Vec takes every write");
    out.extend_from_slice(payload);
}
