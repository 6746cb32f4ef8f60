//! Predictions that cross a despawn, a spawn or an event of the server's, or that it denies.

use std::collections::BTreeMap;
use std::time::Duration;

use prediction::Replay;
use prediction::prelude::*;
use prediction::testing::Link;

use crate::game::*;

fn replace_friend(friend: IdentityId, world: &prediction::SimWorld) {
    world.despawn(friend);
    world.spawn(prop(9));
}

#[test]
fn a_despawn_and_a_spawn_in_one_tick_call_one_view_hook_each_and_affect_nobody_else() {
    for predicted in [false, true] {
        let mut stage = Stage::new(|actor, sim| replace_friend(actor.friend.unwrap(), sim));
        stage.world(|world| _ = world.spawn(prop(5)));
        stage.run(1);
        let victim = stage.befriend(PredictionPolicy::FullPrediction);
        stage.world(|world| {
            world.spawn(prop(6));
            world.broadcast(Run(|prop, sim| {
                prop.value = 100 * prop.name;
                (1..=4).for_each(|it| _ = sim.add_module(tag(10 * prop.name + it)));
            }));
        });
        stage.run(30);
        stage.view_hook_calls(0);
        assert!(stage.client(0).lead() >= 6);

        if predicted {
            stage.cue(0);
        } else {
            stage.world(|world| replace_friend(victim, world));
        }
        for _ in 0..30 {
            stage.run(1);
            let client = stage.client(0);
            let mut bystanders = client.view::<Prop>().filter(|it| it.name != 9);
            assert!(bystanders.all(|it| it.value == 100 * it.name));
            let kept = tags(client).into_iter().filter(|name| *name > 10);
            assert_eq!(Vec::from_iter(kept), [51, 52, 53, 54, 61, 62, 63, 64]);
        }
        let gone =
            ["prop 0", "tag 1", "tag 2", "tag 3", "tag 4"].map(|it| format!("-{it} Disposed"));
        assert_eq!(
            stage.view_hook_calls(0),
            [&gone[..], &["+prop 9 Spawned".into()]].concat()
        );
        stage.finish();
    }
}

#[test]
fn a_denied_kill_brings_the_victim_back_with_its_id_state_modules_and_children() {
    let mut stage = Stage::new(|actor, sim| sim.despawn(actor.friend.unwrap()));
    let victim = stage.befriend(PredictionPolicy::FullPrediction);
    stage.world(|world| {
        world.signal(victim, Poke(42));
        world.signal(victim, Run(|_, sim| _ = sim.add_module(tag(3))));
        world.spawn(prop(1)).parent(victim);
    });
    stage.run(30);
    stage.view_hook_calls(0);
    stage.deny(0, true);
    stage.cue(0);
    assert_eq!(props(stage.client(0)), [0; 0]);
    assert_eq!(
        stage.view_hook_calls(0),
        ["-prop 0 Disposed", "-tag 3 Disposed", "-prop 1 Disposed"]
    );
    stage.finish();
    assert_eq!(
        stage.view_hook_calls(0),
        [
            "+prop 0 RolledBack",
            "+tag 3 RolledBack",
            "+prop 1 RolledBack"
        ]
    );
    let client = stage.client(0);
    let held = client
        .current::<Actor>(stage.actor(0))
        .unwrap()
        .friend
        .unwrap();
    assert_eq!(
        (held, client.current::<Prop>(held).unwrap().value),
        (victim, 42)
    );
}

#[test]
fn shots_of_two_clients_in_the_tick_of_a_bots_spawn_keep_their_ids_and_denied_ones_vanish_once() {
    const BOT: i32 = -1;
    let always = |game: Game| game.replay(Replay::Always);
    let mut stage = Stage::with(always, |_, sim| {
        let shot = Prop {
            value: sim.tick() as i32,
            ..prop(1)
        };
        sim.spawn(shot).owner(sim.owner());
    });
    stage.join();
    let missed = stage.server().stats().inputs_missed;
    let mut fired = [BTreeMap::new(), BTreeMap::new()];
    for round in 1..=10 {
        let accepted = round % 5 != 0;
        for player in 0..2 {
            stage.deny(player, !accepted);
        }
        let tick = stage
            .client(0)
            .local_tick()
            .max(stage.client(1).local_tick())
            + 1;
        for _ in 0..40 {
            if stage.server().local_tick() + 1 == tick {
                stage.world(|world| {
                    _ = world.spawn(Prop {
                        value: tick as i32,
                        ..prop(BOT)
                    })
                });
            }
            for player in 0..2 {
                let go = stage.client(player).local_tick() + 1 == tick;
                stage.client_mut(player).set_input(Cue { go });
            }
            stage.run(1);
            for (player, fired) in fired.iter_mut().enumerate() {
                let client = stage.client(player);
                for shot in client.view::<Prop>().filter(|it| it.is_owner()) {
                    fired.entry(shot.id()).or_insert(accepted);
                    let now = client.current::<Prop>(shot.id()).unwrap();
                    assert_eq!(
                        u64::from(now.age),
                        client.local_tick() - now.value as u64,
                        "a jump"
                    );
                }
            }
        }
        let born_then = stage
            .server()
            .view::<Prop>()
            .filter(|it| it.value == tick as i32);
        assert_eq!(born_then.count(), if accepted { 3 } else { 1 });
        (0..2).for_each(|player| stage.deny(player, false));
        stage.run(20);
    }
    stage.finish();
    assert_eq!(stage.server().stats().inputs_missed, missed);
    for (fired, seen) in fired.iter().zip(&stage.seen) {
        assert_eq!(fired.len(), 10);
        for (&id, &accepted) in fired {
            assert_eq!(stage.server().current::<Prop>(id).is_ok(), accepted);
            assert_eq!(seen.appeared.iter().filter(|it| it.id() == id).count(), 1);
        }
        let gone: Vec<_> = seen
            .disappeared
            .iter()
            .map(|it| (fired[&it.id()], it.reason()))
            .collect();
        assert_eq!(gone, [(false, Reason::RolledBack); 2]);
    }
}

#[test]
fn an_event_replayed_twenty_times_shows_once_and_is_then_verified_or_cancelled_once() {
    for denied in [false, true] {
        let mut stage = Stage::with(
            |game| game.replay(Replay::Always),
            |_, sim| {
                log(sim, "emitted");
                sim.emit(Bang(1));
            },
        );
        stage.set_link(0, Link::default().rtt(Duration::from_millis(400)));
        stage.run(600);
        stage.cue(0);
        let tick = stage.client(0).local_tick();
        while stage.server().local_tick() + 1 < tick {
            stage.run(1);
        }
        stage.deny(0, denied);
        stage.finish();
        assert!(take_log(stage.client(0)).len() > 20);
        let (once, never) = (&[1][..], &[][..]);
        let expected = if denied {
            [once, never, once]
        } else {
            [once, once, never]
        };
        assert_eq!(stage.seen[0].events(), expected);
    }
}
