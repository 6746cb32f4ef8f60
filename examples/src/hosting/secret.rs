//! How a matchmaker and a server agree on a match's key without sending it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hkdf::Hkdf;
use prediction::transport::PrivateKey;
use sha2::Sha256;

const MIN_BYTES: usize = 32;
const MAX_BYTES: usize = 4096;

/// What the matchmaker and every server of a fleet are given in a file.
pub struct FleetSecret(Hkdf<Sha256>);

impl FleetSecret {
    /// Reads text of 32 to 4,096 bytes. White space around it does not count.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let text = io::read_to_string(File::open(path)?.take(MAX_BYTES as u64 + 1))?;
            ensure!(text.len() <= MAX_BYTES, "it has over {MAX_BYTES} bytes");
            ensure!(!text.contains('\0'), "it is not UTF-8 text");
            let secret = text.trim_start_matches('\u{feff}').trim();
            ensure!(secret.len() >= MIN_BYTES, "it has under {MIN_BYTES} bytes");
            Ok(Self(Hkdf::new(None, secret.as_bytes())))
        };
        read().with_context(|| {
            let path = path.display();
            format!("cannot use {path} as a secret, such as `openssl rand -hex 32` makes")
        })
    }

    /// The key of the `GameServer` with this name. It tells nothing of any other's.
    pub fn key_of(&self, name: &str) -> Result<PrivateKey> {
        let mut key = [0; 32];
        let expanded = self.0.expand(name.as_bytes(), &mut key);
        expanded.expect("32 bytes are within HKDF's limit");
        Ok(PrivateKey::from_bytes(&key)?)
    }
}
