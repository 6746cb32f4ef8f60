//! The page's files, its invitations, and how the match stands.

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use prediction::PredictionManager;
use prediction_examples::run::{Example, positions};
use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response, Server};

use crate::matchmaker::Matchmaker;

const MAX_REQUESTS_PER_UPDATE: usize = 16;

pub struct Site {
    server: Server,
    port: u16,
    /// By their paths in a URL, so that no request names a file on the disk.
    files: HashMap<String, Arc<[u8]>>,
}

impl Site {
    pub fn bind(port: u16) -> Result<Self> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("cannot serve the page on port {port}: {error}; give another with --port")
        })?;
        let port = server.server_addr().to_ip().map_or(port, |it| it.port());
        Ok(Self {
            server,
            port,
            files: HashMap::new(),
        })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    pub fn origins(&self) -> [String; 2] {
        ["127.0.0.1", "localhost"].map(|host| format!("http://{host}:{}", self.port))
    }

    pub fn serve_files(&mut self, folder: &Path) -> Result<()> {
        self.add_folder(folder, "")
            .with_context(|| format!("cannot read {}", folder.display()))
    }

    fn add_folder(&mut self, folder: &Path, url: &str) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, url) = (
                entry.path(),
                format!("{url}/{}", entry.file_name().display()),
            );
            if path.is_dir() {
                self.add_folder(&path, &url)?;
            } else {
                self.files.insert(url, fs::read(path)?.into());
            }
        }
        Ok(())
    }

    pub fn answer<E: Example>(&self, matchmaker: &Matchmaker, server: &PredictionManager) {
        for _ in 0..MAX_REQUESTS_PER_UPDATE {
            let Ok(Some(request)) = self.server.try_recv() else {
                return;
            };
            let (status, kind, body) = self.reply_to::<E>(&request, matchmaker, server);
            let headers = [("Content-Type", kind), ("Cache-Control", "no-store")];
            let headers = headers
                .iter()
                .filter_map(|it| Header::from_bytes(it.0, it.1).ok());
            let len = Some(body.len());
            let response = Response::new(
                status.into(),
                headers.collect(),
                Cursor::new(body),
                len,
                None,
            );
            // With its length, for the page's progress bar, and off the game's thread.
            thread::spawn(move || request.respond(response.with_chunked_threshold(usize::MAX)));
        }
    }

    fn reply_to<E: Example>(
        &self,
        request: &Request,
        matchmaker: &Matchmaker,
        server: &PredictionManager,
    ) -> (u16, &'static str, Arc<[u8]>) {
        let text = |status, text: &str| (status, "text/plain", text.as_bytes().into());
        let json = |value: Value| (200, "application/json", value.to_string().as_bytes().into());
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        match (request.method(), path) {
            (Method::Post, "/join") => match query.strip_prefix("account=").map(str::parse) {
                Some(Ok(account)) => matchmaker
                    .invite(account)
                    .map_or_else(|error| text(500, &error.to_string()), json),
                _ => text(400, "give ?account= and a number"),
            },
            (Method::Get, "/match") => json(describe::<E>(server)),
            (_, path) => {
                let path = if path == "/" { "/index.html" } else { path };
                let kind = match path.rsplit('.').next() {
                    Some("html") => "text/html",
                    Some("js") => "text/javascript",
                    _ => "application/wasm",
                };
                (self.files.get(path)).map_or_else(
                    || text(404, "there is no such file"),
                    |it| (200, kind, Arc::clone(it)),
                )
            }
        }
    }
}

fn describe<E: Example>(server: &PredictionManager) -> Value {
    let stats = server.stats();
    let transports = (stats.clients.iter()).map(|it| {
        (
            it.player.number().to_string(),
            format!("{:?}", it.transport),
        )
    });
    let refusals = (stats.refusals.iter()).map(|(cause, count)| (format!("{cause:?}"), *count));
    json!({
        "positions": positions::<E::Pawn>(server),
        "transports": Value::from_iter(transports),
        "refusals": Value::from_iter(refusals),
    })
}
