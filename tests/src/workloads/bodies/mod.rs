//! What the arena and the cubes share: players who push their bodies through a field of boxes.

mod bare;
mod game;
mod scene;
mod timing;

use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use prediction::testing::{ClientId, TestNet};
use prediction::{PredictionManager, Replication};

use super::rig::{COUNTED_FRAMES, FRAME, Sample, link};
use game::{Player, Prop, Steering, game};
pub use scene::{Body, Scene, Shape};
pub use timing::{Ratios, time};

const WARM_UP_FRAMES: u64 = 300;

/// The figures of one match, per client where that applies.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub bytes_per_tick: f64,
    /// Ticks simulated, new or replayed, for each new one. Each is a step of rapier. A rollback
    /// may add a step of no time, which only finds contacts.
    pub steps_per_tick: f64,
    pub lead: f64,
    /// The share of the server's bodies.
    pub awake: f64,
}

/// Keeps an outcome that several figures are read from, since a match is slow.
pub struct Cached<T> {
    outcome: OnceLock<Result<T>>,
    measure: fn() -> Result<T>,
}

impl<T: Copy> Cached<T> {
    pub const fn new(measure: fn() -> Result<T>) -> Self {
        Self {
            outcome: OnceLock::new(),
            measure,
        }
    }

    pub fn get(&self) -> Result<T> {
        let outcome = self.outcome.get_or_init(self.measure).as_ref();
        outcome.copied().map_err(|error| anyhow!("{error:#}"))
    }
}

/// Plays one match. It fails unless the clients converge.
pub fn play(scene: Scene, replication: Replication) -> Result<Outcome> {
    let mut game = Match::start(scene, replication)?;
    (0..WARM_UP_FRAMES).try_for_each(|_| game.frame(&mut Totals::default()))?;
    let (before, mut totals) = (game.counters(), Totals::default());
    (0..COUNTED_FRAMES).try_for_each(|_| game.frame(&mut totals))?;
    let after = game.counters();
    ensure!(after.rollbacks > before.rollbacks, "no client replayed");
    game.check_converged()?;

    let frames = COUNTED_FRAMES as f64;
    let client_frames = frames * scene.players as f64;
    let ticks = (after.client_ticks - before.client_ticks) as f64;
    let steps = ticks + (after.replayed_ticks - before.replayed_ticks) as f64;
    Ok(Outcome {
        bytes_per_tick: (after.down_bytes - before.down_bytes) as f64 / client_frames,
        steps_per_tick: steps / ticks,
        lead: totals.lead as f64 / client_frames,
        awake: totals.awake as f64 / frames / (scene.box_count + scene.players) as f64,
    })
}

fn steer(client: &mut PredictionManager, scene: &Scene, index: usize, frame: u64) {
    let own = client.view::<Player>().find(|it| it.is_owner());
    if let Some(position) = own.map(|it| it.body.position()) {
        let direction = scene.steer(index, frame, position);
        client.set_input(Steering { direction });
    }
}

/// Sums over frames and clients.
#[derive(Default)]
struct Totals {
    lead: u64,
    awake: usize,
}

struct Match {
    scene: Scene,
    net: TestNet,
    clients: Vec<ClientId>,
    frame: u64,
}

impl Match {
    fn start(scene: Scene, replication: Replication) -> Result<Self> {
        let mut net = TestNet::new(move || game(scene).replication(replication), link(100))?;
        let clients = (0..scene.players).map(|_| net.connect());
        Ok(Self {
            scene,
            clients: clients.collect::<Result<_, _>>()?,
            net,
            frame: 0,
        })
    }

    fn frame(&mut self, totals: &mut Totals) -> Result<()> {
        for (index, client) in self.clients.iter().enumerate() {
            steer(self.net.client_mut(*client), &self.scene, index, self.frame);
        }
        self.net.run_frame(FRAME)?;
        let leads = self.clients.iter().map(|it| self.net.client(*it).lead());
        totals.lead += leads.sum::<u64>();

        let server = self.net.server();
        for id in server.ids::<Prop>() {
            totals.awake += usize::from(!server.current::<Prop>(id)?.body.is_sleeping());
        }
        for id in server.ids::<Player>() {
            totals.awake += usize::from(!server.current::<Player>(id)?.body.is_sleeping());
        }
        self.frame += 1;
        Ok(())
    }

    fn counters(&self) -> Sample {
        let mut totals = Sample::default();
        for client in &self.clients {
            let stats = self.net.client(*client).stats();
            totals.down_bytes += self.net.traffic(*client).down_bytes;
            totals.client_ticks += stats.ticks;
            totals.rollbacks += stats.rollbacks;
            totals.replayed_ticks += stats.replayed_ticks;
        }
        totals
    }

    fn check_converged(&mut self) -> Result<()> {
        self.net.settle()?;
        self.net.check_converged()?;
        for client in &self.clients {
            let desync = self.net.client(*client).stats().last_desync;
            ensure!(desync.is_none(), "a client fell out of step: {desync:?}");
        }
        Ok(())
    }
}
