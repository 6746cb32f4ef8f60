//! Shorthands for saves and recordings.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prediction::transport::{Link, LinkServer};
use prediction::{Error, FileError, Game, Playback, PredictionManager};

use super::net::TICK;

/// A transport that nobody connects to.
pub fn nowhere() -> LinkServer {
    LinkServer::new(Link::default()).unwrap()
}

pub fn restore(game: Game, save: &[u8]) -> Result<PredictionManager, Error> {
    PredictionManager::restore(game, nowhere(), save)
}

pub fn play(game: Game, recording: &[u8]) -> Result<PredictionManager, Error> {
    PredictionManager::play_recording(game, Cursor::new(recording.to_vec()))
}

/// Starts a recording, and gives its file.
pub fn record(manager: &mut PredictionManager) -> Disk {
    let disk = Disk::default();
    manager.record(disk.clone()).unwrap();
    disk
}

/// Changes the controls of a playback, and lets that take effect.
pub fn steer(player: &mut PredictionManager, change: impl FnOnce(&mut Playback)) {
    change(player.playback_mut().unwrap());
    player.update(Duration::ZERO).unwrap();
}

pub fn run(manager: &mut PredictionManager, ticks: u64) {
    (0..ticks).for_each(|_| manager.update(TICK).unwrap());
}

#[track_caller]
pub fn file_error(result: Result<PredictionManager, Error>) -> FileError {
    match result {
        Err(Error::File(error)) => error,
        other => panic!("{other:?}"),
    }
}

/// A file in memory, which a test can read while a manager writes it.
#[derive(Clone)]
pub struct Disk {
    bytes: Arc<Mutex<Vec<u8>>>,
    room: usize,
}

impl Default for Disk {
    fn default() -> Self {
        Self::of_size(usize::MAX)
    }
}

impl Disk {
    pub fn of_size(room: usize) -> Self {
        let bytes = Arc::default();
        Self { bytes, room }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap();
        let count = new.len().min(self.room - bytes.len());
        bytes.extend(&new[..count]);
        match count == 0 && !new.is_empty() {
            true => Err(io::ErrorKind::StorageFull.into()),
            false => Ok(count),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
