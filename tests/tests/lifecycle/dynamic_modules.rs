//! Modules that are added and disposed during simulation.

use prediction::prelude::*;
use prediction::{Error, Replay};

use crate::game::*;

fn names(sim: &Sim) -> Vec<i32> {
    sim.modules::<Tag>().map(|tag| tag.name).collect()
}

#[test]
fn several_of_one_type_keep_their_order_on_every_peer() {
    let mut stage = Stage::new(|actor, sim| {
        if actor.cues == 1 {
            [3, 1, 4]
                .into_iter()
                .for_each(|name| _ = sim.add_module(tag(name)));
        } else {
            sim.add_module(tag(2));
            sim.signal(sim.id(), Poke(1));
        }
    });
    stage.join();
    stage.play();
    stage.cue(0);
    assert_eq!(tags(stage.client(0)), [3, 4, 2]);
    stage.finish();
    stage.join();
    assert_eq!(tags(stage.server()), [3, 4, 2]);
    (0..3).for_each(|player| assert_eq!(tags(stage.client(player)), [3, 4, 2]));
    stage.finish();
}

#[test]
fn look_ups_follow_additions_and_disposals_at_once() {
    let mut stage = Stage::new(|_, sim| {
        assert!(sim.module::<Tag>().is_none() && !sim.dispose_module::<Tag>());
        let ids = [1, 2, 3].map(|name| sim.add_module(tag(name)));
        assert_eq!(sim.module::<Tag>().unwrap().name, 1);
        assert!(sim.dispose(ids[1]) && !sim.dispose(ids[1]));
        assert_eq!(names(sim), [1, 3]);
        assert!(sim.dispose_module::<Tag>());
        sim.module_mut::<Tag>().unwrap().name += 10;
        sim.modules_mut::<Tag>().for_each(|tag| tag.name += 100);
        let listed: Vec<_> = sim
            .module_list()
            .iter()
            .map(|it| (it.name, it.id))
            .collect();
        assert_eq!(listed, [("Tag", Some(ids[2]))]);
    });
    assert_eq!(stage.play(), ["tag 113 initialized"]);
    assert_eq!(stage.view_hook_calls(0), ["+tag 113 Spawned"]);
}

#[test]
fn a_new_module_first_simulates_in_the_next_tick() {
    let mut stage = Stage::new(|actor, sim| {
        if actor.cues == 1 {
            sim.add_module(tag(1));
            actor.encores = 2;
        } else {
            log(sim, format!("age {}", sim.module::<Tag>().unwrap().age));
        }
    });
    assert_eq!(stage.play(), ["tag 1 initialized", "age 0", "age 1"]);
}

#[predicted]
struct Fuse {
    #[module]
    timer: TimerModule,
}

#[module(dynamic)]
impl PredictedModule for Fuse {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.timer.just_ended() {
            sim.dispose_this_module();
            sim.emit(Bang(1));
        }
    }

    fn late_simulate(&mut self, _sim: &mut Sim) {
        assert!(self.timer.is_running(), "a disposed module ran");
    }

    fn on_disposed(&self, view: &mut View) {
        record_view_hook(view, format!("-fuse at {}", self.timer.remaining()));
    }
}

#[test]
fn a_module_that_disposes_itself_is_torn_down_on_every_peer_with_its_last_state() {
    let mut stage = Stage::with(Game::dynamic_module::<Fuse>, |_, sim| {
        sim.add_module(Fuse {
            timer: TimerModule::started(0.5),
        });
    });
    stage.join();
    stage.play();
    assert_eq!(
        take_view_hook_calls(stage.net.server_mut()),
        ["-fuse at 0 Disposed"]
    );
    for player in 0..2 {
        assert_eq!(stage.view_hook_calls(player), ["-fuse at 0 Disposed"]);
        assert_eq!(stage.seen[player].events(), [&[1][..], &[1], &[]]);
    }
}

#[test]
fn a_replay_that_recreates_a_module_fires_no_view_hook() {
    let always = |game: Game| game.replay(Replay::Always);
    let mut stage = Stage::with(always, |_, sim| _ = sim.add_module(tag(1)));
    stage.play();
    assert!(take_log(stage.client(0)).len() > 3, "it was recreated");
    assert_eq!(stage.view_hook_calls(0), ["+tag 1 Spawned"]);
}

#[test]
fn a_denied_addition_and_a_denied_disposal_are_rolled_back() {
    let mut stage = Stage::new(|_, sim| {
        if !sim.dispose_module::<Tag>() {
            sim.add_module(tag(1));
        }
    });
    for (denied, expected) in [
        (true, &["+tag 1 Spawned", "-tag 1 RolledBack"][..]),
        (false, &["+tag 1 Spawned"]),
        (true, &["-tag 1 Disposed", "+tag 1 RolledBack"]),
    ] {
        stage.deny(0, denied);
        if !denied {
            stage.run(30);
        }
        stage.play();
        assert_eq!(stage.view_hook_calls(0), expected);
    }
    assert_eq!(tags(stage.client(0)), [1]);
}

#[test]
fn an_unregistered_module_or_one_too_many_is_an_error() {
    let mut stage = Stage::new(|_, _| {});
    let id = stage.befriend(PredictionPolicy::FullPrediction);
    let mut attempt = |run| {
        stage
            .net
            .server_mut()
            .with_world(|world| world.signal(id, Run(run)))
    };
    let stranger = attempt(|_, sim| {
        _ = sim.add_module(Fuse {
            timer: TimerModule::new(),
        })
    });
    assert!(matches!(
        stranger,
        Err(Error::Unregistered {
            method: "dynamic_module",
            ..
        })
    ));
    let crowd = attempt(|_, sim| (0..1025).for_each(|name| _ = sim.add_module(tag(name))));
    assert!(crowd.unwrap_err().to_string().contains("at most 1024"));
    stage.finish();
    assert_eq!(tags(stage.client(0)).len(), 1024);
}
