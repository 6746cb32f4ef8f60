//! Derived fields follow from the rest of their state wherever a game can read them.

use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{Link, SyncTest, TestNet};
use prediction_tests::support::modes;
use prediction_tests::support::net::{converges, joined, ms, server, spawn};

const POLICIES: [PredictionPolicy; 5] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
    PredictionPolicy::PredictedIfOwnedWithSoftFallback,
];

/// Neither linear nor zero at zero, so that no blend of it and no blank can pass for it.
fn curve(x: f32) -> f32 {
    (x * 3.0).cos() + 2.0
}

#[predicted]
#[derive(Default)]
struct Label {
    value: f32,
    #[predicted(derived)]
    curved: f32,
}

#[module]
impl PredictedModule for Label {
    fn derive(&mut self) {
        self.curved = curve(self.value);
    }
}

#[predicted]
#[derive(Default)]
struct Dial {
    #[predicted(precision = 0.01)]
    turn: f32,
    #[predicted(derived)]
    curved: f32,
}

impl Dial {
    #[track_caller]
    fn check(&self) {
        assert_eq!(self.curved, curve(self.turn));
    }
}

#[module(dynamic)]
impl PredictedModule for Dial {
    fn initialize(&mut self, _: &mut Sim) {
        self.check();
    }

    fn simulate(&mut self, _: &mut Sim) {
        self.check();
        self.turn += 0.0317;
    }

    fn update_view(&self, verified: Option<&Self>, _: &mut View) {
        self.check();
        verified.inspect(|it| it.check());
    }

    fn derive(&mut self) {
        self.curved = curve(self.turn);
    }
}

#[derive(Input, Default)]
struct Push(f32);

struct Nudge;
impl Signal for Nudge {}

#[predicted]
#[derive(Default)]
struct Clockwork {
    #[module]
    transform: PredictedTransform,
    #[module]
    dial: Dial,
    wound: f32,
    #[predicted(derived)]
    trail: Vec<f32>,
    #[module]
    #[predicted(derived)]
    labels: [Label; 2],
}

impl Clockwork {
    #[track_caller]
    fn check(&self) {
        self.dial.check();
        assert_eq!(self.trail, [self.dial.curved, curve(self.wound)]);
        assert_eq!(self.labels[1].curved, curve(self.dial.curved));
    }
}

#[identity]
impl PredictedIdentity for Clockwork {
    type Input = Push;

    fn initialize(&mut self, sim: &mut Sim) {
        self.check();
        sim.add_module(Dial {
            turn: 5.0,
            curved: 0.0,
        });
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        self.check();
        self.wound += f32::from(sim.tick().is_multiple_of(13));
    }

    fn simulate(&mut self, push: &Push, sim: &mut Sim) {
        self.check();
        self.wound += push.0;
        sim.signal(sim.id(), Nudge);
        for mut other in sim.others_mut::<Self>() {
            other.check();
            other.wound += 0.01;
        }
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        self.check();
        let ids = sim.ids::<Self>().into_iter();
        for id in ids.filter(|it| *it != sim.id()).collect::<Vec<_>>() {
            sim.module_of_mut::<Dial>(id).unwrap().turn += 0.001;
        }
    }

    #[on]
    fn nudge(&mut self, _: &Nudge, _: &mut Sim) {
        self.check();
        self.dial.turn += 0.002;
    }

    fn on_appeared(&self, _: &mut View) {
        self.check();
    }

    fn on_disposed(&self, _: &mut View) {
        self.check();
    }

    fn update_view(&self, verified: Option<&Self>, _: &mut View) {
        self.check();
        verified.inspect(|it| it.check());
    }

    /// The list is empty each time that it starts.
    fn derive(&mut self) {
        self.trail.extend([self.dial.curved, curve(self.wound)]);
        self.labels[1].value = self.dial.curved;
    }
}

fn game() -> Game {
    modes::game("clockwork")
        .identity::<Clockwork>()
        .dynamic_module::<Dial>()
}

fn check_all(peer: &PredictionManager) {
    for id in peer.ids::<Clockwork>() {
        peer.current::<Clockwork>(id).unwrap().check();
        peer.verified::<Clockwork>(id)
            .iter()
            .for_each(|it| it.check());
        peer.view_of::<Clockwork>(id)
            .iter()
            .for_each(|it| it.check());
    }
    peer.view_modules::<Dial>().for_each(|it| it.check());
    let labels: Vec<_> = peer.view_modules::<Label>().map(|it| it.curved).collect();
    let whole = peer.view::<Clockwork>().inspect(|it| it.check());
    let within: Vec<_> = whole
        .flat_map(|it| [it.labels[0].curved, it.labels[1].curved])
        .collect();
    assert_eq!(labels, within);
}

#[test]
fn they_are_right_in_hooks_views_and_verified_states_under_every_policy() {
    for policy in POLICIES {
        let game = move || {
            game().on_join(move |world, join| {
                world
                    .spawn(Clockwork::default())
                    .owner(join.player())
                    .policy(policy);
            })
        };
        let link = Link::default()
            .rtt(ms(120))
            .jitter(ms(20))
            .loss(0.1)
            .seed(5);
        let mut net = TestNet::hosted(game, link).unwrap();
        let mut clients = vec![net.connect().unwrap()];
        for frame in 0..600_u16 {
            if frame == 300 {
                clients.push(net.connect().unwrap());
            }
            net.client_mut(clients[0])
                .set_input(Push(f32::from(frame % 17) * 0.01));
            net.run_frame(Duration::from_secs(1) / 100).unwrap();
            check_all(net.server());
            clients.iter().for_each(|it| check_all(net.client(*it)));
        }
        assert_eq!(net.client(clients[1]).view_modules::<Dial>().count(), 6);
        server(&mut net, |world| world.despawn(world.ids::<Clockwork>()[0]));
        net.run_ticks(30).unwrap();
    }
}

#[test]
fn replays_repeat_them() {
    let two = || {
        game().on_join(|world, join| {
            world.spawn(Clockwork::default()).owner(join.player());
        })
    };
    let test = SyncTest::new(two)
        .players(2)
        .inputs(|_, _, random| Push(random.f32()));
    test.run_ticks(60).unwrap();
}

#[test]
fn they_follow_a_change_by_the_server_once_its_code_returns() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let id = spawn(&mut net, Clockwork::default());
    server(&mut net, |world| {
        world.get::<Clockwork>(id).unwrap().check();
        world.module_of_mut::<Dial>(id).unwrap().turn = 9.0;
    });
    let state = net.server().current::<Clockwork>(id).unwrap();
    assert_eq!(state.trail[0], curve(9.0));
}

#[predicted]
enum Gauge<T> {
    Off,
    On {
        level: T,
        #[predicted(derived)]
        copies: Vec<T>,
    },
}

#[identity]
impl<T: Predicted + Copy> PredictedIdentity for Gauge<T> {
    fn derive(&mut self) {
        if let Self::On { level, copies } = self {
            copies.resize(1000, *level);
        }
    }
}

/// All that is sent of it is as in a blank state.
#[predicted]
struct Blank {
    #[predicted(derived)]
    answer: u32,
}

#[identity]
impl PredictedIdentity for Blank {
    fn derive(&mut self) {
        self.answer = 42;
    }
}

#[test]
fn they_are_never_sent() {
    let game = || {
        modes::game("gauge")
            .identity::<Gauge<u64>>()
            .identity::<Blank>()
    };
    let (mut net, client) = joined(game, Link::default());
    let mut bytes_with = |gauge: Gauge<u64>| {
        let before = net.traffic(client).down_bytes;
        let id = spawn(&mut net, gauge);
        net.run_ticks(60).unwrap();
        (id, net.traffic(client).down_bytes - before)
    };
    let (_, without) = bytes_with(Gauge::Off);
    let (id, with) = bytes_with(Gauge::On {
        level: u64::MAX / 3,
        copies: Vec::new(),
    });
    assert!(with < without + 200, "{with} against {without}");
    let blank = spawn(&mut net, Blank { answer: 0 });
    let late = net.connect().unwrap();
    converges(&mut net);
    for peer in [net.client(client), net.client(late)] {
        let gauge = peer.verified::<Gauge<u64>>(id).unwrap();
        assert!(matches!(gauge, Gauge::On { copies, .. } if *copies == [u64::MAX / 3; 1000]));
        assert_eq!(peer.current::<Blank>(blank).unwrap().answer, 42);
    }
}

/// Uses the hook's name for a handler, and for a method of its own.
#[predicted]
struct Algebra {
    #[module]
    helper: Helper,
    nudges: u32,
}

#[identity]
impl PredictedIdentity for Algebra {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.signal(sim.id(), Nudge);
    }

    #[on]
    fn derive(&mut self, _: &Nudge, _: &mut Sim) {
        self.nudges += 1;
    }
}

#[predicted]
struct Helper(u32);

impl Helper {
    fn derive(&self) -> u32 {
        self.0 + 1
    }
}

#[module]
impl PredictedModule for Helper {
    fn simulate(&mut self, _: &mut Sim) {
        self.0 = self.derive();
    }
}

#[test]
fn a_handler_or_a_helper_may_have_the_hooks_name() {
    let mut net = TestNet::new(
        || modes::game("algebra").identity::<Algebra>(),
        Link::default(),
    )
    .unwrap();
    let id = spawn(
        &mut net,
        Algebra {
            helper: Helper(0),
            nudges: 0,
        },
    );
    net.run_ticks(11).unwrap();
    let state = net.server().current::<Algebra>(id).unwrap();
    assert_eq!([state.nudges, state.helper.0], [10; 2]);
}
