//! The REST side of Agones' sidecar.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};

use super::http;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It hangs up at once, as one that is not up yet or restarts.
    Down,
    /// It never answers.
    Stall,
    NotHttp,
    Reply(u16, &'static str),
    Huge,
    /// It acts on `ready`, but the reply is lost and a matchmaker takes the server at once.
    LoseReady,
    /// It accepts `ready`, and does not act on it.
    ForgetReady,
}

pub struct SidecarState {
    pub game_server: Value,
    pub fault: Option<Fault>,
    pub requests: Vec<String>,
}

#[derive(Clone)]
pub struct StandInSidecar {
    pub port: u16,
    state: Arc<Mutex<SidecarState>>,
}

impl StandInSidecar {
    pub fn start(name: &str, game_port: u16) -> Self {
        let game_server = json!({
            "object_meta": {
                "name": name, "namespace": "default", "uid": "", "resource_version": "", "generation": "0",
                "creation_timestamp": "0", "deletion_timestamp": "0", "annotations": {}, "labels": {},
            },
            "spec": { "health": { "disabled": false, "period_seconds": 5, "failure_threshold": 3 } },
            "status": {
                "state": "Scheduled", "address": "127.0.0.1", "addresses": [], "players": null,
                "ports": [{ "name": "default", "port": game_port }], "counters": {}, "lists": {},
            },
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = SidecarState {
            game_server,
            fault: None,
            requests: Vec::new(),
        };
        let sidecar = Self {
            port: listener.local_addr().unwrap().port(),
            state: Arc::new(Mutex::new(state)),
        };
        let shared = sidecar.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || shared.answer(stream));
            }
        });
        sidecar
    }

    pub fn lock(&self) -> MutexGuard<'_, SidecarState> {
        self.state.lock().unwrap()
    }

    pub fn is(&self, state: &str) -> bool {
        self.lock().game_server["status"]["state"] == state
    }

    pub fn set(&self, state: &str) {
        self.lock().game_server["status"]["state"] = state.into();
    }

    pub fn count(&self, route: &str) -> usize {
        self.lock()
            .requests
            .iter()
            .filter(|it| *it == route)
            .count()
    }

    /// Gives the `GameServer`.
    pub fn allocate(&self) -> Value {
        let game_server = &mut self.lock().game_server;
        game_server["status"]["state"] = "Allocated".into();
        game_server["object_meta"]["labels"]["mode"] = "duel".into();
        game_server["object_meta"]["annotations"]["map"] = "dunes".into();
        game_server.clone()
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let request = http::read(&stream)?;
        let fault = self.lock().fault;
        self.lock().requests.push(request.route.clone());
        match (fault, &*request.route) {
            (Some(Fault::Down), _) => return Ok(()),
            (Some(Fault::Stall), _) => return stream.read(&mut [0]).map(drop),
            (Some(Fault::NotHttp), _) => return stream.write_all(&[0xff; 100]),
            (Some(Fault::Reply(status, body)), _) => return http::write(stream, status, body),
            (Some(Fault::Huge), _) => return http::write(stream, 200, &" ".repeat(2 << 20)),
            (Some(Fault::LoseReady), "POST /ready") => {
                self.allocate();
                return Ok(());
            }
            (_, "GET /gameserver") => {
                let body = self.lock().game_server.to_string();
                return http::write(stream, 200, &body);
            }
            _ if request.body != b"{}" => return http::write(stream, 400, "{}"),
            (Some(Fault::ForgetReady), "POST /ready") => {}
            (_, "POST /ready") => self.set("Ready"),
            (_, "POST /shutdown") => self.set("Shutdown"),
            (_, "POST /health") => {}
            _ => return http::write(stream, 404, "{}"),
        }
        http::write(stream, 200, "{}")
    }
}
