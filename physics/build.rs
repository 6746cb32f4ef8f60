//! Names this release by its source, since a saved rapier state is only for the code that wrote it.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut sum = crc32fast::Hasher::new();
    add(Path::new("src"), &mut sum)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_CHECKSUM={:08x}", sum.finalize());
    Ok(())
}

fn add(path: &Path, sum: &mut crc32fast::Hasher) -> io::Result<()> {
    if path.is_dir() {
        let paths = fs::read_dir(path)?.map(|it| Ok(it?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_for_each(|it| add(it, sum));
    }
    if path.extension().is_some_and(|it| it == "rs") {
        // By lines, so that a checkout with other line ends is the same release.
        (fs::read_to_string(path)?.lines()).for_each(|it| sum.update(it.as_bytes()));
    }
    Ok(())
}
