//! The Kubernetes API server, as far as allocation goes: with TLS and a bearer token.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::http::{self, Request};
use super::sidecar::StandInSidecar;

const ROUTE: &str = "POST /apis/allocation.agones.dev/v1/namespaces/games/gameserverallocations";

pub struct ApiServer {
    pub url: String,
}

impl ApiServer {
    /// Its fleet is named `arena`. It writes a service account's files into `credentials`.
    pub fn start(fleet: Vec<StandInSidecar>, credentials: &Path) -> Self {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        fs::write(credentials.join("ca.crt"), identity.cert.pem()).unwrap();
        fs::write(credentials.join("token"), "right\n").unwrap();
        fs::write(credentials.join("namespace"), "games").unwrap();
        let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
        #[allow(deprecated)]
        let config = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key.into());
        let config = Arc::new(config.unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let connection = ServerConnection::new(Arc::clone(&config)).unwrap();
                let mut stream = StreamOwned::new(connection, socket);
                if let Ok(request) = http::read(&mut stream) {
                    let (status, body) = answer(&request, &fleet);
                    _ = http::write(stream, status, &body.to_string());
                }
            }
        });
        Self { url }
    }
}

fn answer(request: &Request, fleet: &[StandInSidecar]) -> (u16, Value) {
    if request.authorization != "Bearer right" {
        return (
            401,
            json!({ "kind": "Status", "status": "Failure", "message": "Unauthorized" }),
        );
    } else if request.route != ROUTE {
        return (404, json!({}));
    }
    let mut reply: Value = serde_json::from_slice(&request.body).unwrap();
    let is_ours = reply["spec"]["selectors"][0]["matchLabels"]["agones.dev/fleet"] == "arena";
    reply["status"] = match fleet.iter().find(|it| is_ours && it.is("Ready")) {
        Some(sidecar) => {
            let server = sidecar.allocate();
            let status = &server["status"];
            json!({
                "state": "Allocated", "gameServerName": server["object_meta"]["name"], "nodeName": "node",
                "address": status["address"], "addresses": status["addresses"], "ports": status["ports"],
            })
        }
        None => json!({ "state": "UnAllocated", "gameServerName": "" }),
    };
    (201, reply)
}
