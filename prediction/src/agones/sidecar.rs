//! Decides what to ask the sidecar, and when.

use std::env;
use std::num::NonZeroU16;
use std::time::Duration;

use super::error::SidecarError;
use super::game_server::GameServer;
use super::worker::{Outcome, SidecarCall, Worker};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const HEALTH_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// A sidecar that restarts may forget a request that it has accepted.
const READY_AGAIN_AFTER: Duration = Duration::from_secs(5);
const REPORT_FAILURE_AFTER: Duration = Duration::from_secs(30);

/// The requests of one call, on the clock of `update`.
#[derive(Clone, Copy, Debug, Default)]
struct RequestSchedule {
    /// When the next may be made, if one is wanted.
    due: Option<Duration>,
    last_ended: Option<Duration>,
    failing_since: Option<Duration>,
}

/// The connection to the sidecar of this process's pod.
///
/// No method waits. Requests are made by a thread of its own, and only when [`update`](Self::update) asks for
/// them, so a server whose loop hangs stops reporting health.
#[derive(Debug)]
pub struct Sidecar {
    port: u16,
    worker: Worker,
    now: Duration,
    attempts: [RequestSchedule; SidecarCall::ALL.len()],
    game_server: Option<GameServer>,
    is_shut_down: bool,
}

impl Sidecar {
    /// The sidecar that `AGONES_SDK_HTTP_PORT` names, or none if that is not set. It need not be up yet.
    ///
    /// # Errors
    /// If the variable is not a port, and as for [`on_port`](Self::on_port).
    pub fn from_env() -> Result<Option<Self>, SidecarError> {
        let Some(value) = env::var_os("AGONES_SDK_HTTP_PORT") else {
            return Ok(None);
        };
        let value = value.to_string_lossy();
        let port = value.trim().parse::<NonZeroU16>();
        let port = port.map_err(|_| SidecarError::InvalidPort(value.into_owned()))?;
        Self::on_port(port.get()).map(Some)
    }

    /// The sidecar on this port of 127.0.0.1. It need not be up yet.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn on_port(port: u16) -> Result<Self, SidecarError> {
        let mut sidecar = Self {
            port,
            worker: Worker::start(port).map_err(SidecarError::Thread)?,
            now: Duration::ZERO,
            attempts: Default::default(),
            game_server: None,
            is_shut_down: false,
        };
        sidecar.want(SidecarCall::GameServer);
        sidecar.want(SidecarCall::Health);
        Ok(sidecar)
    }

    /// Reports health, follows the `GameServer`, and repeats what has failed. Call it beside each update of the
    /// manager, with the same time.
    ///
    /// # Errors
    /// Once for every 30 s in which a request keeps failing. It goes on trying, so a match can play on.
    pub fn update(&mut self, elapsed: Duration) -> Result<(), SidecarError> {
        self.now = self.now.saturating_add(elapsed);
        let ended = self.worker.receive();
        let result = ended.map_or(Ok(()), |(call, outcome)| self.finish(call, outcome));
        if let Some(call) = self.longest_due().filter(|_| self.worker.is_idle()) {
            self.worker.send(call);
        }
        result
    }

    /// Offers this server for allocation. Call it when its socket is bound. A server that has been allocated is
    /// never offered again.
    pub fn ready(&mut self) {
        if !self.is_shut_down {
            self.want(SidecarCall::Ready);
        }
    }

    /// Asks Agones to delete this server. Update until [`is_flushed`](Self::is_flushed), and then exit.
    pub fn shut_down(&mut self) {
        self.is_shut_down = true;
        self.attempts[SidecarCall::Ready as usize].due = None;
        self.want(SidecarCall::Shutdown);
    }

    /// Whether the `GameServer` shows the last `ready`, or the sidecar has accepted `shut_down`.
    #[must_use]
    pub fn is_flushed(&self) -> bool {
        let is_done = |call| self.attempts[call as usize].due.is_none();
        is_done(SidecarCall::Ready) && is_done(SidecarCall::Shutdown)
    }

    /// The `GameServer`, once the sidecar has answered. It is read five times a second.
    #[must_use]
    pub fn game_server(&self) -> Option<&GameServer> {
        self.game_server.as_ref()
    }

    fn want(&mut self, call: SidecarCall) {
        self.attempts[call as usize].due.get_or_insert(self.now);
    }

    fn longest_due(&self) -> Option<SidecarCall> {
        // A `ready` whose reply was lost may have worked. Another would then take an allocated server back.
        let [polls, _, readies, _] = &self.attempts;
        let knows_state = polls.failing_since.is_none() && polls.last_ended > readies.last_ended;
        let due = |call: &SidecarCall| self.attempts[*call as usize].due;
        let all = SidecarCall::ALL.into_iter();
        all.filter(|it| due(it).is_some_and(|due| due <= self.now))
            .filter(|it| *it != SidecarCall::Ready || (knows_state && self.needs_ready()))
            .min_by_key(due)
    }

    fn needs_ready(&self) -> bool {
        let has_asked = self.attempts[SidecarCall::Ready as usize]
            .last_ended
            .is_some();
        self.game_server.as_ref().is_none_or(|it| match has_asked {
            true => it.is_starting(),
            false => !it.is_allocated() && !it.is_ending(),
        })
    }

    fn finish(&mut self, call: SidecarCall, outcome: Outcome) -> Result<(), SidecarError> {
        let (now, attempts) = (self.now, &mut self.attempts[call as usize]);
        let interval = match (&outcome, call) {
            (Err(_), _) => Some(RETRY_INTERVAL),
            (Ok(_), SidecarCall::GameServer) => Some(POLL_INTERVAL),
            (Ok(_), SidecarCall::Health) => Some(HEALTH_INTERVAL),
            (Ok(_), SidecarCall::Ready) => Some(READY_AGAIN_AFTER),
            (Ok(_), SidecarCall::Shutdown) => None,
        };
        attempts.last_ended = Some(now);
        attempts.due = attempts.due.and(interval).map(|it| now.saturating_add(it));
        match outcome {
            Ok(reply) => {
                attempts.failing_since = None;
                if reply.is_some() {
                    self.game_server = reply;
                    if !self.needs_ready() {
                        self.attempts[SidecarCall::Ready as usize].due = None;
                    }
                }
            }
            Err(cause) => {
                if now - *attempts.failing_since.get_or_insert(now) >= REPORT_FAILURE_AFTER {
                    attempts.failing_since = Some(now);
                    let url = call.url(self.port);
                    return Err(SidecarError::Failing { url, cause });
                }
            }
        }
        Ok(())
    }
}
