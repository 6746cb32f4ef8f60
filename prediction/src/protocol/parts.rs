//! A packet that is too long for its connection, cut into parts. If one is lost, so is the packet.
//!
//! ```text
//! 5:8  hash of the packet:32  index:4  count:4  bytes
//! ```
//!
//! Packets are filled to the connection's size, so only one item that is longer needs this.

use crate::codec::DecodeError;
use crate::transport::MAX_PACKET_BYTES;
use crate::world::hash;

/// No other packet starts with it.
const FIRST_BYTE: u8 = 5;
const PART_HEADER_BYTES: usize = 6;
/// How many packets may be incomplete at once. Another replaces the oldest.
const MAX_INCOMPLETE: usize = 4;

fn hash_of(packet: &[u8]) -> [u8; 4] {
    (hash(packet.iter().map(|byte| u64::from(*byte))) as u32).to_le_bytes()
}

pub(super) fn split(packet: &[u8], limit: usize) -> impl Iterator<Item = Vec<u8>> {
    let (chunks, [a, b, c, d]) = (packet.chunks(limit - PART_HEADER_BYTES), hash_of(packet));
    let count = chunks.len() as u8;
    (0..)
        .zip(chunks)
        .map(move |(index, chunk)| [&[FIRST_BYTE, a, b, c, d, count << 4 | index], chunk].concat())
}

/// A packet's hash, and the parts of it that have come.
type Incomplete = ([u8; 4], Vec<Option<Vec<u8>>>);

/// The incomplete packets of one connection, oldest first.
#[derive(Default)]
pub(crate) struct Reassembly(Vec<Incomplete>);

impl Reassembly {
    pub fn is_part(packet: &[u8]) -> bool {
        packet.first() == Some(&FIRST_BYTE)
    }

    /// Gives the packet that this part completes.
    pub fn add(&mut self, part: &[u8]) -> Result<Option<Vec<u8>>, DecodeError> {
        let (&[_, a, b, c, d, place], bytes) =
            part.split_first_chunk().ok_or(DecodeError::Truncated)?;
        let (name, count) = ([a, b, c, d], usize::from(place >> 4));
        let held = self
            .0
            .iter()
            .position(|it| it.0 == name && it.1.len() == count);
        let mut parts = held.map_or_else(|| vec![None; count], |index| self.0.remove(index).1);
        *parts
            .get_mut(usize::from(place & 0xf))
            .ok_or(DecodeError::Invalid)? = Some(bytes.to_vec());
        if parts.contains(&None) {
            self.0
                .drain(..(self.0.len() + 1).saturating_sub(MAX_INCOMPLETE));
            self.0.push((name, parts));
            return Ok(None);
        }
        let packet: Vec<u8> = parts.into_iter().flatten().flatten().collect();
        let is_whole = packet.len() <= MAX_PACKET_BYTES && hash_of(&packet) == name;
        is_whole.then_some(Some(packet)).ok_or(DecodeError::Invalid)
    }
}
