//! Everything that a tick depends on, compressed.
//!
//! ```text
//! hash:64  unpacked length:32  lz4( tick:64  tables  delays  past  (length bytes)* )
//! ```
//!
//! It travels in parts, each after a zero byte so that none is empty. The first short one is the last.

use super::tables::{TableWriter, hash_bytes, read_tables};
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::error::Error;
use crate::ids::Tick;
use crate::world::World;

/// The most that a snapshot may take, unpacked or packed.
const MAX_BYTES: usize = 32 << 20;
const HEADER_BYTES: usize = 8;
const PART_BYTES: usize = 64 * 1024;

pub(super) fn save(world: &World, writer: &mut TableWriter) -> Result<Vec<u8>, Error> {
    let (mut out, mut bytes) = (BitWriter::default(), Vec::new());
    out.set_lossless(true);
    out.bits(world.head().0, 64);
    writer.write(world.rules(), None, &world.tables, &mut out);
    world.context.view_delays.save(&mut out);
    world.context.pose_tracks.save(world.rules(), &mut out);
    // Whole bytes compress far better.
    out.bits(0, (out.len().wrapping_neg() % 8) as u32);
    for engine in &world.context.engines {
        let saved = engine.portable()?.save();
        let saved = saved.map_err(|problem| Error::limit("the snapshot of physics", problem))?;
        out.bits(saved.len() as u64, 32);
        out.bytes(&saved);
    }
    out.to_bytes(&mut bytes);
    let packed = lz4_flex::compress_prepend_size(&bytes);
    let size = bytes.len().max(HEADER_BYTES + packed.len());
    if size > MAX_BYTES {
        let problem = format!("takes {size} bytes, of {MAX_BYTES}: use state replication");
        return Err(Error::limit("the snapshot for a joining client", problem));
    }
    Ok([&hash_bytes(&packed).to_le_bytes()[..], &packed].concat())
}

/// The part that begins at `start`, and where the next one begins, if there is one.
pub(super) fn part(snapshot: &[u8], start: usize) -> (BitWriter, Option<usize>) {
    let (end, mut part) = (start + PART_BYTES, BitWriter::default());
    part.bits(0, 8);
    part.bytes(&snapshot[start..end.min(snapshot.len())]);
    (part, (end <= snapshot.len()).then_some(end))
}

/// Says whether the snapshot is now whole. One that is too long is cut, and fails its hash.
pub(super) fn add_part(snapshot: &mut Vec<u8>, part: &[u8]) -> bool {
    let bytes = part.get(1..).unwrap_or_default();
    snapshot.extend(bytes.iter().take(MAX_BYTES - snapshot.len()));
    bytes.len() < PART_BYTES
}

fn unpacked_length(start: &[u8]) -> Result<usize, DecodeError> {
    let length = u32::from_le_bytes(*start.first_chunk().ok_or(DecodeError::Truncated)?) as usize;
    (length <= MAX_BYTES)
        .then_some(length)
        .ok_or(DecodeError::TooLarge)
}

/// The world after `tick`, for a game like that of `like`.
pub(super) fn load(snapshot: &[u8], tick: Tick, like: &World) -> Result<World, DecodeError> {
    let (header, packed) = snapshot
        .split_at_checked(HEADER_BYTES)
        .ok_or(DecodeError::Truncated)?;
    if header != hash_bytes(packed).to_le_bytes() {
        return Err(DecodeError::Invalid);
    }
    let bytes = lz4_flex::decompress(&packed[4.min(packed.len())..], unpacked_length(packed)?);
    let bytes = bytes.map_err(|_| DecodeError::Invalid)?;
    let reader = &mut BitReader::new(&bytes);
    if reader.bits(64)? != tick.0 {
        return Err(DecodeError::Invalid);
    }
    let rules = &like.context.rules;
    let mut world = World::new(rules.clone());
    world.set_head(tick);
    world.context.seed = like.context.seed;
    // The prediction has been through these ticks before.
    world.context.replaying = true;
    read_tables(rules, None, &mut world.tables, reader)?;
    world.context.view_delays.load(reader)?;
    world.context.pose_tracks.load(rules, tick, reader)?;
    reader.bits((reader.remaining() % 8) as u32)?;
    let mut saved = Vec::new();
    for engine in &like.context.engines {
        let length = reader.bits(32)? as usize;
        reader.bytes(length, &mut saved)?;
        let loaded = engine.portable().ok().and_then(|it| it.load(&saved));
        world
            .context
            .engines
            .push(loaded.ok_or(DecodeError::Invalid)?);
    }
    Ok(world)
}
