//! Spawns, despawns, parents and owners.

use prediction::Error;
use prediction::prelude::*;
use prediction_tests::support::logs::take_errors;

use crate::game::*;

#[test]
fn a_spawn_is_predicted_with_the_servers_id_and_no_rollback() {
    let mut stage = Stage::new(|_, sim| {
        sim.spawn(prop(1)).owner(sim.owner());
    });
    let rollbacks = stage.client(0).stats().rollbacks;
    stage.cue(0);
    let predicted = stage.client(0).ids::<Prop>();
    assert_eq!(
        (predicted.len(), stage.server().ids::<Prop>().len()),
        (1, 0)
    );
    stage.finish();
    assert_eq!(stage.server().ids::<Prop>(), predicted);
    assert_eq!(stage.server().owner_of(predicted[0]), Some(stage.player(0)));
    assert_eq!(stage.client(0).stats().rollbacks, rollbacks);
}

#[test]
fn commands_take_effect_in_order_when_the_hook_returns() {
    let mut stage = Stage::new(|_, sim| {
        let id = sim.spawn(prop(1)).id();
        sim.signal(id, Poke(1));
        sim.despawn(id);
        sim.signal(id, Poke(2));
        sim.despawn(id);
        log(sim, format!("exists: {}", sim.exists(id)));
    });
    let expected = [
        "exists: false",
        "prop 1 initialized",
        "prop 1 poked 1",
        "prop 1 despawned",
    ];
    assert_eq!(stage.play(), expected);
    assert_eq!(stage.view_hook_calls(0), NOTHING);
}

#[test]
fn a_new_identity_first_simulates_in_the_next_tick() {
    let mut stage = Stage::new(|_, sim| {
        sim.spawn(prop(1));
    });
    stage.cue(0);
    let (id, born) = (
        stage.client(0).ids::<Prop>()[0],
        stage.client(0).local_tick(),
    );
    assert_eq!(stage.client(0).current::<Prop>(id).unwrap().age, 0);
    stage.finish();
    let age = stage.server().current::<Prop>(id).unwrap().age;
    assert_eq!(u64::from(age), stage.server().local_tick() - born);
}

#[test]
fn initialize_does_not_run_on_what_is_rebuilt_from_a_server_frame() {
    let mut stage = Stage::new(|_, sim| {
        sim.spawn(prop(1));
        sim.add_module(tag(2));
    });
    let other = stage.join();
    assert_eq!(stage.play(), ["prop 1 initialized", "tag 2 initialized"]);
    let late = stage.join();
    for player in [other, late] {
        let client = stage.client(player);
        assert_eq!((props(client), tags(client)), (vec![1], vec![2]));
        assert_eq!(take_log(client), NOTHING);
    }
}

#[test]
fn descendants_go_with_their_parent_and_each_is_told() {
    let mut stage = Stage::new(|actor, sim| sim.despawn(actor.friend.unwrap()));
    let root = stage.befriend(PredictionPolicy::FullPrediction);
    stage.world(|world| {
        let child = world.spawn(prop(1)).parent(root).id();
        world.spawn(prop(2)).parent(child);
        let (adopted, freed) = (
            world.spawn(prop(3)).id(),
            world.spawn(prop(4)).parent(root).id(),
        );
        world.set_parent(adopted, child);
        world.set_parent(freed, None);
    });
    stage.run(30);
    take_log(stage.server());
    stage.cue(0);
    assert_eq!(props(stage.client(0)), [4]);
    stage.finish();
    assert_eq!(
        take_log(stage.server()),
        [0, 1, 2, 3].map(|it| format!("prop {it} despawned"))
    );
}

#[test]
fn a_child_of_a_despawned_parent_is_never_spawned() {
    let mut stage = Stage::new(|actor, sim| {
        sim.despawn(actor.friend.unwrap());
        sim.spawn(prop(1)).parent(actor.friend.unwrap());
    });
    stage.befriend(PredictionPolicy::FullPrediction);
    assert_eq!(stage.play(), ["prop 0 despawned"]);
    assert_eq!(props(stage.server()), [0; 0]);
}

#[test]
fn a_parent_may_be_spawned_in_the_argument_of_its_childs_spawn() {
    let mut stage = Stage::new(|_, sim| {
        sim.spawn(prop(1))
            .parent(sim.spawn(prop(2)).parent(sim.spawn(prop(3)).id()).id());
    });
    assert_eq!(
        stage.play(),
        [3, 2, 1].map(|it| format!("prop {it} initialized"))
    );
    let ids = stage.server().ids::<Prop>();
    let parents = stage.world(|world| {
        ids.iter()
            .map(|id| world.parent_of(*id))
            .collect::<Vec<_>>()
    });
    assert_eq!(parents, [Some(ids[1]), Some(ids[2]), None]);
}

#[test]
fn a_loop_of_parents_is_refused() {
    let mut stage = Stage::new(|_, _| {});
    let root = stage.befriend(PredictionPolicy::FullPrediction);
    stage.world(|world| {
        world.set_parent(root, world.spawn(prop(1)).parent(root).id());
        world.set_parent(root, root);
        let (first, second) = (world.spawn(prop(2)), world.spawn(prop(3)));
        let id = first.parent(second.id()).id();
        second.parent(id);
    });
    assert_eq!(stage.world(|world| world.parent_of(root)), None);
    assert_eq!(props(stage.server()), [0, 1]);
    assert_eq!(take_errors().len(), 2);
}

#[test]
fn an_identity_that_despawns_itself_runs_no_further_hook() {
    let mut stage = Stage::new(|actor, sim| match actor.cues {
        1 => _ = sim.add_module(tag(7)),
        _ => {
            sim.despawn(sim.id());
            sim.signal(sim.id(), Poke(1));
        }
    });
    stage.play();
    assert_eq!(stage.play(), NOTHING);
    assert_eq!(stage.server().ids::<Actor>(), []);
    assert_eq!(
        stage.view_hook_calls(0),
        ["+tag 7 Spawned", "-tag 7 Disposed"]
    );
}

#[test]
fn a_change_of_owner_is_predicted_and_moves_the_controls() {
    let mut stage = Stage::new(|actor, sim| {
        if actor.cues == 1 {
            sim.set_owner(sim.id(), sim.players()[1]);
        }
    });
    let (actor, heir) = (stage.actor(0), stage.join());
    stage.cue(0);
    assert_eq!(stage.client(0).owner_of(actor), Some(stage.player(heir)));
    stage.finish();
    for (player, cues) in [(0, 1), (heir, 2)] {
        stage
            .client_mut(player)
            .set_input_for(actor, Cue { go: true });
        stage.finish();
        assert_eq!(stage.server().current::<Actor>(actor).unwrap().cues, cues);
    }
}

#[predicted]
struct Stranger {}

#[identity]
impl PredictedIdentity for Stranger {}

#[test]
fn a_spawn_of_an_unregistered_type_or_beyond_the_limit_is_an_error() {
    let mut stage = Stage::with(|game| game.max_identities(5), |_, _| {});
    let server = stage.net.server_mut();
    let error = server
        .with_world(|world| world.spawn(Stranger {}).id())
        .unwrap_err();
    assert!(error.to_string().contains("Stranger>()"), "{error}");
    let crowd = |world: &mut ServerWorld| (0..5).for_each(|name| _ = world.spawn(prop(name)));
    let error = server.with_world(crowd).unwrap_err();
    assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("max_identities"));
    stage.finish();
}
