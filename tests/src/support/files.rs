//! Shorthands for saves and recordings.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use prediction::transport::{Link, LinkServer};
use prediction::{Error, FileError, Game, PredictionManager};

use super::net::TICK;

/// A transport that nobody connects to.
pub fn nowhere() -> LinkServer {
    LinkServer::new(Link::default()).unwrap()
}

pub fn restore(game: Game, save: &[u8]) -> Result<PredictionManager, Error> {
    PredictionManager::restore(game, nowhere(), save)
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
