//! Records each race in memory as this client saw it, and plays it when the race is over.

use std::io::{self, Cursor, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use prediction::{Connection, PredictionManager};

use super::scene::RallyScene;
use crate::rally::example::Rally;
use crate::rally::game::{Marshal, Stage};
use crate::run::playback_of;
use crate::window::replay::ReplayViewer;

/// It records on for this long after a race, to show the last car crossing the line.
const TAIL_SECONDS: f32 = 2.0;

/// The longest race bounds what it holds.
struct ToMemory(Sender<Vec<u8>>);

impl Write for ToMemory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct RaceTape {
    written: Option<Receiver<Vec<u8>>>,
    pub viewer: Option<ReplayViewer<RallyScene>>,
}

impl RaceTape {
    /// Call this after each update.
    pub fn update(&mut self, client: &mut PredictionManager) -> Result<()> {
        let Some((stage, seconds)) = client
            .view::<Marshal>()
            .next()
            .map(|it| (it.stage(), it.seconds()))
        else {
            return Ok(());
        };
        if stage != Stage::Waiting {
            self.viewer = None;
            // A client that records to a file has no second recording.
            if !client.is_recording() && client.connection() == Connection::Connected {
                let (sender, receiver) = channel();
                client.record(ToMemory(sender))?;
                self.written = Some(receiver);
            }
        } else if let Some(written) = self.written.take_if(|_| seconds > TAIL_SECONDS) {
            client.stop_recording()?;
            let bytes = Vec::from_iter(written.try_iter().flatten());
            self.viewer = Some(ReplayViewer::new(playback_of::<Rally>(Cursor::new(bytes))?));
        }
        Ok(())
    }
}
