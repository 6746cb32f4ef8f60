//! Dynamic modules, finding modules, and timers.

use prediction::prelude::*;
use prediction::{DynamicModule, ModuleInfo};

use super::support::{Outcome, assert_near, converge, edit, join, run_until, serve, spawn};

#[predicted]
struct Charm<const KIND: u8>(u32);

#[module(dynamic)]
impl<const KIND: u8> PredictedModule for Charm<KIND> {}

#[predicted]
struct Health(i32);

#[module]
impl PredictedModule for Health {}

#[predicted]
struct Poison {
    #[module]
    timer: TimerModule,
}

#[module(dynamic)]
impl PredictedModule for Poison {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.timer.just_ended() {
            sim.module_mut::<Health>().unwrap().0 -= 30;
            sim.dispose_this_module();
        }
    }
}

#[predicted]
struct Wizard {
    #[module]
    health: Health,
    kept: Option<ModuleId>,
}

fn add<M: DynamicModule>(sim: &mut Sim, module: M) -> ModuleId {
    sim.add_module(module)
}

#[identity]
impl PredictedIdentity for Wizard {
    fn initialize(&mut self, sim: &mut Sim) {
        let ids = [1, 2, 3].map(|power| add(sim, Charm::<0>(power)));
        sim.add_module(Charm::<1>(0));
        sim.modules_mut::<Charm<0>>().for_each(|charm| charm.0 *= 10);
        assert_eq!(sim.modules::<Charm<0>>().map(|charm| charm.0).collect::<Vec<_>>(), [10, 20, 30]);

        let list: Vec<ModuleInfo> = sim.module_list();
        assert_eq!((list.len(), list[0].name, list[0].id, list[1].id), (5, "Health", None, Some(ids[0])));

        assert!(sim.dispose(ids[0]) && !sim.dispose(ids[0]));
        assert!(sim.dispose_module::<Charm<1>>() && !sim.dispose_module::<Charm<1>>());
        assert_eq!(sim.module::<Charm<0>>().unwrap().0, 20);
        self.kept = Some(ids[1]);
        sim.add_module(Poison { timer: TimerModule::started(1.0) });
    }
}

#[test]
fn modules_come_and_go_on_every_peer() -> Outcome {
    let mut net = serve(|| {
        Game::new("modules")
            .identity::<Wizard>()
            .dynamic_module::<Charm<0>>()
            .dynamic_module::<Charm<1>>()
            .dynamic_module::<Poison>()
    })?;
    let (early, _) = join(&mut net)?;
    let id = spawn(&mut net, Wizard { health: Health(100), kept: None })?;
    run_until(&mut net, |net| net.client(early).module_of::<Poison>(id).is_ok())?;
    let (late, _) = join(&mut net)?;
    converge(&mut net)?;
    for client in [early, late].map(|client| net.client(client)) {
        assert_eq!(client.module_of::<Health>(id)?.0, 70);
        assert!(client.module_of::<Poison>(id).is_err());
        assert_eq!(client.view_modules::<Charm<0>>().map(|charm| charm.0).collect::<Vec<_>>(), [20, 30]);
        assert_eq!(client.current::<Wizard>(id)?.kept, net.server().current::<Wizard>(id)?.kept);
    }
    Ok(())
}

#[predicted]
#[derive(Default)]
struct Oven {
    #[module]
    timer: TimerModule,
    rings: u32,
}

#[identity]
impl PredictedIdentity for Oven {
    fn simulate(&mut self, _: &mut Sim) {
        self.rings += u32::from(self.timer.just_ended());
    }
}

#[test]
fn a_timer_ends_once() -> Outcome {
    let mut net = serve(|| Game::new("timers").identity::<Oven>())?;
    let id = spawn(&mut net, Oven::default())?;
    let mut after = |change: fn(&mut TimerModule)| -> Outcome<(u32, bool)> {
        edit(&mut net, id, |oven: &mut Oven| change(&mut oven.timer))?;
        net.run_ticks(30)?;
        let oven = net.server().current::<Oven>(id)?;
        Ok((oven.rings, oven.timer.is_running()))
    };
    assert_eq!(after(|timer| timer.start(0.75))?, (0, true));
    assert_eq!(after(|timer| assert_near(timer.remaining(), 0.25, 0.05))?, (1, false));
    assert_eq!(after(|timer| timer.start(9.0))?, (1, true));
    assert_eq!(after(TimerModule::stop)?, (2, false));
    assert_eq!(after(|timer| timer.start(9.0))?, (2, true));
    assert_eq!(after(TimerModule::stop_silently)?, (2, false));
    assert_eq!(after(|timer| *timer = TimerModule::started(0.1).manual())?, (2, true));

    let mut timer = TimerModule::new().manual();
    timer.start(1.0);
    timer.advance(1.5);
    assert!(timer.just_ended() && !timer.is_running());
    Ok(())
}
