//! Reads certificates and keys from PEM files.

use std::{fs::File, io::Read, path::Path};

use rustls::pki_types::{
    CertificateDer, PrivateKeyDer,
    pem::{self, PemObject},
};

const MAX_FILE_BYTES: u64 = 1 << 20;

pub(super) fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let text = read(path)?;
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    match chain.map_err(|error| damaged(path, &error))? {
        chain if !chain.is_empty() => Ok(chain),
        _ if text.contains("PRIVATE KEY") => Err(format!(
            "{path:?} holds only a key: give the certificate's file first, then the key's"
        )),
        _ => Err(format!(
            "{path:?} has no line `-----BEGIN CERTIFICATE-----`"
        )),
    }
}

pub(super) fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>, String> {
    let text = read(path)?;
    PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|error| match error {
        _ if text.contains("ENCRYPTED") => {
            format!("the key in {path:?} has a password: remove it with `openssl pkey`")
        }
        pem::Error::NoItemsFound => {
            format!("{path:?} has no line like `-----BEGIN PRIVATE KEY-----`")
        }
        _ => damaged(path, &error),
    })
}

/// Quotes nothing of the file, which may be a key.
fn damaged(path: &Path, error: &pem::Error) -> String {
    let problem = match error {
        pem::Error::MissingSectionEnd { .. } => "it is cut short, or has lost its line breaks",
        pem::Error::IllegalSectionStart { .. } => "a `-----BEGIN` line is not whole, or not alone",
        _ => "what is between `-----BEGIN` and `-----END` is not Base64",
    };
    format!("{path:?} is damaged: {problem}")
}

/// Without the byte order marks and indentation that editors add.
fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {path:?}: {error}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("{path:?} is over 1 MiB"));
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        format!("{path:?} is not UTF-8 text: give a PEM file, not DER, PKCS #12 or UTF-16")
    })?;
    let lines = text
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}').trim());
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}
