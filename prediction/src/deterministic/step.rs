//! The message that takes a client from one tick to the next.
//!
//! ```text
//! kind:4  tables, as a delta against the end of the tick before  checksum:24
//! ```

use super::tables::{CHECKSUM_BITS, TableWriter, read_tables};
use crate::codec::{BitWriter, DecodeError};
use crate::protocol::ServerMessage;
use crate::world::{Table, World};

/// Writes what goes into the tick whose inputs have just been taken.
pub(super) fn write_start(
    world: &World,
    before: Option<&[Table]>,
    writer: &mut TableWriter,
    out: &mut BitWriter,
) {
    ServerMessage::begin_step(out);
    writer.write(world.rules(), before, &world.tables, out);
}

/// Writes the checksum of the tick that has just ended.
pub(super) fn write_end(world: &World, writer: &mut TableWriter, out: &mut BitWriter) {
    out.bits(writer.checksum(world.rules(), &world.tables), CHECKSUM_BITS);
}

/// Puts the start of the tick into the world, and gives the checksum that its end must have.
pub(super) fn read(
    message: &[u8],
    before: &[Table],
    world: &mut World,
) -> Result<u64, DecodeError> {
    let reader = &mut ServerMessage::step_reader(message)?;
    read_tables(
        &world.context.rules,
        Some(before),
        &mut world.tables,
        reader,
    )?;
    reader.bits(CHECKSUM_BITS)
}
