//! Encodes each of the server's ticks once, for all clients.

use std::sync::Arc;

use super::tables::TableWriter;
use super::{snapshot, step};
use crate::codec::BitWriter;
use crate::world::{Table, World};

#[derive(Default)]
pub(crate) struct StepRecorder {
    writer: TableWriter,
    step: BitWriter,
    /// Of this tick, if a client has needed one.
    snapshot: Option<Arc<Vec<u8>>>,
}

impl StepRecorder {
    pub fn begin_step(&mut self, world: &World, before: Option<&[Table]>) {
        step::write_start(world, before, &mut self.writer, &mut self.step);
    }

    pub fn finish_step(&mut self, world: &World) {
        step::write_end(world, &mut self.writer, &mut self.step);
        self.snapshot = None;
    }

    pub(super) fn step(&self) -> &BitWriter {
        &self.step
    }

    pub(super) fn snapshot(&mut self, world: &World) -> Option<Arc<Vec<u8>>> {
        if self.snapshot.is_none() {
            let saved = snapshot::save(world, &mut self.writer);
            self.snapshot = saved
                .map_err(|error| world.context.fail(error))
                .ok()
                .map(Arc::new);
        }
        self.snapshot.clone()
    }
}
