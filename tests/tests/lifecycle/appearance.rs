//! `on_appeared`, `on_disposed`, `appeared()` and `disappeared()`, and their reasons.

use prediction::ViewChange;
use prediction::prelude::*;

use crate::game::*;

fn reasons(changes: &[ViewChange], id: IdentityId) -> Vec<Reason> {
    let own = changes.iter().filter(|it| it.id() == id);
    own.inspect(|it| assert!(it.is::<Prop>() && !it.is::<Actor>()))
        .map(ViewChange::reason)
        .collect()
}

fn tagged(stage: &mut Stage, policy: PredictionPolicy) -> IdentityId {
    let id = stage.world(|world| {
        let id = world.spawn(prop(1)).policy(policy).id();
        world.signal(id, Run(|_, sim| _ = sim.add_module(tag(2))));
        id
    });
    stage.run(30);
    id
}

#[test]
fn every_appearance_and_disappearance_has_its_reason() {
    for policy in [
        PredictionPolicy::FullPrediction,
        PredictionPolicy::ServerRelay,
    ] {
        let mut stage = Stage::new(|_, _| {});
        let (id, player) = (tagged(&mut stage, policy), stage.player(0));
        assert_eq!(
            stage.view_hook_calls(0),
            ["+prop 1 Spawned", "+tag 2 Spawned"]
        );
        let late = stage.join();
        assert_eq!(
            stage.view_hook_calls(late),
            ["+prop 1 Shown", "+tag 2 Shown"]
        );

        stage.world(|world| world.hide_from(id, player));
        stage.run(30);
        assert_eq!(
            stage.view_hook_calls(0),
            ["-prop 1 Hidden", "-tag 2 Hidden"]
        );
        stage.world(|world| world.show_to(id, player));
        stage.run(30);
        assert_eq!(stage.view_hook_calls(0), ["+prop 1 Shown", "+tag 2 Shown"]);

        stage.client_mut(late).disconnect();
        assert_eq!(
            stage.view_hook_calls(late),
            ["-prop 1 Disconnected", "-tag 2 Disconnected"]
        );
        stage.world(|world| world.despawn(id));
        stage.run(30);
        assert_eq!(
            stage.view_hook_calls(0),
            ["-prop 1 Disposed", "-tag 2 Disposed"]
        );

        assert_eq!(
            reasons(&stage.seen[0].appeared, id),
            [Reason::Spawned, Reason::Shown]
        );
        assert_eq!(
            reasons(&stage.seen[0].disappeared, id),
            [Reason::Hidden, Reason::Disposed]
        );
        let on_server = [
            "+prop 1 Spawned",
            "+tag 2 Spawned",
            "-prop 1 Disposed",
            "-tag 2 Disposed",
        ];
        assert_eq!(take_view_hook_calls(stage.net.server_mut()), on_server);
    }
}

#[test]
fn a_denied_spawn_is_rolled_back() {
    let mut stage = Stage::new(|_, sim| _ = sim.spawn(prop(1)));
    stage.deny(0, true);
    stage.play();
    assert_eq!(
        stage.view_hook_calls(0),
        ["+prop 1 Spawned", "-prop 1 RolledBack"]
    );
}

#[test]
fn on_disposed_gets_the_last_state() {
    let mut stage = Stage::new(|actor, sim| {
        sim.get_mut::<Prop>(actor.friend.unwrap()).unwrap().name = 9;
        sim.despawn(actor.friend.unwrap());
    });
    stage.befriend(PredictionPolicy::FullPrediction);
    stage.play();
    assert_eq!(
        stage.view_hook_calls(0),
        ["+prop 0 Spawned", "-prop 9 Disposed"]
    );
}

#[predicted]
struct Drifter {
    #[module]
    transform: PredictedTransform,
}

#[identity]
impl PredictedIdentity for Drifter {
    const POLICY: PredictionPolicy = PredictionPolicy::SoftCorrection;

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        if sim.module::<Tag>().is_none() {
            sim.add_module(tag(poke.0 + 1));
        }
    }
}

#[test]
fn modules_that_the_server_gives_a_softly_corrected_identity_are_announced() {
    let mut stage = Stage::with(Game::identity::<Drifter>, |_, _| {});
    let transform = PredictedTransform::at(prediction::math::Vec3::ZERO);
    let id = stage.world(|world| world.spawn(Drifter { transform }).id());
    stage.run(30);
    for (poke, expected) in [(0, "+tag 1 Spawned"), (1, "-tag 1 Disposed")] {
        stage.world(|world| world.signal(id, Poke(poke)));
        stage.run(60);
        assert_eq!(stage.view_hook_calls(0), [expected]);
    }
}
