//! The certificate that a server shows to browsers.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc, PoisonError, RwLock,
        atomic::{AtomicU8, Ordering},
    },
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rustls::{
    InconsistentKeys, ServerConfig,
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use sha2::{Digest, Sha256};
use x509_parser::time::ASN1Time;

use super::pem;
use crate::transport::TransportError;

/// Browsers pin a certificate only if it lasts under 14 days in all.
const SELF_SIGNED_LIFETIME: Duration = Duration::from_secs(13 * 24 * 3600);
/// For a player whose clock is behind.
const SELF_SIGNED_HEAD_START: Duration = Duration::from_secs(12 * 3600);

/// What a server shows to browsers, with its key. Clones share it, so [`renew`](Self::renew) reaches
/// every server that was given one.
///
/// ```
/// use prediction::transport::Certificate;
///
/// let certificate = Certificate::self_signed()?;
/// let pinned = certificate.hash(); // for the page's `WebAddress::certificate_hash`
/// certificate.renew()?;
/// assert_ne!(certificate.hash(), pinned);
/// # Ok::<(), prediction::transport::TransportError>(())
/// ```
#[derive(Clone)]
pub struct Certificate(Arc<Shared>);

struct Shared {
    source: Source,
    current: RwLock<Arc<Loaded>>,
}

#[derive(Debug)]
enum Source {
    SelfSigned,
    Files { chain: PathBuf, key: PathBuf },
}

struct Loaded {
    key: Arc<CertifiedKey>,
    hash: [u8; 32],
    expires_at: SystemTime,
    /// A bit for each warning that has been given.
    warnings: AtomicU8,
}

impl Certificate {
    /// Makes one that lasts 13 days, for development. A page must pin its [`hash`](Self::hash), which
    /// only WebTransport can.
    ///
    /// # Errors
    ///
    /// If the system gives no random numbers.
    pub fn self_signed() -> Result<Self, TransportError> {
        Self::new(Source::SelfSigned)
    }

    /// Reads a certificate with its chain, the server's own first, and its key. One file may hold both.
    ///
    /// # Errors
    ///
    /// If a file can't be read or is not PEM, the key is another certificate's, or the certificate has
    /// expired or is not yet valid.
    pub fn from_pem_files(
        chain: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Self, TransportError> {
        let (chain, key) = (chain.as_ref().into(), key.as_ref().into());
        Self::new(Source::Files { chain, key })
    }

    /// Reads the files again, or makes a new self-signed one. Open connections play on, and new ones are
    /// shown the new certificate. It may be called from any thread.
    ///
    /// # Errors
    ///
    /// Those of making it. The old certificate then stays in use.
    pub fn renew(&self) -> Result<(), TransportError> {
        let loaded = self.0.source.load()?;
        *self
            .0
            .current
            .write()
            .unwrap_or_else(PoisonError::into_inner) = loaded;
        Ok(())
    }

    /// Its SHA-256, for a page to pin.
    #[must_use]
    pub fn hash(&self) -> [u8; 32] {
        self.0.current().hash
    }

    /// When browsers stop taking it.
    #[must_use]
    pub fn expires_at(&self) -> SystemTime {
        self.0.current().expires_at
    }

    fn new(source: Source) -> Result<Self, TransportError> {
        let current = RwLock::new(source.load()?);
        Ok(Self(Arc::new(Shared { source, current })))
    }

    #[cfg(feature = "websocket")]
    pub(in crate::transport::web) fn is_self_signed(&self) -> bool {
        matches!(self.0.source, Source::SelfSigned)
    }

    pub(in crate::transport::web) fn tls_config(
        &self,
        protocol: &[u8],
    ) -> Result<ServerConfig, TransportError> {
        let mut config = ServerConfig::builder_with_provider(Arc::new(provider()))
            .with_safe_default_protocol_versions()
            .map_err(TransportError::other)?
            .with_no_client_auth()
            .with_cert_resolver(self.0.clone());
        config.alpn_protocols = vec![protocol.into()];
        // A resumed connection is shown no certificate, and so would miss a renewal.
        config.send_tls13_tickets = 0;
        Ok(config)
    }

    /// Browsers tell a page nothing of this, so the server must. Once is enough, as strangers can cause it.
    pub(super) fn warn_of_rejection(&self) {
        let current = self.0.current();
        let (bit, cause) = match self.0.source {
            _ if current.expires_at <= SystemTime::now() => {
                (1, "it has expired; call `Certificate::renew`")
            }
            Source::SelfSigned => (2, "the page must pin its current `hash`"),
            Source::Files { .. } => (
                2,
                "it is not for the host in the page's URL, its chain is not whole or not trusted, or the page pins another hash",
            ),
        };
        if current.warnings.fetch_or(bit, Ordering::Relaxed) & bit == 0 {
            tracing::warn!("a browser rejected the server's certificate: {cause}");
        }
    }
}

impl Shared {
    fn current(&self) -> Arc<Loaded> {
        Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }
}

impl ResolvesServerCert for Shared {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(Arc::clone(&self.current().key))
    }
}

impl Source {
    fn load(&self) -> Result<Arc<Loaded>, TransportError> {
        let loaded = match self {
            Self::SelfSigned => (self_sign().map_err(|error| error.to_string()))
                .and_then(|(certificate, key)| Loaded::check(vec![certificate], key)),
            Self::Files { chain, key } => pem::read_chain(chain).and_then(|certificates| {
                Loaded::check(certificates, pem::read_key(key)?)
                    .map_err(|problem| format!("{problem} ({chain:?}, with the key {key:?})"))
            }),
        };
        (loaded.map(Arc::new)).map_err(|problem| TransportError::Certificate { problem })
    }
}

/// ring has no post-quantum key exchange, but builds far faster than aws-lc, and with fewer tools.
#[allow(deprecated)]
fn provider() -> CryptoProvider {
    ring::default_provider()
}

fn self_sign() -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>), rcgen::Error> {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
    // A browser checks no name of a pinned certificate.
    let mut params = rcgen::CertificateParams::new(["localhost".to_owned()])?;
    let now = SystemTime::now();
    params.not_before = (now - SELF_SIGNED_HEAD_START).into();
    params.not_after = (now + SELF_SIGNED_LIFETIME).into();
    let certificate = params.self_signed(&key)?.into();
    Ok((
        certificate,
        PrivateKeyDer::Pkcs8(key.serialize_der().into()),
    ))
}

impl Loaded {
    fn check(
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
    ) -> Result<Self, String> {
        let own = chain.first().ok_or("there is none")?;
        let (_, parsed) =
            x509_parser::parse_x509_certificate(own).map_err(|_| "it is damaged, or not X.509")?;
        let (start, end) = (parsed.validity().not_before, parsed.validity().not_after);
        if end < ASN1Time::now() {
            return Err(format!("it expired on {end}"));
        }
        if start > ASN1Time::now() {
            return Err(format!(
                "it is not valid until {start}; check this machine's clock"
            ));
        }
        let hash = Sha256::digest(own).into();
        let key = CertifiedKey::from_der(chain, key, &provider()).map_err(|error| match error {
            rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch) => {
                "the key is not that of the first certificate in the file".to_owned()
            }
            rustls::Error::InvalidCertificate(cause) => {
                format!("it is not a valid certificate of version 3: {cause}")
            }
            _ => "the key is damaged, or not P-256, P-384, Ed25519 or RSA of 2,048 to 4,096 bits"
                .to_owned(),
        })?;
        Ok(Self {
            key: Arc::new(key),
            hash,
            expires_at: UNIX_EPOCH + Duration::from_secs(end.timestamp().unsigned_abs()),
            warnings: AtomicU8::new(0),
        })
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Certificate")
            .field("source", &self.0)
            .field("expires_at", &self.expires_at())
            .finish_non_exhaustive()
    }
}
