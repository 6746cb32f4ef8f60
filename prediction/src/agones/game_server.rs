//! What the sidecar knows of this server.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde::Deserialize;

/// This process's `GameServer`, as the sidecar last gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameServer {
    /// Its name, which an allocation gives the matchmaker too.
    pub name: String,
    /// Its labels, with those of its allocation.
    pub labels: BTreeMap<String, String>,
    /// Its annotations, with those of its allocation. Whoever may list `GameServer`s reads them.
    pub annotations: BTreeMap<String, String>,
    status: Status,
}

#[derive(Deserialize)]
struct Reply {
    object_meta: Metadata,
    status: Status,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct Status {
    state: String,
    #[serde(default)]
    address: String,
    #[serde(default)]
    addresses: Vec<NodeAddress>,
    #[serde(default)]
    ports: Vec<NamedPort>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct NodeAddress {
    r#type: String,
    address: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
struct NamedPort {
    name: String,
    port: u16,
}

impl GameServer {
    pub(super) fn parse(json: &[u8]) -> serde_json::Result<Self> {
        let reply: Reply = serde_json::from_slice(json)?;
        Ok(Self {
            name: reply.object_meta.name,
            labels: reply.object_meta.labels,
            annotations: reply.object_meta.annotations,
            status: reply.status,
        })
    }

    /// Whether a matchmaker has taken it for a match.
    #[must_use]
    pub fn is_allocated(&self) -> bool {
        self.status.state == "Allocated"
    }

    /// Whether it has been shut down or found unhealthy, so that Agones will delete it.
    #[must_use]
    pub fn is_ending(&self) -> bool {
        matches!(&*self.status.state, "Shutdown" | "Unhealthy" | "Error")
    }

    /// Whether Agones still waits to be told that it is ready.
    pub(super) fn is_starting(&self) -> bool {
        let state = &*self.status.state;
        matches!(
            state,
            "PortAllocation" | "Creating" | "Starting" | "Scheduled"
        )
    }

    /// Where players reach the port of this name, once Agones has chosen that.
    ///
    /// If Agones knows the node by a DNS name, this is the node's external IP address, or else its internal
    /// one. Inside a cloud, such a name may resolve to an address that players can't reach.
    #[must_use]
    pub fn public_address(&self, port_name: &str) -> Option<SocketAddr> {
        let status = &self.status;
        let port = status.ports.iter().find(|it| it.name == port_name)?.port;
        let of_type = |wanted| {
            let mut all = status.addresses.iter();
            all.find(|it| it.r#type == wanted)?.address.parse().ok()
        };
        let ip = (status.address.parse().ok())
            .or_else(|| of_type("ExternalIP"))
            .or_else(|| of_type("InternalIP"))?;
        (port != 0).then_some(SocketAddr::new(ip, port))
    }
}
