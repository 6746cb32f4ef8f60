//! Matches on the servers of an Agones fleet, through the Kubernetes API.

use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use prediction_examples::hosting::{FleetSecret, PORT_NAME};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::lobby::{Allocation, Allocator};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: u64 = 1 << 20;

pub struct Cluster {
    agent: ureq::Agent,
    url: String,
    token_file: PathBuf,
    fleet: String,
    secret: FleetSecret,
}

#[derive(Deserialize)]
struct Reply {
    status: Status,
}

/// Go writes an empty list as `null`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    state: String,
    #[serde(default)]
    game_server_name: String,
    #[serde(default)]
    address: String,
    addresses: Option<Vec<NodeAddress>>,
    ports: Option<Vec<Port>>,
}

#[derive(Deserialize)]
struct NodeAddress {
    r#type: String,
    address: String,
}

#[derive(Deserialize)]
struct Port {
    name: Option<String>,
    port: u16,
}

impl Status {
    /// The server takes tokens for one address, so this chooses as `GameServer::public_address` does.
    fn public_address(&self) -> Option<SocketAddr> {
        let of_type = |wanted| {
            let mut all = self.addresses.iter().flatten();
            all.find(|it| it.r#type == wanted).map(|it| &it.address)
        };
        let choices = [
            Some(&self.address),
            of_type("ExternalIP"),
            of_type("InternalIP"),
        ];
        let ip: IpAddr = (choices.into_iter().flatten()).find_map(|it| it.parse().ok())?;
        let mut ports = self.ports.iter().flatten();
        let port = ports.find(|it| it.name.as_deref() == Some(PORT_NAME))?;
        Some((ip, port.port).into())
    }
}

fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path);
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').trim().into())
}

fn trusting(authority: &Path) -> Result<TlsConfig> {
    let pem = read(authority)?;
    let roots = parse_pem(pem.as_bytes()).filter_map(|item| match item {
        Ok(PemItem::Certificate(it)) => Some(it),
        _ => None,
    });
    let roots: Vec<_> = roots.collect();
    ensure!(
        !roots.is_empty(),
        "{} has no certificate in PEM",
        authority.display()
    );
    // ring has no post-quantum key exchange, but the transports use it already.
    #[allow(deprecated)]
    let provider = rustls::crypto::ring::default_provider();
    let config = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .root_certs(RootCerts::new_with_certs(&roots));
    Ok(config.build())
}

impl Cluster {
    pub fn new(url: &str, credentials: &Path, fleet: &str, secret: FleetSecret) -> Result<Self> {
        ensure!(
            url.starts_with("https://"),
            "--cluster must start with https://"
        );
        let config = ureq::Agent::config_builder()
            .tls_config(trusting(&credentials.join("ca.crt"))?)
            .timeout_global(Some(TIMEOUT))
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false);
        let (url, namespace) = (
            url.trim_end_matches('/'),
            read(&credentials.join("namespace"))?,
        );
        let token_file = credentials.join("token");
        read(&token_file)?;
        Ok(Self {
            agent: config.build().new_agent(),
            url: format!(
                "{url}/apis/allocation.agones.dev/v1/namespaces/{namespace}/gameserverallocations"
            ),
            token_file,
            fleet: fleet.into(),
            secret,
        })
    }

    fn ask(&self) -> Result<Status> {
        let wish = json!({
            "apiVersion": "allocation.agones.dev/v1",
            "kind": "GameServerAllocation",
            "spec": { "selectors": [{ "matchLabels": { "agones.dev/fleet": self.fleet } }] },
        });
        // Kubernetes renews the file.
        let bearer = format!("Bearer {}", read(&self.token_file)?);
        let request = self.agent.post(&self.url).header("Authorization", bearer);
        let mut reply = (request.content_type("application/json")).send(wish.to_string())?;
        let body = reply.body_mut().with_config().limit(MAX_REPLY_BYTES);
        let (body, code) = (body.read_to_vec()?, reply.status());
        if code == 404 {
            bail!("{code}: is Agones installed?");
        } else if !code.is_success() {
            let failure: Value = serde_json::from_slice(&body).unwrap_or_default();
            bail!(
                "{code}: {:?}",
                failure["message"].as_str().unwrap_or_default()
            );
        }
        let reply: Reply = serde_json::from_slice(&body).context("its reply is no allocation")?;
        Ok(reply.status)
    }
}

impl Allocator for Cluster {
    fn allocate(&mut self) -> Result<Allocation> {
        let status = self.ask().with_context(|| self.url.clone())?;
        let (fleet, state, name) = (&self.fleet, &status.state, &status.game_server_name);
        ensure!(
            state == "Allocated",
            "the fleet {fleet:?} has no ready server: {state:?}"
        );
        let address = status.public_address().with_context(|| {
            format!("{name:?} has no IP address, or no port named {PORT_NAME:?}")
        })?;
        Ok(Allocation {
            key: self.secret.key_of(name)?,
            name: name.clone(),
            address,
        })
    }
}
