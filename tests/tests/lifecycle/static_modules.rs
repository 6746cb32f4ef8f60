//! Modules that are fields of their identity.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use prediction::prelude::*;
use prediction_tests::support::logs::take_errors;

use crate::game::*;

/// Runs in the hook of the `Meter`.
struct InMeter(fn(&mut Sim));
impl Signal for InMeter {}

/// Runs in the hook of the `Machine`.
struct InMachine(fn(&mut Sim));
impl Signal for InMachine {}

#[predicted]
struct Meter {
    level: f32,
}

/// What `update_view` last got: the level to show, and the verified one.
#[derive(Default)]
struct Gauge(f32, Option<f32>);

#[module]
impl PredictedModule for Meter {
    fn simulate(&mut self, sim: &mut Sim) {
        self.level = sim.tick() as f32;
    }

    #[on]
    fn run(&mut self, run: &InMeter, sim: &mut Sim) {
        run.0(sim);
    }

    fn update_view(&self, verified: Option<&Self>, view: &mut View) {
        *view.resource_mut() = Gauge(self.level, verified.map(|it| it.level));
    }
}

#[predicted]
struct Cargo {
    crates: Vec<u64>,
}

#[module(dynamic)]
impl PredictedModule for Cargo {
    #[on]
    fn poked(&mut self, _: &Poke, sim: &mut Sim) {
        log(
            sim,
            format!("meter in reach: {}", sim.module::<Meter>().is_some()),
        );
    }
}

#[predicted]
struct Machine {
    #[module]
    label: Tag,
    #[module]
    meter: Meter,
    #[module]
    cargo: Cargo,
}

#[identity]
impl PredictedIdentity for Machine {
    #[on]
    fn run(&mut self, run: &InMachine, sim: &mut Sim) {
        run.0(sim);
    }
}

fn stage() -> (Stage, IdentityId) {
    let amend = |game: Game| {
        game.identity::<Machine>()
            .dynamic_module::<Cargo>()
            .view_resource(Gauge::default())
    };
    let mut stage = Stage::with(amend, |_, _| {});
    let (meter, cargo) = (Meter { level: 0.0 }, Cargo { crates: Vec::new() });
    let id = stage.world(|world| {
        world
            .spawn(Machine {
                label: tag(1),
                meter,
                cargo,
            })
            .id()
    });
    assert_eq!(take_log(stage.server()), ["tag 1 initialized"]);
    stage.run(30);
    (stage, id)
}

#[test]
fn a_module_reaches_its_siblings_and_the_dynamic_modules() {
    let (mut stage, id) = stage();
    let add = InMeter(|sim| {
        sim.add_module(Cargo { crates: Vec::new() });
        sim.add_module(tag(2));
        sim.module_mut::<Tag>().unwrap().name = 5;
        assert!(sim.module::<Meter>().is_none());
        assert_eq!(
            sim.modules::<Tag>().map(|it| it.name).collect::<Vec<_>>(),
            [5, 2]
        );
        let list: Vec<_> = sim
            .module_list()
            .iter()
            .map(|it| (it.name, it.id.is_some()))
            .collect();
        let statics = [("Tag", false), ("Meter", false), ("Cargo", false)];
        assert_eq!(
            list,
            [&statics[..], &[("Cargo", true), ("Tag", true)]].concat()
        );
    });
    stage.world(|world| {
        world.signal(id, add);
        world.signal(id, Poke(0));
    });
    let expected = [
        "tag 2 initialized",
        "meter in reach: true",
        "meter in reach: true",
    ];
    assert_eq!(take_log(stage.server()), expected);
    stage.finish();
    assert_eq!(tags(stage.client(0)), [5, 2]);
}

#[test]
fn an_identity_that_asks_for_its_own_field_panics_at_that_line() {
    let (mut stage, id) = stage();
    let (place, thread) = (Arc::new(Mutex::new(None)), std::thread::current().id());
    let (noted, usual) = (place.clone(), panic::take_hook());
    panic::set_hook(Box::new(move |info| {
        if std::thread::current().id() == thread {
            *noted.lock().unwrap() = info.location().map(|it| (it.file().to_owned(), it.line()));
        }
        usual(info);
    }));
    let (ask, line) = (InMachine(|sim| _ = sim.module::<Meter>()), line!());
    let caught = panic::catch_unwind(AssertUnwindSafe(|| {
        stage.world(|world| world.signal(id, ask))
    }));
    let message = caught.unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("use `self.meter`"), "{message}");
    let place = place.lock().unwrap().take();
    assert_eq!(place, Some((file!().to_owned(), line)));
}

#[test]
fn disposing_a_field_does_nothing_and_logs_an_error() {
    let (mut stage, id) = stage();
    stage.world(|world| {
        world.signal(id, Poke(1));
        world.signal(id, InMachine(|sim| assert!(!sim.dispose_module::<Tag>())));
        world.signal(id, InMeter(|sim| sim.dispose_this_module()));
        world.signal(id, InMachine(|sim| sim.dispose_this_module()));
    });
    let refusal =
        |name| format!("`{name}` was not added with `add_module`, so it can't be disposed");
    assert_eq!(
        take_errors(),
        ["Tag", "Tag", "Meter", "Machine"].map(refusal)
    );
    stage.finish();
    assert_eq!(stage.view_hook_calls(0), ["+tag 1 Spawned"]);
}

#[test]
fn update_view_gets_the_interpolated_and_the_verified_state() {
    let (mut stage, _) = stage();
    for _ in 0..20 {
        stage
            .net
            .run_frame(std::time::Duration::from_millis(7))
            .unwrap();
        let client = stage.client(0);
        let &Gauge(shown, verified) = client.view_resource();
        assert!((f64::from(shown) - client.view_tick()).abs() < 1e-3);
        assert_eq!(verified, Some(client.verified_server_tick() as f32));
    }
}

#[test]
fn modules_that_do_not_change_are_not_sent() {
    let bytes_in_a_second = |stage: &mut Stage| {
        stage.run(60);
        let before = stage.server().stats().bytes_sent;
        stage.run(60);
        stage.server().stats().bytes_sent - before
    };
    let (mut stage, id) = stage();
    let light = bytes_in_a_second(&mut stage);
    let load = InMeter(|sim| {
        let crates: Vec<_> = (0..40).map(|_| sim.random().u64()).collect();
        sim.module_mut::<Cargo>()
            .unwrap()
            .crates
            .clone_from(&crates);
        sim.add_module(Cargo { crates });
    });
    stage.world(|world| world.signal(id, load));
    let loaded = bytes_in_a_second(&mut stage);
    assert!(loaded <= light + 60, "{light} bytes, then {loaded}");
}
