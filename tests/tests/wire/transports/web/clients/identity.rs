//! A certificate in PEM files, and clients that trust it.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use prediction::transport::{Certificate, TransportError};
use rcgen::{CertificateParams, KeyPair};
use rustls::{ClientConfig, RootCertStore};

pub struct Identity {
    pub chain_file: PathBuf,
    pub key_file: PathBuf,
    roots: Arc<RootCertStore>,
}

impl Identity {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut CertificateParams)) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!(
            "{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let file =
            |kind| PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{kind}-{name}.pem"));
        let (key, mut params) = (
            KeyPair::generate().unwrap(),
            CertificateParams::new(["localhost".into()]).unwrap(),
        );
        change(&mut params);
        let certificate = params.self_signed(&key).unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(certificate.der().clone()).unwrap();
        let (chain_file, key_file) = (file("chain"), file("key"));
        fs::write(&chain_file, certificate.pem()).unwrap();
        fs::write(&key_file, key.serialize_pem()).unwrap();
        Self {
            chain_file,
            key_file,
            roots: Arc::new(roots),
        }
    }

    pub fn load(&self) -> Result<Certificate, TransportError> {
        Certificate::from_pem_files(&self.chain_file, &self.key_file)
    }

    // As in the library, ring is the only provider.
    #[allow(deprecated)]
    pub fn client_config(&self, protocol: &[u8]) -> ClientConfig {
        let mut config = ClientConfig::builder()
            .with_root_certificates(self.roots.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        config
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        _ = (
            fs::remove_file(&self.chain_file),
            fs::remove_file(&self.key_file),
        );
    }
}
