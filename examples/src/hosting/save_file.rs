//! The place where a match is saved.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use prediction::PredictionManager;

pub(super) struct SaveFile {
    path: PathBuf,
    partial: PathBuf,
}

impl SaveFile {
    /// Tries the place now, since a failure at SIGTERM would lose the match.
    pub fn at(path: &Path) -> Result<Self> {
        let file = Self {
            path: path.into(),
            partial: path.with_added_extension("partial"),
        };
        let ends_as_folder = path.to_string_lossy().ends_with(path::is_separator);
        ensure!(
            !path.is_dir() && !ends_as_folder,
            "{}: it is a folder",
            file.problem()
        );
        let tried = file.create().and_then(|_| fs::remove_file(&file.partial));
        tried.with_context(|| file.problem())?;
        Ok(file)
    }

    /// An earlier save stays until this one is whole.
    pub fn write(&self, server: &PredictionManager) -> Result<()> {
        let write = || -> Result<()> {
            let bytes = server.save()?;
            let mut file = self.create()?;
            file.write_all(&bytes)?;
            file.sync_all()?;
            Ok(fs::rename(&self.partial, &self.path)?)
        };
        write().with_context(|| self.problem())
    }

    fn create(&self) -> io::Result<File> {
        let mut options = File::options();
        // A save holds every secret of the match.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        (options.write(true).create(true).truncate(true)).open(&self.partial)
    }

    fn problem(&self) -> String {
        format!("cannot save to {}", self.path.display())
    }
}
