//! `SyncTest` catches a simulation that a replay does not repeat.

use std::sync::atomic::{AtomicU32, Ordering};

use prediction::prelude::*;
use prediction::testing::SyncTest;
use prediction::{Error, Mismatch};

use crate::churn_game::{self, Mix, Whim};
use crate::game::*;

/// Gives the next value of `Health::current` when its owner gives a cue.
struct Rule(fn(&mut Sim) -> u32);

#[predicted]
struct Health {
    current: u32,
}

#[module]
impl PredictedModule for Health {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.input::<Cue>().is_some_and(|cue| cue.go) {
            self.current = sim.resource::<Rule>().0(sim);
        }
    }
}

#[predicted]
struct Hero {
    #[module]
    health: Health,
}

#[identity]
impl PredictedIdentity for Hero {
    type Input = Cue;
}

/// Two players, of whom the second gives a cue at tick 212.
fn sync_test(rule: fn(&mut Sim) -> u32) -> SyncTest {
    let game = move || {
        let game = blank_game()
            .resource(Rule(rule))
            .identity::<Hero>()
            .identity::<Prop>();
        game.dynamic_module::<Tag>().on_join(|world, join| {
            world
                .spawn(Hero {
                    health: Health { current: 0 },
                })
                .owner(join.player());
        })
    };
    let cue = |tick, player: PlayerId, _: &mut _| Cue {
        go: tick == 212 && player.number() == 2,
    };
    SyncTest::new(game).players(2).inputs(cue)
}

fn mismatch(test: SyncTest) -> Mismatch {
    match test.run_ticks(300) {
        Err(Error::Mismatch(found)) => *found,
        other => panic!("no mismatch: {other:?}"),
    }
}

#[test]
fn a_hidden_static_counter_is_caught_with_tick_identity_field_and_both_values() {
    static COUNTER: AtomicU32 = AtomicU32::new(97);
    let found = mismatch(sync_test(|_| COUNTER.fetch_add(1, Ordering::Relaxed)));
    let expected = format!(
        "tick 212: Hero {}: health.current: 97, then 98",
        found.identity
    );
    assert_eq!(found.to_string(), expected);
}

#[test]
fn a_spawn_or_a_module_that_a_replay_misses_is_caught() {
    let found = mismatch(sync_test(|sim| {
        if !sim.is_replaying() {
            sim.spawn(prop(1));
        }
        0
    }));
    assert_eq!((found.type_name, &*found.field), ("Prop", "exists"));
    let found = mismatch(sync_test(|sim| {
        if sim.is_replaying() {
            sim.add_module(tag(1));
        }
        0
    }));
    assert!(
        found.field == "modules" && found.second.contains("Tag"),
        "{found}"
    );
}

#[test]
fn each_tick_is_replayed_as_often_as_the_depth_says() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    let test = sync_test(|_| RUNS.fetch_add(1, Ordering::Relaxed) / 100);
    test.rollback_depth(5).run_ticks(300).unwrap();
    assert_eq!(RUNS.load(Ordering::Relaxed), 1 + 5);
    for depth in [0, 257] {
        let result = sync_test(|_| 0).rollback_depth(depth).run_ticks(1);
        assert!(matches!(
            result,
            Err(Error::Setting {
                setting: "rollback_depth",
                ..
            })
        ));
    }
}

#[test]
fn seeded_inputs_repeat_with_their_seed() {
    let first_cue = |seed| {
        let test = sync_test(|sim| u32::from(sim.is_replaying())).seed(seed);
        mismatch(test.inputs(|_, _, random| Cue {
            go: random.chance(0.05),
        }))
        .tick
    };
    assert_eq!(first_cue(1), first_cue(1));
    assert_ne!(first_cue(1), first_cue(2));
}

#[test]
fn a_correct_game_with_spawns_modules_and_server_only_code_passes() {
    SyncTest::new(|| churn_game::game(1, Mix::Relayed))
        .players(3)
        .inputs(|_, _, random| Whim::draw(random))
        .run_ticks(churn_game::ACTIVE.end)
        .unwrap();
}
