//! The message on the bulk channel for a part of a kill-cam. Every other message there starts with 0.
//!
//! ```text
//! 1:1  first:1  last:1  0:5  bytes of a recording
//! ```

use crate::codec::{BitWriter, DecodeError};

/// The most that a whole kill-cam may take.
pub(crate) const MAX_CLIP_BYTES: usize = 16 << 20;

pub(crate) struct ClipPart<'a> {
    pub is_first: bool,
    pub is_last: bool,
    pub bytes: &'a [u8],
}

impl<'a> ClipPart<'a> {
    pub fn write(&self) -> BitWriter {
        let mut out = BitWriter::default();
        out.bits(
            1 | u64::from(self.is_first) << 1 | u64::from(self.is_last) << 2,
            8,
        );
        out.bytes(self.bytes);
        out
    }

    /// None if the message is of another kind.
    pub fn read(message: &'a [u8]) -> Option<Self> {
        let (flags, bytes) = message.split_first().filter(|it| it.0 & 1 == 1)?;
        Some(Self {
            is_first: flags & 2 != 0,
            is_last: flags & 4 != 0,
            bytes,
        })
    }

    /// Adds it to the parts so far, and gives the kill-cam if that is now whole.
    pub fn add_to(&self, clip: &mut Vec<u8>) -> Result<Option<Vec<u8>>, DecodeError> {
        if self.is_first {
            clip.clear();
        }
        if clip.len() + self.bytes.len() > MAX_CLIP_BYTES {
            return Err(DecodeError::TooLarge);
        }
        clip.extend_from_slice(self.bytes);
        Ok(self.is_last.then(|| std::mem::take(clip)))
    }
}
