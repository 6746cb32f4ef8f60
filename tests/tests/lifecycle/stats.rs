//! What `stats()` tells of mispredictions and traffic.

use prediction::prelude::*;

use crate::game::*;

#[test]
fn stats_name_the_latest_misprediction() {
    let mut stage = Stage::new(|_, _| {});
    let (actor, friend) = (
        stage.actor(0),
        stage.befriend(PredictionPolicy::FullPrediction),
    );
    for (id, name) in [(friend, "Prop"), (actor, "Actor")] {
        stage.world(|world| world.signal(id, Poke(5)));
        let tick = stage.server().local_tick() + 1;
        stage.finish();
        let found = stage.client(0).stats().last_misprediction.unwrap();
        assert_eq!(
            found.to_string(),
            format!("tick {tick}: {name} {id}: value: 0, then 5")
        );
    }
}

#[test]
fn stats_count_bytes_by_identity_type() {
    let mut stage = Stage::new(|_, _| {});
    stage.world(|world| (0..20).for_each(|name| _ = world.spawn(prop(name))));
    for _ in 0..100 {
        stage.world(|world| world.broadcast(Run(|prop, sim| prop.value = sim.random().range(..))));
        stage.run(1);
    }
    let stats = stage.server().stats();
    let [("Actor", actors), ("Prop", props)] = stats.bytes_by_type[..] else {
        panic!("{:?}", stats.bytes_by_type);
    };
    assert!(
        props >= 100 * 20 * 4 && actors < props / 20,
        "{actors} and {props}"
    );
    assert!(actors + props < stats.bytes_sent);
}
