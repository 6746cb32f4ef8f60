//! wasm has no UDP. A game still builds for it with the default features.

use std::{io, net::SocketAddr};

use super::Path;

pub(super) type SystemSocket = NoSocket;

pub(super) enum NoSocket {}

impl NoSocket {
    pub fn bind(_: SocketAddr) -> io::Result<(Self, SocketAddr)> {
        let why = "wasm has no UDP; in a browser, use `BrowserClient`";
        Err(io::Error::new(io::ErrorKind::Unsupported, why))
    }

    pub fn grow_buffers(&self, _: usize) -> usize {
        match *self {}
    }

    pub fn receive(&mut self) -> io::Result<(&[u8], Path)> {
        match *self {}
    }

    pub fn send(&self, _: &[u8], _: Path) -> io::Result<()> {
        match *self {}
    }
}
