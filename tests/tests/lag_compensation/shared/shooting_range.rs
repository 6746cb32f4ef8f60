//! Runs the shooting range with one shooter.

use std::time::Duration;

use prediction::ViewTick;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::view_delay;

use super::game::{LANE, Log, Shot, Target, Trigger, game};
use super::nets::{Net, TappedNet};

pub const POLICIES: [PredictionPolicy; 2] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
];

pub type Tweak = fn(Game) -> Game;

pub fn link(rtt_ms: u64) -> Link {
    Link::default()
        .rtt(Duration::from_millis(rtt_ms))
        .seed(rtt_ms + 1)
}

pub fn jittery(rtt_ms: u64) -> Link {
    link(rtt_ms).jitter(Duration::from_millis(20))
}

/// How many ticks before `tick` the predicted and the relayed time are.
pub fn delays(seen: ViewTick, tick: u64) -> [f64; 2] {
    [seen.predicted(), seen.relayed()].map(|time| tick as f64 - time)
}

pub struct ShootingRange<N: Net = TestNet> {
    pub net: N,
    /// None if the host shoots.
    pub client: Option<N::Client>,
    pub server_log: Log,
    pub shooter_log: Log,
    fps: u32,
    /// The length of a render frame, as a share of its nominal one.
    pace: f64,
    tweak: Tweak,
}

impl ShootingRange {
    pub fn new(link: Link, fps: u32) -> Self {
        Self::with(link, fps, |game| game)
    }

    pub fn with(link: Link, fps: u32, tweak: Tweak) -> Self {
        let log = Log::default();
        let server_log = log.clone();
        let net = TestNet::new(move || tweak(game(&log)), link).unwrap();
        Self::with_a_client(net, server_log, fps, tweak)
    }

    pub fn hosted(fps: u32) -> Self {
        let log = Log::default();
        let (server_log, shooter_log) = (log.clone(), log.clone());
        let mut range = Self {
            net: TestNet::hosted(move || game(&log), link(100)).unwrap(),
            client: None,
            server_log,
            shooter_log,
            fps,
            pace: 1.0,
            tweak: |game| game,
        };
        range.run_seconds(1);
        range
    }
}

impl ShootingRange<TappedNet> {
    /// At 60 render frames a second, with a shooter that can lie about its view.
    pub fn tapped(link: Link, tweak: Tweak) -> Self {
        let log = Log::default();
        Self::with_a_client(TappedNet::new(tweak(game(&log)), link), log, 60, tweak)
    }

    /// The server already takes the shooter to look this many ticks back, on both timelines.
    pub fn with_view_delay(ticks: f64) -> Self {
        let mut range = Self::tapped(link(100), |game| game);
        range.claim([ticks; 2]);
        range.run_seconds(1);
        range
    }

    /// From now on the shooter's packets claim these delays of the predicted and the relayed view.
    pub fn claim(&mut self, ticks: [f64; 2]) {
        let tap = self.net.tap(self.client.unwrap());
        tap.filter_sent(move |packet| vec![view_delay::forge::<Trigger>(packet, ticks)]);
    }
}

impl<N: Net> ShootingRange<N> {
    fn with_a_client(net: N, server_log: Log, fps: u32, tweak: Tweak) -> Self {
        let mut range = Self {
            net,
            client: None,
            server_log,
            shooter_log: Log::default(),
            fps,
            pace: 1.0,
            tweak,
        };
        let (client, log) = range.join();
        (range.client, range.shooter_log) = (Some(client), log);
        range.run_seconds(2);
        range
    }

    /// Lengthens the render frames a little, so that they fall on every fraction of a tick in turn.
    /// A slower drift would drown in the clock's own corrections.
    pub fn drifting(self) -> Self {
        Self {
            pace: 1.013,
            ..self
        }
    }

    pub fn join(&mut self) -> (N::Client, Log) {
        let log = Log::default();
        let game = (self.tweak)(game(&log));
        (self.net.join(game), log)
    }

    pub fn shooter(&mut self) -> &mut PredictionManager {
        self.net.peer(self.client)
    }

    pub fn player(&mut self) -> PlayerId {
        self.shooter().local_player().unwrap()
    }

    pub fn world<R>(&mut self, action: impl FnOnce(&mut ServerWorld<'_>) -> R) -> R {
        self.net.peer(None).with_world(action).unwrap()
    }

    pub fn spawn<T: PredictedIdentity>(
        &mut self,
        state: T,
        policy: PredictionPolicy,
    ) -> IdentityId {
        self.world(|world| world.spawn(state).policy(policy).id())
    }

    /// Spawns a target, and waits until it is in view.
    pub fn launch(&mut self, policy: PredictionPolicy) -> IdentityId {
        let id = self.spawn(Target::crossing(-500.0, LANE), policy);
        self.run_seconds(1);
        id
    }

    pub fn render_frame(&mut self) {
        let nanos = 1_000_000_000_u64.div_ceil(self.fps.into());
        self.net
            .update(Duration::from_nanos(nanos).mul_f64(self.pace));
    }

    pub fn run_seconds(&mut self, seconds: u32) {
        (0..seconds * self.fps).for_each(|_| self.render_frame());
    }

    /// The x at which the shooter draws an identity.
    pub fn drawn(&mut self, id: IdentityId) -> Option<f32> {
        let mut transforms = self.shooter().view_modules::<PredictedTransform>();
        Some(transforms.find(|it| it.id() == id)?.position().x)
    }

    /// Aims at what is drawn, and runs a render frame.
    pub fn aim(&mut self, id: IdentityId, trigger: Trigger) {
        let drawn = self.drawn(id).expect("the target is in view");
        let target = Some(id);
        self.shooter().set_input(Trigger {
            target,
            drawn,
            ..trigger
        });
        self.render_frame();
    }

    /// Taps about twenty times a second, aiming in every render frame. Gives the shots that the
    /// server ran.
    pub fn volley(&mut self, id: IdentityId, shots: usize, aside: f32) -> Vec<Shot> {
        let before = self.server_log.all().len();
        let period = self.fps.div_ceil(20) as usize;
        for frame in 0..shots * period {
            let tap = frame % period == 0;
            self.aim(
                id,
                Trigger {
                    tap,
                    aside,
                    ..Trigger::default()
                },
            );
        }
        self.run_seconds(1);
        self.server_log.all().split_off(before)
    }
}
