//! Films what every kind of peer draws.

use std::time::Duration;

use prediction::Pose;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};

use super::net::server;

/// At 144 render frames a second, which fall unevenly on the ticks.
pub const FRAME: Duration = Duration::from_nanos(6_944_444);

pub const POLICIES: [PredictionPolicy; 5] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
    PredictionPolicy::PredictedIfOwnedWithSoftFallback,
];

/// A host and its clients. Screen 0 is the host's, and screen 1 that of the client `owner`.
pub struct Screens {
    pub net: TestNet,
    pub owner: PlayerId,
    pub clients: Vec<ClientId>,
}

impl Screens {
    /// With two clients, whose clocks have settled.
    pub fn new(game: impl Fn() -> Game + Send + Sync + 'static, link: Link) -> Self {
        let mut net = TestNet::hosted(game, link).unwrap();
        let clients = vec![net.connect().unwrap(), net.connect().unwrap()];
        net.run_ticks(60).unwrap();
        let owner = net.client(clients[0]).local_player().unwrap();
        Self {
            net,
            owner,
            clients,
        }
    }

    /// Adds the screen of a late joiner.
    pub fn join(&mut self) {
        self.clients.push(self.net.connect().unwrap());
    }

    pub fn peers(&self) -> impl Iterator<Item = &PredictionManager> {
        let clients = self.clients.iter().map(|it| self.net.client(*it));
        [self.net.server()].into_iter().chain(clients)
    }

    pub fn edit<R>(&mut self, action: impl FnOnce(&mut ServerWorld) -> R) -> R {
        server(&mut self.net, action)
    }

    pub fn run(&mut self, ticks: u64) {
        self.net.run_ticks(ticks).unwrap();
    }

    /// For each screen, what `look` sees now and after each of so many render frames.
    pub fn film<T>(&mut self, frames: u32, look: impl Fn(&PredictionManager) -> T) -> Vec<Vec<T>> {
        let mut films: Vec<_> = self.peers().map(|peer| vec![look(peer)]).collect();
        for _ in 0..frames {
            self.net.run_frame(FRAME).unwrap();
            for (film, peer) in films.iter_mut().zip(self.peers()) {
                film.push(look(peer));
            }
        }
        films
    }
}

/// Where an identity is drawn.
#[track_caller]
pub fn drawn(peer: &PredictionManager, id: IdentityId) -> Pose {
    let mut transforms = peer.view_modules::<PredictedTransform>();
    let found = transforms.find(|it| it.id() == id);
    found.expect("it is in view").pose()
}

/// The least and the greatest of a speed, which `step` gives for one render frame.
pub fn speed_range(film: &[Pose], step: impl Fn(Pose, Pose) -> f32) -> [f32; 2] {
    let speeds = film
        .windows(2)
        .map(|it| step(it[0], it[1]) / FRAME.as_secs_f32());
    speeds.fold([f32::MAX, f32::MIN], |[least, most], it| {
        [least.min(it), most.max(it)]
    })
}
