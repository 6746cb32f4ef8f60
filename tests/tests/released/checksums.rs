//! Fails if a frozen file is changed, added, renamed or removed.

use std::fs;
use std::path::Path;

/// Each frozen folder and its checksum. A later release adds folders, and leaves these alone.
const FROZEN: [(&str, u64); 3] = [
    ("program", 0x6f07_9f5b_263a_8571),
    ("bytes", 0x69e4_e324_495e_6167),
    ("files_1", 0xa5d0_b8da_cbf1_a707),
];

/// The name and contents of each file under `folder`, apart from hidden ones such as an editor's.
fn read_files(folder: &Path, prefix: &str) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if path.is_dir() {
            files.extend(read_files(&path, &format!("{prefix}{name}/")));
        } else {
            files.push((format!("{prefix}{name}"), fs::read(&path).unwrap()));
        }
    }
    files
}

/// FNV-1a, without carriage returns, which a checkout may add.
fn checksum(mut files: Vec<(String, Vec<u8>)>) -> u64 {
    files.sort();
    files
        .into_iter()
        .flat_map(|(name, contents)| [name.into_bytes(), vec![0], contents, vec![0]].concat())
        .filter(|byte| *byte != b'\r')
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
}

#[test]
fn the_frozen_folders_are_unchanged() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    for (folder, expected) in FROZEN {
        assert_eq!(
            checksum(read_files(&root.join(folder), "")),
            expected,
            "`{folder}` stands for what users already have, and must not change: restore it, and \
             mend the library instead"
        );
    }
}

#[test]
fn the_checksum_sees_edits_and_names_but_not_line_endings() {
    let of = |name: &str, text: &str| checksum(vec![(name.into(), text.into())]);
    assert_eq!(of("a.rs", "1\n2\n"), of("a.rs", "1\r\n2\r\n"));
    assert_ne!(of("a.rs", "1\n2\n"), of("a.rs", "1\n3\n"));
    assert_ne!(of("a.rs", "1\n2\n"), of("b.rs", "1\n2\n"));
}
