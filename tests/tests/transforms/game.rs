//! Drifters: things that move at a constant velocity, and that a test can push.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{JoinRequest, Spawn};
use prediction_tests::support::modes;
pub use prediction_tests::support::net::TICK;

/// One peer's switches and counters, which are not replicated.
#[derive(Default)]
pub struct Probe {
    pub live: AtomicU32,
    pub replayed: AtomicU32,
    /// Makes this peer alone move every drifter by `SHOVE`, once.
    pub shove: AtomicBool,
}

pub const SHOVE: Vec3 = Vec3::new(0.0, 0.0, 0.75);

impl Probe {
    pub fn counts(&self) -> (u32, u32) {
        let take = |count: &AtomicU32| count.swap(0, Ordering::Relaxed);
        (take(&self.live), take(&self.replayed))
    }
}

#[predicted]
#[derive(Default)]
pub struct Drifter {
    #[module]
    pub transform: PredictedTransform,
    pub velocity: Vec3,
    pub pokes: u32,
    /// Emits and spawns at this tick.
    pub burst_at: u64,
}

impl Drifter {
    pub fn moving(velocity: Vec3) -> Self {
        Self {
            velocity,
            ..Self::default()
        }
    }
}

pub struct Poke;
impl Signal for Poke {}

#[derive(Predicted)]
pub struct Burst(pub u64);

#[identity]
impl PredictedIdentity for Drifter {
    fn simulate(&mut self, sim: &mut Sim) {
        let probe = sim.resource::<Arc<Probe>>();
        let count = if sim.is_replaying() {
            &probe.replayed
        } else {
            &probe.live
        };
        count.fetch_add(1, Ordering::Relaxed);
        let mut position = self.transform.position() + self.velocity * sim.delta();
        if !sim.is_replaying() && probe.shove.swap(false, Ordering::Relaxed) {
            position += SHOVE;
        }
        self.transform.set_position(position);
        if sim.tick() == self.burst_at {
            sim.emit(Burst(sim.tick()));
            sim.spawn(Plain::default());
        }
    }

    #[on]
    fn poked(&mut self, _: &Poke, _: &mut Sim) {
        self.pokes += 1;
    }
}

/// Has no transform. It can watch, poke and write to a drifter.
#[predicted]
#[derive(Default)]
pub struct Plain {
    pub ticks: u32,
    pub watches: Option<IdentityId>,
    pub meddles: Option<IdentityId>,
    pub seen: Vec3,
}

#[identity]
impl PredictedIdentity for Plain {
    fn simulate(&mut self, sim: &mut Sim) {
        self.ticks += 1;
        if let Some(pose) = self.watches.and_then(|id| sim.world_pose(id).ok()) {
            self.seen = pose.position;
        }
        if let Some(id) = self.meddles {
            sim.signal(id, Poke);
            if let Ok(drifter) = sim.get_mut::<Drifter>(id) {
                drifter.pokes += 100;
            }
        }
    }
}

pub fn game() -> Game {
    modes::game("poses")
        .identity::<Drifter>()
        .identity::<Plain>()
        .event::<Burst>()
        .resource(Arc::new(Probe::default()))
}

/// A server and one client, whose probe the test holds.
pub struct Rig {
    pub net: TestNet,
    pub client: ClientId,
    pub probe: Arc<Probe>,
}

impl Rig {
    pub fn new() -> Self {
        Self::of(game)
    }

    pub fn of(game: impl Fn() -> Game + Copy + Send + Sync + 'static) -> Self {
        let mut net = TestNet::new(game, Link::default()).unwrap();
        let probe = Arc::new(Probe::default());
        let probed = game().resource(Arc::clone(&probe));
        let client = net.connect_with(probed, JoinRequest::default()).unwrap();
        Self { net, client, probe }
    }

    pub fn client(&self) -> &PredictionManager {
        self.net.client(self.client)
    }

    pub fn player(&self) -> PlayerId {
        self.client().local_player().unwrap()
    }

    pub fn run(&mut self, ticks: u64) {
        self.net.run_ticks(ticks).unwrap();
    }

    pub fn server<R>(&mut self, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
        self.net.server_mut().with_world(action).unwrap()
    }

    /// Spawns on the server, and runs until the client has long had it.
    pub fn spawn<T: PredictedIdentity>(
        &mut self,
        state: T,
        amend: impl FnOnce(Spawn) -> Spawn,
    ) -> IdentityId {
        let id = self.server(|world| amend(world.spawn(state)).id());
        self.run(30);
        id
    }

    pub fn edit(&mut self, id: IdentityId, change: impl FnOnce(&mut Drifter)) {
        self.server(|world| change(world.get_mut(id).unwrap()));
    }

    pub fn drawn(&self, id: IdentityId) -> PredictedTransform {
        self.client().view_of::<Drifter>(id).unwrap().transform
    }

    pub fn simulated(&self, id: IdentityId) -> PredictedTransform {
        self.client().current::<Drifter>(id).unwrap().transform
    }

    pub fn rollbacks(&self) -> u64 {
        self.client().stats().rollbacks
    }

    /// Runs up to the update in which the client next replays.
    pub fn run_to_rollback(&mut self) {
        let before = self.rollbacks();
        for _ in 0..30 {
            self.run(1);
            if self.rollbacks() > before {
                return;
            }
        }
        panic!("no rollback");
    }
}
