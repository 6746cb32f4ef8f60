//! What the view shows of whole identities, on the predicted and the relayed timeline.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use prediction::Random;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use crate::game::{Probe, Rig, TICK, game};
use PredictionPolicy::{FullPrediction, ServerRelay};

/// Holds the tick. Every tenth tick it leaps by a thousand.
#[predicted]
#[derive(Default)]
struct Dial(f64);

fn reading(tick: u64) -> f64 {
    (tick + tick / 10 * 1000) as f64
}

#[module(dynamic)]
impl PredictedModule for Dial {
    fn simulate(&mut self, sim: &mut Sim) {
        self.0 = reading(sim.tick());
    }
}

/// Has a static dial, a dynamic one, and a reading of its own.
#[predicted]
#[derive(Default)]
struct Panel {
    #[module]
    dial: Dial,
    own: f64,
    resets: bool,
}

#[identity]
impl PredictedIdentity for Panel {
    fn initialize(&mut self, sim: &mut Sim) {
        sim.add_module(Dial::default());
    }

    fn simulate(&mut self, sim: &mut Sim) {
        self.own = reading(sim.tick());
        if self.resets && sim.tick().is_multiple_of(10) {
            sim.reset_interpolation();
        }
    }
}

fn panels() -> Game {
    game().identity::<Panel>().dynamic_module::<Dial>()
}

fn readings(peer: &PredictionManager) -> Vec<f64> {
    let dials = peer.view_modules::<Dial>().map(|it| it.0);
    dials.chain(peer.view::<Panel>().map(|it| it.own)).collect()
}

#[test]
fn a_reset_covers_the_identity_and_all_its_modules() {
    for (policy, resets) in [FullPrediction, ServerRelay]
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let mut rig = Rig::of(panels);
        rig.spawn(
            Panel {
                resets,
                ..Panel::default()
            },
            |it| it.policy(policy),
        );
        let mut leaping = [[false; 3]; 2];
        for _ in 0..200 {
            rig.net.run_frame(TICK / 7).unwrap();
            for (leaping, peer) in leaping.iter_mut().zip([rig.net.server(), rig.client()]) {
                let readings: [f64; 3] = readings(peer).try_into().unwrap();
                for (leaping, reading) in leaping.iter_mut().zip(readings) {
                    *leaping |= (20.0..1000.0).contains(&(reading % 1010.0));
                }
            }
        }
        assert_eq!(leaping, [[!resets; 3]; 2], "{policy:?}");
    }
}

#[test]
fn relayed_identities_share_one_fractional_tick_behind_the_predicted_one() {
    let mut rig = Rig::of(panels);
    let link = Link::default().loss(0.1).jitter(TICK).seed(2);
    rig.net.set_link(rig.client, link).unwrap();
    let policies = [
        FullPrediction,
        ServerRelay,
        ServerRelay,
        PredictionPolicy::PredictedIfOwned,
    ];
    let ids = policies.map(|policy| rig.spawn(Panel::default(), |it| it.policy(policy)));
    let mut fractional = 0;
    for _ in 0..600 {
        rig.net.run_frame(TICK * 3 / 7).unwrap();
        let [predicted, relayed @ ..] =
            ids.map(|id| rig.client().view_of::<Panel>(id).unwrap().own);
        assert_eq!(relayed, [relayed[0]; 3]);
        assert!(predicted - relayed[0] > 6.0);
        fractional += u32::from(relayed[0].fract() != 0.0);
    }
    assert!(fractional > 500, "{fractional}");
}

/// Is drawn by its own rule, and counts its hooks.
#[predicted]
#[derive(Default)]
struct Busy {
    ticks: f32,
}

#[derive(Input, Default)]
struct Chatter(u64);

#[derive(Default)]
struct Frames(u32);

fn count(sim: &Sim) {
    let probe = sim.resource::<Arc<Probe>>();
    probe.live.fetch_add(1, Ordering::Relaxed);
}

#[identity]
impl PredictedIdentity for Busy {
    type Input = Chatter;

    fn initialize(&mut self, sim: &mut Sim) {
        count(sim);
    }

    fn simulate(&mut self, _: &Chatter, sim: &mut Sim) {
        self.ticks += 1.0;
        count(sim);
    }

    fn late_simulate(&mut self, sim: &mut Sim) {
        count(sim);
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        count(sim);
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        view.resource_mut::<Frames>().0 += 1;
    }

    fn interpolate(&self, _next: &Self, _t: f32) -> Self {
        Self { ticks: -self.ticks }
    }
}

fn busy() -> Game {
    game().identity::<Busy>().view_resource(Frames::default())
}

#[test]
fn a_relayed_identity_runs_its_view_hooks_and_no_other_on_a_client() {
    let mut rig = Rig::of(busy);
    rig.spawn(Busy::default(), |it| it.policy(ServerRelay));
    let before = rig.client().view_resource::<Frames>().0;
    rig.run(20);
    assert_eq!(rig.client().view_resource::<Frames>().0, before + 20);
    assert_eq!(rig.probe.counts(), (0, 0));
}

#[test]
fn an_identity_is_drawn_through_its_interpolate_hook_on_both_timelines() {
    for policy in [FullPrediction, ServerRelay] {
        let mut rig = Rig::of(busy);
        let id = rig.spawn(Busy::default(), |it| it.policy(policy));
        rig.net.run_frame(TICK / 3).unwrap();
        assert!(rig.client().view_of::<Busy>(id).unwrap().ticks < -10.0);
    }
}

#[test]
fn a_client_is_sent_the_inputs_of_predicted_identities_alone() {
    let bytes = |policy, chatters: bool| {
        let mut net = TestNet::new(busy, Link::default()).unwrap();
        let [owner, observer] = [(); 2].map(|()| net.connect().unwrap());
        let player = net.client(owner).local_player();
        let spawn = |world: &mut ServerWorld| {
            world
                .spawn(Busy::default())
                .owner(player)
                .policy(policy)
                .id()
        };
        net.server_mut().with_world(spawn).unwrap();
        net.run_ticks(60).unwrap();
        let (before, mut random) = (net.traffic(observer).down_bytes, Random::from_seed(1));
        for _ in 0..100 {
            net.client_mut(owner)
                .set_input(Chatter(random.u64() * u64::from(chatters)));
            net.run_ticks(1).unwrap();
        }
        net.traffic(observer).down_bytes - before
    };
    let extra = |policy| bytes(policy, true) - bytes(policy, false);
    assert!(extra(FullPrediction) > 700);
    assert_eq!(extra(PredictionPolicy::PredictedIfOwned), 0);
}
