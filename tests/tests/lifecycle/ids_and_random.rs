//! Ids and random numbers follow from who asks and when, and from nothing else.

use std::collections::BTreeSet;

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::{Random, Replay};

use crate::game::*;

/// What goes on beside the spawn and the draws that a test watches.
#[derive(Clone, Copy, PartialEq)]
enum Noise {
    None,
    OtherSpawner,
    OtherType,
    EarlierTick,
    ServerOnly,
}

#[predicted]
struct Source {
    watched: bool,
    spawned: Vec<IdentityId>,
    drawn: Vec<u64>,
}

fn make_noise(sim: &prediction::SimWorld) {
    sim.spawn(prop(0));
    sim.random().u64();
}

#[identity]
impl PredictedIdentity for Source {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if *sim.resource::<Noise>() == Noise::ServerOnly {
            make_noise(sim);
        }
    }

    fn simulate(&mut self, sim: &mut Sim) {
        match (*sim.resource::<Noise>(), self.watched, sim.tick()) {
            (Noise::OtherSpawner, false, _) | (Noise::EarlierTick, true, 1) => make_noise(sim),
            (Noise::OtherType, true, _) => _ = sim.spawn(Actor::default()),
            _ => {}
        }
        for _ in 0..if sim.tick() > 1 { 2 } else { 0 } {
            self.spawned.push(sim.spawn(prop(1)).id());
            self.drawn.push(sim.random().u64());
        }
    }
}

/// The ids and draws of two sources, two in each of two ticks.
fn outcome(seed: u64, noise: Noise) -> Vec<(Vec<IdentityId>, Vec<u64>)> {
    let game = move || {
        let game = blank_game().seed(seed).resource(noise);
        game.identity::<Source>()
            .identity::<Prop>()
            .identity::<Actor>()
            .on_start(|world| {
                for watched in [false, true] {
                    world.spawn(Source {
                        watched,
                        spawned: Vec::new(),
                        drawn: Vec::new(),
                    });
                }
            })
    };
    let mut net = TestNet::new(game, Link::default()).unwrap();
    net.run_ticks(3).unwrap();
    let sources = net.server().ids::<Source>().into_iter();
    let sources = sources.map(|id| net.server().current::<Source>(id).unwrap());
    sources
        .map(|it| (it.spawned.clone(), it.drawn.clone()))
        .collect()
}

#[test]
fn nothing_else_that_is_spawned_or_drawn_shifts_an_id_or_a_number() {
    let quiet = outcome(0, Noise::None);
    for noise in [
        Noise::OtherSpawner,
        Noise::OtherType,
        Noise::EarlierTick,
        Noise::ServerOnly,
    ] {
        assert_eq!(outcome(0, noise)[1], quiet[1]);
    }
}

#[test]
fn numbers_differ_by_seed_identity_tick_and_draw_and_ids_by_all_but_the_seed() {
    let all = [outcome(1, Noise::None), outcome(2, Noise::None)].concat();
    let ids: BTreeSet<_> = all.iter().flat_map(|it| &it.0).collect();
    let numbers: BTreeSet<_> = all.iter().flat_map(|it| &it.1).collect();
    assert_eq!(
        (ids.len(), numbers.len(), size_of::<IdentityId>()),
        (8, 16, 8)
    );
}

#[test]
fn the_numbers_are_pinned() {
    // SplitMix64's published outputs for this seed.
    let mut random = Random::from_seed(1_234_567);
    assert_eq!(
        [random.u64(), random.u64()],
        [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]
    );
    let derived = (
        random.range(1..=6),
        random.f32(),
        random.range(-1.0..1.0),
        random.chance(0.5),
    );
    assert_eq!(derived, (4, 0.249_007_64, 0.779_058_981_237_166_f64, true));
    assert_eq!(
        outcome(7, Noise::None)[1].1,
        [
            7_460_268_198_345_906_987,
            4_928_901_874_790_550_058,
            9_716_785_549_240_905_298,
            5_441_335_799_563_555_743
        ]
    );
}

#[test]
fn ranges_are_covered_and_never_left() {
    let mut random = Random::from_seed(3);
    let dice: BTreeSet<i8> = (0..200).map(|_| random.range(-2..3)).collect();
    assert_eq!(Vec::from_iter(dice), [-2, -1, 0, 1, 2]);
    for _ in 0..200 {
        assert_eq!(random.range(1.0..1.0f32.next_up()), 1.0);
        assert_eq!(
            (random.range(5..5), random.range(u64::MAX..)),
            (5, u64::MAX)
        );
        assert!(random.range::<f32>(..).is_finite() && random.chance(1.0) && !random.chance(0.0));
    }
}

#[test]
fn a_client_draws_the_servers_numbers_in_every_replay() {
    let amend = |game: Game| game.seed(99).replay(Replay::Always);
    let mut stage = Stage::with(amend, |_, sim| log(sim, sim.random().u64().to_string()));
    let drawn = stage.play();
    let predicted = take_log(stage.client(0));
    assert!(predicted.len() > 3 && predicted.iter().all(|it| *it == drawn[0]));
}
