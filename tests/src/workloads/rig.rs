//! A server and its clients, updated one by one so that each can be measured.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cpu_time::ThreadTime;
use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::transport::{ConnectionId, Link, LinkNetwork, LinkServer, Transport};

use super::memory::HeapMeter;
use super::packet_log::PacketLog;

/// Rounded up, so that the server runs one tick in every frame.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(60));
const JOIN_FRAMES: u64 = 3600;
/// Longer than the four seconds for which baselines are kept, so that every history is full.
const WARM_UP_FRAMES: u64 = 300;
const SETTLE_FRAMES: u64 = 120;
/// How long exact figures are counted for.
pub const COUNTED_FRAMES: u64 = 1200;
/// A time is the best of this many rounds.
pub const ROUNDS: usize = 7;
pub const ROUND_FRAMES: u64 = 300;

/// A clean link with this round trip.
pub fn link(rtt_ms: u64) -> Link {
    Link::default().rtt(Duration::from_millis(rtt_ms)).seed(1)
}

/// A game, and what its peers do around each update.
pub trait Workload {
    /// The identities that must converge.
    type Identity: PredictedIdentity;
    /// All of a state, in a form that is equal only if every bit is.
    type Bits: PartialEq + Debug;
    /// How many of them each client must have, if not all.
    const SEEN: Option<RangeInclusive<usize>> = None;

    fn game(&self) -> Game;

    fn bits(state: &Self::Identity) -> Self::Bits;

    /// Runs before each update of the server, until it is time to converge.
    fn disturb(&mut self, _server: &mut PredictionManager) -> Result<()> {
        Ok(())
    }

    /// Runs before each update of a client, until it is time to converge.
    fn steer(_client: &mut PredictionManager, _index: usize) {}

    /// Runs after each update of a client, and counts toward its time.
    fn draw(_client: &PredictionManager) {}
}

/// Totals over some frames, and over all clients.
#[derive(Default)]
pub struct Sample {
    pub frames: u64,
    pub server_time: Duration,
    pub client_time: Duration,
    pub allocations: i64,
    pub down_bytes: u64,
    pub client_ticks: u64,
    pub rollbacks: u64,
    pub replayed_ticks: u64,
}

impl Sample {
    pub fn per_tick(&self, total: f64) -> f64 {
        total / self.frames as f64
    }

    pub fn micros_per_tick(&self, total: Duration) -> f64 {
        self.per_tick(total.as_secs_f64() * 1e6)
    }
}

struct Client {
    manager: PredictionManager,
    connection: ConnectionId,
    rtt_ms: u64,
}

pub struct Rig<W> {
    workload: W,
    network: LinkNetwork,
    meter: HeapMeter,
    server: PredictionManager,
    clients: Vec<Client>,
}

impl<W: Workload> Rig<W> {
    /// Joins a client for each round trip, over a link with `faults`, and warms up.
    pub fn start(workload: W, rtts_ms: &[u64], faults: fn(Link) -> Link) -> Result<Self> {
        Self::start_with(workload, rtts_ms, faults, |transport| transport)
    }

    /// The server's µs per tick, with no client competing for its caches: `play` runs a match for
    /// the frames that it is given, and a new server then gets the same packets, in timed rounds.
    pub fn time_server_alone(
        workload: W,
        rtts_ms: &[u64],
        round_frames: u64,
        play: impl FnOnce(&mut Self, u64) -> Result<Sample>,
    ) -> Result<f64> {
        let (packet_log, game) = (PacketLog::default(), workload.game());
        let mut rig = Self::start_with(workload, rtts_ms, |link| link, |it| packet_log.record(it))?;
        let (first, frames) = (rig.server.local_tick(), ROUNDS as u64 * round_frames);
        play(&mut rig, frames)?;
        rig.check_converged()?;

        let mut server = PredictionManager::server(game, packet_log.play())?;
        (0..first).try_for_each(|_| server.update(FRAME))?;
        let [best] = best_of(|| {
            let start = ThreadTime::now();
            (0..round_frames).try_for_each(|_| server.update(FRAME))?;
            Ok([start.elapsed().as_secs_f64() * 1e6 / round_frames as f64])
        })?;
        let alike = packet_log.matched(first..first + frames);
        ensure!(alike, "alone, the server did not send what it sent before");
        Ok(best)
    }

    fn start_with<T: Transport>(
        workload: W,
        rtts_ms: &[u64],
        faults: fn(Link) -> Link,
        wrap: impl FnOnce(LinkServer) -> T,
    ) -> Result<Self> {
        let (meter, transport) = (HeapMeter::default(), LinkServer::new(Link::default())?);
        let (network, transport) = (transport.network(), wrap(transport));
        let mut rig = Self {
            network,
            server: PredictionManager::server(workload.game(), meter.exclude(transport))?,
            workload,
            meter,
            clients: Vec::new(),
        };
        for &rtt_ms in rtts_ms {
            rig.network.set_default_link(faults(link(rtt_ms)))?;
            let transport = rig.network.connect();
            let (connection, transport) = (transport.connection(), rig.meter.exclude(transport));
            rig.clients.push(Client {
                manager: PredictionManager::client(rig.workload.game(), transport)?,
                connection,
                rtt_ms,
            });
        }
        while let Err(error) = rig.check_connected() {
            if rig.server.local_tick() > JOIN_FRAMES {
                return Err(error);
            }
            rig.quiet_frame()?;
        }
        rig.run(WARM_UP_FRAMES)?;
        Ok(rig)
    }

    pub fn server(&mut self) -> &mut PredictionManager {
        &mut self.server
    }

    pub fn client(&self) -> &PredictionManager {
        &self.clients[0].manager
    }

    /// Runs and measures frames of one tick each.
    pub fn run(&mut self, frames: u64) -> Result<Sample> {
        let before = self.counters();
        let (mut server_time, mut client_time) = (Duration::ZERO, Duration::ZERO);
        let heap = self.meter.read();
        let mut clock = ThreadTime::now();
        let mut lap = || {
            let start = std::mem::replace(&mut clock, ThreadTime::now());
            clock.duration_since(start)
        };
        for _ in 0..frames {
            self.workload.disturb(&mut self.server)?;
            self.server.update(FRAME)?;
            server_time += lap();
            for (index, client) in self.clients.iter_mut().enumerate() {
                W::steer(&mut client.manager, index);
                client.manager.update(FRAME)?;
                W::draw(&client.manager);
            }
            client_time += lap();
        }
        let allocations = self.meter.read().allocations - heap.allocations;
        let after = self.counters();
        self.check_connected()?;
        Ok(Sample {
            frames,
            server_time,
            client_time,
            allocations,
            down_bytes: after.down_bytes - before.down_bytes,
            client_ticks: after.client_ticks - before.client_ticks,
            rollbacks: after.rollbacks - before.rollbacks,
            replayed_ticks: after.replayed_ticks - before.replayed_ticks,
        })
    }

    /// Ends the disturbance and the link's faults, and checks that what each client then predicts
    /// is, bit for bit, what the server goes on to simulate.
    pub fn check_converged(&mut self) -> Result<()> {
        for client in &self.clients {
            self.network
                .set_link(client.connection, link(client.rtt_ms))?;
        }
        (0..SETTLE_FRAMES).try_for_each(|_| self.quiet_frame())?;
        self.check_connected()?;
        let mut predictions = Vec::new();
        for Client { manager, .. } in &self.clients {
            predictions.push((manager.local_tick(), Self::states(manager)?));
        }
        predictions.sort_by_key(|(tick, _)| *tick);
        for (tick, predicted) in predictions {
            while self.server.local_tick() < tick {
                self.quiet_frame()?;
            }
            ensure!(
                self.server.local_tick() == tick,
                "a client is behind the server"
            );
            let (seen, all) = (predicted.len(), self.server.ids::<W::Identity>().len());
            ensure!(
                all > 0 && W::SEEN.unwrap_or(all..=all).contains(&seen),
                "a client has {seen} of {all} identities"
            );
            for (id, ours) in predicted {
                let theirs = W::bits(self.server.current(id)?);
                ensure!(
                    ours == theirs,
                    "tick {tick}: a client predicted {ours:?} for {id}, and the server has {theirs:?}"
                );
            }
        }
        Ok(())
    }

    /// The bytes that dropping a client frees.
    pub fn weigh_client(mut self) -> Result<i64> {
        let client = self.clients.pop().context("there is no client")?;
        let before = self.meter.read();
        drop(client);
        Ok(before.live_bytes - self.meter.read().live_bytes)
    }

    /// The bytes that dropping the server frees.
    pub fn weigh_server(self) -> i64 {
        let before = self.meter.read();
        drop(self.server);
        before.live_bytes - self.meter.read().live_bytes
    }

    fn states(manager: &PredictionManager) -> Result<Vec<(IdentityId, W::Bits)>> {
        let ids = manager.ids::<W::Identity>().into_iter();
        ids.map(|id| Ok((id, W::bits(manager.current(id)?))))
            .collect()
    }

    fn quiet_frame(&mut self) -> Result<()> {
        self.server.update(FRAME)?;
        for client in &mut self.clients {
            client.manager.update(FRAME)?;
        }
        Ok(())
    }

    fn check_connected(&self) -> Result<()> {
        let mut states = self.clients.iter().map(|it| it.manager.connection());
        match states.find(|it| *it != Connection::Connected) {
            Some(state) => bail!("a client is not in the game: {state:?}"),
            None => Ok(()),
        }
    }

    fn counters(&self) -> Sample {
        let mut totals = Sample::default();
        for client in &self.clients {
            let stats = client.manager.stats();
            totals.down_bytes += self.network.traffic(client.connection).down_bytes;
            totals.client_ticks += stats.ticks;
            totals.rollbacks += stats.rollbacks;
            totals.replayed_ticks += stats.replayed_ticks;
        }
        totals
    }
}

/// The least of each time over `ROUNDS` rounds. Times that are to be compared share their rounds,
/// so that a busy spell of the machine hits them alike.
pub fn best_of<const N: usize>(mut round: impl FnMut() -> Result<[f64; N]>) -> Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (best, time) in best.iter_mut().zip(round()?) {
            ensure!(time > 0.0, "the CPU clock is too coarse to time a round");
            *best = best.min(time);
        }
    }
    Ok(best)
}

/// One client's bytes down per tick. It must then agree with the server to the wire's precision.
pub fn count_bytes(game: impl Fn() -> Game + Send + Sync + 'static) -> Result<f64> {
    let mut net = TestNet::new(game, link(100))?;
    let client = net.connect()?;
    net.run_ticks(WARM_UP_FRAMES)?;
    let before = net.traffic(client).down_bytes;
    net.run_ticks(COUNTED_FRAMES)?;
    let bytes = net.traffic(client).down_bytes - before;
    net.check_converged()?;
    Ok(bytes as f64 / COUNTED_FRAMES as f64)
}
