//! Traces are read as people save them, and anything else names its line.

use std::{fs, path::Path, time::Duration};

use prediction::transport::Trace;

#[test]
fn harmless_differences_give_the_same_trace() {
    let plain: Trace = "0\n5\n5\n20\n".parse().unwrap();
    assert_eq!(plain.period(), Duration::from_millis(20));
    assert_ne!(plain, "0\n5\n20\n".parse().unwrap());
    for text in [
        "0\n5\n5\n20",
        "0\r5\r5\r20\r",
        "0\r\n5\r5\n20\r\r\n",
        "\u{FEFF}0\r\n5\r\n5\r\n20\r\n",
        "\n\n0\n \n5\n\r\n5\n20\n\n",
        " 0\n\t5 \n5\u{A0}\n  020 \r\n",
    ] {
        assert_eq!(text.parse::<Trace>().unwrap(), plain, "{text:?}");
    }
}

#[test]
fn anything_else_names_the_line_and_the_cause() {
    let cases: [(&[u8], usize, &str); 17] = [
        (b"ms\n1\n", 1, "\"ms\" is not a time"),
        (b"1\r\n\r\n2.5\r\n", 3, "\"2.5\" is not a time"),
        (b"1\n-2\n", 2, "not a time"),
        (b"1\n+2\n", 2, "not a time"),
        (b"1\n2 3\n", 2, "not a time"),
        (b"1\n1,000\n", 2, "not a time"),
        (b"1\r\r2.5\r", 3, "\"2.5\" is not a time"),
        (b"1\n\xE9\n", 2, "not a time"),
        (b"1\n4294967296\n", 2, "over the limit"),
        (b"1\n9\n\n8\n", 4, "8 comes after 9"),
        (b"", 1, "empty"),
        (b"\xEF\xBB\xBF \n\n", 1, "empty"),
        (b"0\n0\n\n", 2, "period"),
        (b"\xFF\xFE1\0\n\0", 1, "UTF-16"),
        (b"\xFE\xFF\x001\0\n", 1, "UTF-16"),
        (b"1\0\n\0", 1, "UTF-16"),
        (b"\x001\0\n", 1, "UTF-16"),
    ];
    for (bytes, line, cause) in cases {
        let error = Trace::from_bytes(bytes).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.line(), Some(line), "{message}");
        assert!(
            message.contains(&format!("line {line}: ")) && message.contains(cause),
            "{message}"
        );
    }
    let message = Trace::from_bytes(&[b'x'; 10_000]).unwrap_err().to_string();
    assert!(message.len() < 200);
}

#[test]
fn a_file_is_named_in_its_errors_and_has_a_limit() {
    let name = format!("{}.trace", std::process::id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
    let mut bytes = b"1\n2\n".to_vec();
    bytes.resize(Trace::MAX_BYTES, b' ');
    fs::write(&path, &bytes).unwrap();
    assert_eq!(Trace::from_file(&path).unwrap(), "1\n2".parse().unwrap());

    bytes.push(b'3');
    fs::write(&path, &bytes).unwrap();
    let message = Trace::from_file(&path).unwrap_err().to_string();
    assert!(
        message.contains(&format!("{name}: line 3: ")) && message.contains("32 MiB"),
        "{message}"
    );

    fs::remove_file(&path).unwrap();
    let error = Trace::from_file(&path).unwrap_err();
    assert_eq!(error.line(), None);
    assert!(error.to_string().contains(&name));
}
