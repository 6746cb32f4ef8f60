//! The packet in which a server says why it closes a connection. It is the same in every version.
//!
//! ```text
//! 1:8  reason:8  length:16  text
//! ```

use super::packet::{PacketKind, read_end};
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::connection::DisconnectReason;

const MAX_REASON_BYTES: usize = 1000;

pub(crate) fn write_goodbye(reason: &DisconnectReason, out: &mut BitWriter) {
    let (code, text) = match reason {
        DisconnectReason::Incompatible(text) => (0, text.as_str()),
        DisconnectReason::Rejected(text) => (1, text.as_str()),
        DisconnectReason::Kicked(text) => (2, text.as_str()),
        DisconnectReason::Full => (3, ""),
        DisconnectReason::Replaced => (4, ""),
        DisconnectReason::TimedOut => (5, ""),
        _ => (6, ""),
    };
    PacketKind::Goodbye.write(out);
    out.bits(code, 8);
    let len = text.floor_char_boundary(MAX_REASON_BYTES);
    out.bits(len as u64, 16);
    out.bytes(&text.as_bytes()[..len]);
}

pub(crate) fn read_goodbye(reader: &mut BitReader<'_>) -> Result<DisconnectReason, DecodeError> {
    let (code, mut text) = (reader.bits(8)?, Vec::new());
    let len = reader.bits(16)? as usize;
    reader.bytes(len, &mut text)?;
    read_end(reader)?;
    let text = String::from_utf8(text).map_err(|_| DecodeError::Invalid)?;
    Ok(match (code, text.is_empty()) {
        (0, _) => DisconnectReason::Incompatible(text),
        (1, _) => DisconnectReason::Rejected(text),
        (2, _) => DisconnectReason::Kicked(text),
        (3, true) => DisconnectReason::Full,
        (4, true) => DisconnectReason::Replaced,
        (5, true) => DisconnectReason::TimedOut,
        (6, true) => DisconnectReason::ServerClosed,
        _ => return Err(DecodeError::Invalid),
    })
}
