//! The thread that waits for the sidecar, so that the game's loop does not.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::game_server::GameServer;

/// Well within the 5 s in which Agones expects a report of health by default.
const TIMEOUT: Duration = Duration::from_secs(2);
/// Kubernetes allows 256 KiB of annotations.
const MAX_REPLY_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SidecarCall {
    GameServer,
    Health,
    Ready,
    Shutdown,
}

impl SidecarCall {
    pub const ALL: [Self; 4] = [Self::GameServer, Self::Health, Self::Ready, Self::Shutdown];

    pub fn url(self, port: u16) -> String {
        let path = match self {
            Self::GameServer => "gameserver",
            Self::Health => "health",
            Self::Ready => "ready",
            Self::Shutdown => "shutdown",
        };
        format!("http://127.0.0.1:{port}/{path}")
    }
}

/// The `GameServer` if that was asked for, or the cause of a failure.
pub(super) type Outcome = Result<Option<GameServer>, String>;

/// Makes one request at a time. Its thread ends when it is dropped and that request is over.
#[derive(Debug)]
pub(super) struct Worker {
    requests: mpsc::Sender<SidecarCall>,
    /// The lock only makes it `Sync`.
    outcomes: Mutex<mpsc::Receiver<Outcome>>,
    in_flight: Option<SidecarCall>,
}

impl Worker {
    pub fn start(port: u16) -> std::io::Result<Self> {
        let (requests, received) = mpsc::channel();
        let (sender, outcomes) = mpsc::channel();
        let agent = ureq::Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            // A pod's `HTTP_PROXY` is not meant for its own loopback.
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .build()
            .new_agent();
        let run = move || {
            (received.iter()).try_for_each(|call| sender.send(request(&agent, port, call)).ok())
        };
        std::thread::Builder::new()
            .name("agones".into())
            .spawn(run)?;
        Ok(Self {
            requests,
            outcomes: Mutex::new(outcomes),
            in_flight: None,
        })
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_none()
    }

    pub fn send(&mut self, call: SidecarCall) {
        self.in_flight = Some(call);
        // `receive` reports a thread that has ended.
        _ = self.requests.send(call);
    }

    pub fn receive(&mut self) -> Option<(SidecarCall, Outcome)> {
        let outcome = match self.outcomes.get_mut().ok()?.try_recv() {
            Ok(outcome) => outcome,
            Err(mpsc::TryRecvError::Empty) => return None,
            Err(mpsc::TryRecvError::Disconnected) => Err("its client's thread has ended".into()),
        };
        Some((self.in_flight.take()?, outcome))
    }
}

fn request(agent: &ureq::Agent, port: u16, call: SidecarCall) -> Outcome {
    let url = call.url(port);
    let sent = match call {
        SidecarCall::GameServer => agent.get(url).call(),
        _ => agent.post(url).content_type("application/json").send("{}"),
    };
    let mut response = sent.map_err(cause_of)?;
    if !response.status().is_success() {
        return Err(format!("it answered {}", response.status()));
    }
    let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES);
    let body = body.read_to_vec().map_err(cause_of)?;
    let parsed = match call {
        SidecarCall::GameServer => GameServer::parse(&body).map(Some),
        _ => serde_json::from_slice::<serde_json::Map<_, _>>(&body).map(|_| None),
    };
    parsed.map_err(|error| format!("its reply is not that of Agones: {error}"))
}

fn cause_of(error: ureq::Error) -> String {
    match error {
        ureq::Error::Timeout(_) => format!("no answer within the timeout of {TIMEOUT:?}"),
        other => other.to_string(),
    }
}
