//! Runs a job in every tick, at two sizes, and compares the times.

use std::convert::identity;
use std::ops::Range;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::prelude::*;
use prediction::transport::LinkServer;

use super::game::{Hook, Item, Script, Unit, draw, game, units};
use crate::workloads::rig::{FRAME, ROUNDS, best_of, link};

/// Long enough for a client to join, and for its clock to settle.
const JOIN_TICKS: u64 = 120;
/// Long enough for every baseline to be from the job's time.
const WARM_UP_TICKS: u64 = 24;
/// Whole periods of every job.
const ROUND_TICKS: u64 = 6;
/// A client is ahead, and must not run out of work in the last round.
const SPARE_TICKS: u64 = 12;
const SETTLE_TICKS: u64 = 60;
const TICKS: Range<u64> =
    JOIN_TICKS..JOIN_TICKS + WARM_UP_TICKS + ROUNDS as u64 * ROUND_TICKS + SPARE_TICKS;

#[derive(Clone, Copy, PartialEq)]
pub enum Peers {
    Server,
    Host,
    ServerAndClient,
}

/// What a peer's own loop does before each update. It gets the job's size.
pub type Call = fn(&mut PredictionManager, u32) -> Result<()>;

pub struct Job {
    /// The smaller one.
    pub size: u32,
    pub peers: Peers,
    pub rules: fn(Game) -> Game,
    pub start: fn(&mut ServerWorld),
    /// Runs in each unit.
    pub hook: Hook,
    pub on_server: Call,
    pub on_client: Call,
}

pub const ALONE: Job = Job {
    size: 1000,
    peers: Peers::Server,
    rules: identity,
    start: units,
    hook: |_, _| {},
    on_server: |_, _| Ok(()),
    on_client: |_, _| Ok(()),
};

/// Small enough that a tick's changes fit in one server frame.
pub const CONNECTED: Job = Job {
    size: 200,
    peers: Peers::ServerAndClient,
    ..ALONE
};

impl Job {
    /// The server's or the client's, whichever is greater.
    pub fn ratio(&self) -> Result<f64> {
        let (mut small, mut large) = (self.begin(self.size)?, self.begin(10 * self.size)?);
        let [server, client, large_server, large_client] = best_of(|| {
            let ([a, b], [c, d]) = (small.run(ROUND_TICKS)?, large.run(ROUND_TICKS)?);
            Ok([a, b, c, d])
        })?;
        small.finish()?;
        large.finish()?;
        Ok((large_server / server).max(large_client / client))
    }

    pub fn game(&self, size: u32) -> Game {
        let (ticks, hook) = (TICKS, self.hook);
        (self.rules)(game(Script { size, ticks, hook })).on_start(self.start)
    }

    fn begin(&self, size: u32) -> Result<Match<'_>> {
        let transport = LinkServer::new(link(100))?;
        let network = transport.network();
        let server = match self.peers {
            Peers::Host => PredictionManager::host(self.game(size), transport)?,
            _ => PredictionManager::server(self.game(size), transport)?,
        };
        let client = (self.peers == Peers::ServerAndClient)
            .then(|| PredictionManager::client(self.game(size), network.connect()));
        let mut begun = Match {
            job: self,
            size,
            server,
            client: client.transpose()?,
        };
        begun.run(JOIN_TICKS + WARM_UP_TICKS)?;
        Ok(begun)
    }
}

struct Match<'a> {
    job: &'a Job,
    size: u32,
    server: PredictionManager,
    client: Option<PredictionManager>,
}

impl Match<'_> {
    /// The server's seconds and the client's. Without a client, the server's twice.
    fn run(&mut self, ticks: u64) -> Result<[f64; 2]> {
        let mut seconds = [0.0; 2];
        for _ in 0..ticks {
            let server = frame(&mut self.server, self.job.on_server, self.size)?;
            seconds[0] += server;
            seconds[1] += match &mut self.client {
                Some(client) => frame(client, self.job.on_client, self.size)?,
                None => server,
            };
        }
        Ok(seconds)
    }

    /// Lets the job end, and checks that the client then has what the server has.
    fn finish(mut self) -> Result<()> {
        if self.client.is_some() {
            self.run(SPARE_TICKS + SETTLE_TICKS)?;
        }
        if let Some(client) = &self.client {
            let stats = client.stats();
            let lost = stats.bad_packets + stats.events_dropped + stats.desyncs;
            ensure!(lost == 0, "the client could not follow: {stats:?}");
            let alike = contents(client) == contents(&self.server);
            ensure!(alike, "at size {}, the client did not converge", self.size);
        }
        Ok(())
    }
}

/// Whether a [`Call`] is the last that this peer makes.
pub fn is_last_tick(peer: &PredictionManager) -> bool {
    peer.local_tick() + 1 == TICKS.end
}

fn frame(peer: &mut PredictionManager, call: Call, size: u32) -> Result<f64> {
    seconds(|| {
        if TICKS.contains(&peer.local_tick()) {
            call(peer, size)?;
        }
        peer.update(FRAME)?;
        if peer.local_player().is_some() {
            draw(peer);
        }
        Ok(())
    })
}

fn contents(peer: &PredictionManager) -> Vec<impl PartialEq> {
    let ids = peer.ids::<Unit>().into_iter().chain(peer.ids::<Item>());
    let value = |id| peer.current::<Unit>(id).ok().map(|it| it.value);
    ids.map(|id| (id, value(id), peer.owner_of(id), peer.parent_of(id)))
        .collect()
}

pub fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = ThreadTime::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}
