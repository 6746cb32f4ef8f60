//! Reaching other identities and their modules.

use std::time::Duration;

use prediction::AccessError;
use prediction::prelude::*;
use prediction::testing::Link;

use crate::game::*;

#[test]
fn another_identity_and_its_modules_can_be_read_and_changed() {
    let mut stage = Stage::new(|actor, sim| {
        let friend = actor.friend.unwrap();
        sim.get_mut::<Prop>(friend).unwrap().value = 4;
        sim.module_of_mut::<Tag>(friend).unwrap().name += 10;
        actor.value =
            sim.get::<Prop>(friend).unwrap().value + sim.module_of::<Tag>(friend).unwrap().name;
    });
    let friend = stage.befriend(PredictionPolicy::FullPrediction);
    stage.world(|world| world.signal(friend, Run(|_, sim| _ = sim.add_module(tag(20)))));
    stage.run(30);
    stage.play();
    assert_eq!(
        stage
            .client(0)
            .verified::<Actor>(stage.actor(0))
            .unwrap()
            .value,
        34
    );
    assert_eq!(tags(stage.client(0)), [30]);
}

#[test]
fn look_ups_by_id_give_errors_and_never_panic() {
    let mut stage = Stage::new(|actor, sim| {
        let (me, gone, prop) = (sim.id(), actor.friend.unwrap(), sim.ids::<Prop>()[0]);
        for (id, state, module) in [
            (me, AccessError::Running, AccessError::Running),
            (gone, AccessError::Missing, AccessError::Missing),
            (prop, AccessError::WrongType, AccessError::NoModule),
        ] {
            assert_eq!(sim.get::<Actor>(id).err(), Some(state));
            assert_eq!(sim.get_mut::<Actor>(id).err(), Some(state));
            assert_eq!(sim.module_of::<Tag>(id).err(), Some(module));
            assert_eq!(sim.module_of_mut::<Tag>(id).err(), Some(module));
        }
        assert_eq!(
            [me, gone, prop].map(|id| sim.owner_of(id)),
            [sim.owner(), None, None]
        );
        log(sim, "checked");
    });
    let gone = stage.befriend(PredictionPolicy::FullPrediction);
    stage.world(|world| {
        world.despawn(gone);
        world.spawn(prop(1));
    });
    stage.run(30);
    assert_eq!(stage.play(), ["checked"]);
}

#[test]
fn others_leaves_out_the_running_identity_and_pairs_states_with_ids() {
    let mut stage = Stage::new(|_, sim| {
        sim.broadcast(Run(|me, sim| {
            let ids = sim.ids::<Prop>();
            for mut other in sim.others_mut::<Prop>() {
                assert_eq!(other.id(), ids[other.name as usize]);
                other.value += 1;
            }
            let names: Vec<_> = sim.others::<Prop>().map(|it| it.name).collect();
            assert!(
                sim.others::<Prop>()
                    .all(|it| it.id() == ids[it.name as usize])
            );
            log(sim, format!("{} sees {names:?}", me.name));
        }));
    });
    stage.world(|world| (0..3).for_each(|name| _ = world.spawn(prop(name))));
    assert_eq!(
        stage.play(),
        ["0 sees [1, 2]", "1 sees [0, 2]", "2 sees [0, 1]"]
    );
    let values = stage.world(|world| world.iter::<Prop>().map(|it| it.value).collect::<Vec<_>>());
    assert_eq!(values, [2, 2, 2]);
}

#[test]
fn commands_and_resources_do_not_hold_the_context_borrowed() {
    let mut stage = Stage::with(
        |game| game.resource(6i32),
        |_, sim| {
            let strength = sim.resource::<i32>();
            sim.add_module(tag(1));
            for other in sim.others::<Prop>() {
                sim.signal(other.id(), Poke(*strength + sim.random().range(0..1)));
                sim.emit(Bang(other.name));
                sim.set_owner(other.id(), sim.owner());
                sim.spawn(prop(1))
                    .owner(sim.owner())
                    .policy(PredictionPolicy::PredictedIfOwned)
                    .parent(sim.id());
                sim.despawn(other.id());
            }
        },
    );
    stage.befriend(PredictionPolicy::FullPrediction);
    let expected = [
        "tag 1 initialized",
        "prop 0 poked 6",
        "prop 1 initialized",
        "prop 0 despawned",
    ];
    assert_eq!(stage.play(), expected);
}

#[test]
fn a_client_drops_writes_and_signals_to_a_relayed_identity() {
    let mut stage = Stage::new(|actor, sim| {
        let friend = actor.friend.unwrap();
        sim.get_mut::<Prop>(friend).unwrap().value += 1;
        sim.others_mut::<Prop>().for_each(|mut it| it.value += 10);
        sim.signal(friend, Poke(100));
    });
    let friend = stage.befriend(PredictionPolicy::ServerRelay);
    stage.cue(0);
    assert_eq!(stage.client(0).current::<Prop>(friend).unwrap().value, 0);
    stage.finish();
    assert_eq!(stage.client(0).current::<Prop>(friend).unwrap().value, 111);
}

#[test]
fn a_manager_looks_up_modules_parents_policies_and_players() {
    let mut stage = Stage::new(|_, _| {});
    let (parent, actor) = (
        stage.befriend(PredictionPolicy::ServerRelay),
        stage.actor(0),
    );
    let child = stage.world(|world| {
        let child = world.spawn(prop(1)).parent(parent).id();
        world.signal(child, Run(|_, sim| _ = sim.add_module(tag(20))));
        child
    });
    stage.finish();
    for peer in [stage.server(), stage.client(0)] {
        assert_eq!(peer.module_of::<Tag>(child).unwrap().name, 20);
        assert_eq!(
            peer.module_of::<Tag>(actor).err(),
            Some(AccessError::NoModule)
        );
        assert_eq!(
            [child, parent].map(|id| peer.parent_of(id)),
            [Some(parent), None]
        );
        assert_eq!(peer.policy_of(child), Some(PredictionPolicy::ServerRelay));
        assert_eq!(
            peer.policy_of(actor),
            Some(PredictionPolicy::FullPrediction)
        );
        assert_eq!(peer.players(), [stage.player(0)]);
        assert_eq!(
            peer.verified_tick_of(child),
            Some(peer.verified_server_tick())
        );
    }
}

#[test]
fn a_server_knows_each_round_trip_and_a_client_its_own() {
    let mut stage = Stage::new(|_, _| {});
    let far = stage.join();
    stage.set_link(far, Link::default().rtt(Duration::from_millis(300)));
    stage.run(300);
    for (player, millis) in [(0, 100), (far, 300)] {
        for peer in [stage.server(), stage.client(player)] {
            let measured = peer.round_trip_of(stage.player(player)).unwrap();
            assert!(measured.as_millis().abs_diff(millis) <= 35, "{measured:?}");
        }
    }
    assert_eq!(stage.client(0).round_trip_of(stage.player(far)), None);
}

#[test]
fn a_dedicated_server_is_told_that_it_has_no_input_of_its_own() {
    let mut stage = Stage::new(|_, _| {});
    let (actor, server) = (stage.actor(0), stage.net.server_mut());
    server.set_input_for(actor, Cue { go: true });
    let error = server.update(server.tick_duration()).unwrap_err();
    // What `unwrap` and a `?` in `main` print.
    assert!(format!("{error:?}").contains("does not own"), "{error}");
}
