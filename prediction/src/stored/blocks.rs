//! A file's start, and the checked blocks that follow it.
//!
//! ```text
//! file   magic:8  version:4  crc of both:4  block*
//! block  length:4  crc of length:4  payload  crc of payload:4  0xff
//! ```
//!
//! The length has a checksum of its own, so that damage is not taken for a cut. The last byte is not
//! zero, since a crash may leave zeros in place of a file's end.

use std::io::{ErrorKind, Read};

use crc32fast::hash as crc;

use crate::error::FileError;

pub(crate) const BLOCK_OVERHEAD: usize = 13;
const BLOCK_END: u8 = 0xff;

#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    name: &'static str,
    magic: [u8; 8],
    version: u32,
}

impl FileKind {
    pub const SAVE: Self = Self {
        name: "save",
        magic: *b"\x89PRDSAV\n",
        version: 1,
    };

    pub const RECORDING: Self = Self {
        name: "recording",
        magic: *b"\x89PRDREC\n",
        version: 1,
    };

    pub const START_BYTES: usize = 16;

    pub fn write_start(self, out: &mut Vec<u8>) {
        let start = [&self.magic[..], &self.version.to_le_bytes()].concat();
        out.extend(&start);
        out.extend(crc(&start).to_le_bytes());
    }

    pub fn read_start(self, from: &mut impl Read) -> Result<(), FileError> {
        let mut start = Vec::new();
        from.take(Self::START_BYTES as u64)
            .read_to_end(&mut start)?;
        if self.magic.iter().zip(&start).any(|(a, b)| a != b) {
            let expected = self.name;
            return Err(FileError::WrongKind { expected });
        }
        let (&[_, _, version, sum], _) = start.as_chunks() else {
            return Err(FileError::Cut);
        };
        let (version, newest) = (u32::from_le_bytes(version), self.version);
        if version > newest {
            return Err(FileError::NewerFormat { version, newest });
        }
        match version > 0 && crc(&start[..12]).to_le_bytes() == sum {
            true => Ok(()),
            false => Err(FileError::damaged("its start fails its checksum")),
        }
    }
}

pub(crate) fn write_block(payload: &[u8], out: &mut Vec<u8>) {
    let length = (payload.len() as u32).to_le_bytes();
    out.reserve(payload.len() + BLOCK_OVERHEAD);
    out.extend(length);
    out.extend(crc(&length).to_le_bytes());
    out.extend_from_slice(payload);
    out.extend(crc(payload).to_le_bytes());
    out.push(BLOCK_END);
}

/// Takes no more memory than the bytes that are there. `what` names the block in errors.
pub(crate) fn read_block(
    from: &mut impl Read,
    (what, limit): (&str, usize),
    payload: &mut Vec<u8>,
) -> Result<(), FileError> {
    let damaged = || FileError::damaged(format!("{what} fails its checksum"));
    let length = read_array(from)?;
    if read_array(from)? != crc(&length).to_le_bytes() {
        return Err(damaged());
    }
    let length = u32::from_le_bytes(length);
    if length as usize > limit {
        let problem = format!("{what} takes {length} bytes, of {limit}");
        return Err(FileError::too_large(problem));
    }
    payload.clear();
    from.take(length.into()).read_to_end(payload)?;
    let (sum, [end]) = (read_array(from)?, read_array(from)?);
    match sum == crc(payload).to_le_bytes() && end == BLOCK_END {
        true => Ok(()),
        false => Err(damaged()),
    }
}

fn read_array<const N: usize>(from: &mut impl Read) -> Result<[u8; N], FileError> {
    let mut bytes = [0; N];
    match from.read_exact(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(FileError::Cut),
        result => Ok(result.map(|()| bytes)?),
    }
}
