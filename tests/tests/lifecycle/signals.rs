//! Signals, broadcasts and cascades.

use prediction::Error;
use prediction::prelude::*;

use crate::game::*;

#[test]
fn a_signal_is_predicted() {
    let mut stage = Stage::new(|actor, sim| sim.signal(actor.friend.unwrap(), Poke(5)));
    let friend = stage.befriend(PredictionPolicy::FullPrediction);
    stage.cue(0);
    assert_eq!(stage.client(0).current::<Prop>(friend).unwrap().value, 5);
    stage.finish();
    assert_eq!(stage.server().current::<Prop>(friend).unwrap().value, 5);
}

#[test]
fn a_broadcast_reaches_everyone_in_run_order_and_its_sender_too() {
    let mut stage = Stage::new(|_, sim| sim.broadcast(Poke(3)));
    stage.world(|world| (1..=2).for_each(|name| _ = world.spawn(prop(name))));
    assert_eq!(
        stage.play(),
        ["actor poked 3", "prop 1 poked 3", "prop 2 poked 3"]
    );
}

#[test]
fn what_a_handler_asks_for_comes_before_the_next_signal() {
    let mut stage = Stage::new(|actor, sim| {
        let friend = actor.friend.unwrap();
        sim.signal(friend, Run(|_, sim| sim.signal(sim.id(), Poke(1))));
        sim.signal(friend, Poke(2));
    });
    stage.befriend(PredictionPolicy::FullPrediction);
    assert_eq!(stage.play(), ["prop 0 poked 1", "prop 0 poked 2"]);
}

#[test]
fn a_broadcast_passes_over_those_that_it_despawns() {
    let mut stage = Stage::new(|_, sim| {
        sim.broadcast(Run(|prop, sim| {
            log(sim, format!("prop {} ran", prop.name));
            if prop.name == 1 {
                sim.despawn(sim.id());
                sim.despawn(sim.ids::<Prop>()[1]);
            }
        }));
    });
    stage.world(|world| (1..=3).for_each(|name| _ = world.spawn(prop(name))));
    assert_eq!(
        stage.play(),
        [
            "prop 1 ran",
            "prop 1 despawned",
            "prop 2 despawned",
            "prop 3 ran"
        ]
    );
}

#[predicted]
struct Martyr {}

#[identity]
impl PredictedIdentity for Martyr {
    #[on]
    fn despawned(&mut self, _: &Despawned, sim: &mut Sim) {
        sim.broadcast(Poke(9));
        sim.spawn(prop(2));
    }

    #[on]
    fn poked(&mut self, _: &Poke, sim: &mut Sim) {
        log(sim, "martyr poked");
    }
}

#[test]
fn a_despawned_hierarchy_gets_no_signal_but_despawned() {
    let mut stage = Stage::with(Game::identity::<Martyr>, |_, sim| {
        sim.despawn(sim.ids::<Martyr>()[0])
    });
    stage.world(|world| {
        let parent = world.spawn(Martyr {}).id();
        world.spawn(prop(1)).parent(parent);
    });
    stage.run(30);
    assert_eq!(
        stage.play(),
        ["actor poked 9", "prop 2 initialized", "prop 1 despawned"]
    );
}

fn cascade(handler: fn(&mut Prop, &mut Sim)) -> (Stage, Result<(), Error>) {
    let mut stage = Stage::new(|_, _| {});
    let id = stage.befriend(PredictionPolicy::FullPrediction);
    let result = stage
        .net
        .server_mut()
        .with_world(|world| world.signal(id, Run(handler)));
    (stage, result)
}

#[test]
fn a_long_cascade_that_ends_is_no_error() {
    fn count(prop: &mut Prop, sim: &mut Sim) {
        prop.value += 1;
        if prop.value < 100_000 {
            sim.signal(sim.id(), Run(count));
        }
    }
    let (stage, result) = cascade(count);
    result.unwrap();
    assert_eq!(stage.server().view::<Prop>().count(), 1);
    let id = stage.server().ids::<Prop>()[0];
    assert_eq!(stage.server().current::<Prop>(id).unwrap().value, 100_000);
}

#[test]
fn an_endless_cascade_ends_in_an_error_that_names_its_signal() {
    struct Bystander;
    impl Signal for Bystander {}

    fn echo(_: &mut Prop, sim: &mut Sim) {
        sim.signal(sim.id(), Run(echo));
    }
    fn fork(_: &mut Prop, sim: &mut Sim) {
        sim.broadcast(Run(fork));
        sim.broadcast(Run(fork));
    }
    fn with_bystander(_: &mut Prop, sim: &mut Sim) {
        sim.signal(sim.id(), Bystander);
        sim.signal(sim.id(), Run(with_bystander));
    }
    for handler in [echo, fork, with_bystander] {
        let (mut stage, result) = cascade(handler);
        let error = result.unwrap_err();
        assert!(
            matches!(error, Error::Cascade { name, .. } if name.ends_with("::Run")),
            "{error}"
        );
        stage.finish();
    }
}
