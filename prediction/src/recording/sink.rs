//! The recording that a peer is making, and where it goes.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use super::recorder::{Recorder, TickSource};
use crate::error::FileError;
use crate::ids::Tick;
use crate::world::{Context, Rules};

struct OpenRecording {
    recorder: Recorder,
    /// The lock only makes it `Sync`.
    out: Mutex<Box<dyn Write + Send>>,
}

impl OpenRecording {
    fn write_output(&mut self) -> Result<(), FileError> {
        if !self.recorder.output.is_empty() {
            let out = self.out.get_mut().unwrap_or_else(PoisonError::into_inner);
            out.write_all(&self.recorder.output)?;
            self.recorder.output.clear();
            out.flush()?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct RecordingSink {
    open: Option<Box<OpenRecording>>,
    /// What has ended it, until the game is told.
    error: Option<FileError>,
}

impl RecordingSink {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn start(&mut self, rules: &Rules, out: Box<dyn Write + Send>) -> Result<(), FileError> {
        let (recorder, out) = (Recorder::new(rules)?, Mutex::new(out));
        let mut open = Box::new(OpenRecording { recorder, out });
        open.write_output()?;
        (self.open, self.error) = (Some(open), None);
        Ok(())
    }

    /// Ticks must follow each other. A failure ends the recording.
    pub fn record(&mut self, context: &Context, tick: Tick, source: &dyn TickSource) {
        self.attempt(|open| {
            let recorded = open.recorder.record(context, tick, source);
            open.write_output().and(recorded)
        });
    }

    /// Writes the part of a second that is waiting.
    pub fn flush(&mut self) {
        self.attempt(|open| {
            open.recorder.end_chunk();
            open.write_output()
        });
    }

    fn attempt(&mut self, action: impl FnOnce(&mut OpenRecording) -> Result<(), FileError>) {
        // It is out meanwhile, so that a writer that panics is not used again.
        let Some(mut open) = self.open.take() else {
            return;
        };
        match action(&mut open) {
            Ok(()) => self.open = Some(open),
            Err(error) => {
                tracing::error!("the recording has ended: {error}");
                self.error = Some(error);
            }
        }
    }

    pub fn stop(&mut self) -> Result<(), FileError> {
        self.flush();
        self.open = None;
        self.error.take().map_or(Ok(()), Err)
    }
}
