//! Every hook of identities and modules, and the order in which they run.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use super::support::{Outcome, join, run_until, serve, spawn};

/// Which hook ran, and whose.
#[derive(Predicted)]
struct Ran(String, String);

struct Ping;
impl Signal for Ping {}

/// What the view hooks saw.
#[derive(Default)]
struct Screen {
    calls: Vec<ViewCall>,
}

struct ViewCall {
    hook: &'static str,
    name: String,
    reason: Reason,
    module: Option<ModuleId>,
    had_verified: bool,
    interpolated: bool,
}

struct Theme(u8);

/// Defines a state that reports each of its hooks.
macro_rules! reporter {
    (#[$attribute:meta] $trait:ident for $type:ident { $($fields:tt)* } $blank:expr, $start:expr) => {
        #[predicted]
        struct $type {
            name: String,
            interpolated: bool,
            $($fields)*
        }

        impl $type {
            fn report(&self, hook: &str, world: &SimWorld) {
                world.emit(Ran(hook.to_owned(), self.name.clone()));
            }

            fn show(&self, hook: &'static str, had_verified: bool, view: &mut View) {
                assert_eq!(view.resource::<Theme>().0, 7);
                let (name, interpolated) = (self.name.clone(), self.interpolated);
                let (reason, module) = (view.reason(), view.module_id());
                let call = ViewCall { hook, name, reason, module, had_verified, interpolated };
                view.resource_mut::<Screen>().calls.push(call);
            }
        }

        #[$attribute]
        impl $trait for $type {
            fn initialize(&mut self, sim: &mut Sim) {
                self.report("initialize", sim);
                $start(sim);
            }

            fn server_simulate(&mut self, sim: &mut ServerSim) {
                self.report("server_simulate", sim);
            }

            fn simulate(&mut self, sim: &mut Sim<'_>) {
                self.report("simulate", sim);
            }

            fn late_simulate(&mut self, sim: &mut Sim) {
                self.report("late_simulate", sim);
            }

            fn post_simulate(&mut self, sim: &mut Sim) {
                self.report("post_simulate", sim);
            }

            #[on]
            fn ping(&mut self, _: &Ping, sim: &mut Sim) {
                self.report("ping", sim);
            }

            #[on]
            fn despawned(&mut self, _: &Despawned, sim: &mut Sim) {
                self.report("despawned", sim);
            }

            fn on_appeared(&self, view: &mut View) {
                self.show("on_appeared", false, view);
            }

            fn update_view(&self, verified: Option<&Self>, view: &mut View<'_>) {
                assert!((0.0..1.0).contains(&view.delta()));
                self.show("update_view", verified.is_some(), view);
            }

            fn on_disposed(&self, view: &mut View) {
                self.show("on_disposed", false, view);
            }

            fn interpolate(&self, next: &Self, t: f32) -> Self {
                assert!((0.0..=1.0).contains(&t));
                Self { interpolated: true, ..$blank(&next.name) }
            }
        }
    };
}

reporter!(#[module] PredictedModule for Field {} field, drop);
reporter!(#[module(dynamic)] PredictedModule for Added {} added, drop);
reporter!(#[identity] PredictedIdentity for Holder { #[module] fields: [Field; 2] } holder, add_module);

fn field(name: &str) -> Field {
    Field { name: name.to_owned(), interpolated: false }
}

fn added(name: &str) -> Added {
    Added { name: name.to_owned(), interpolated: false }
}

fn holder(name: &str) -> Holder {
    Holder { name: name.to_owned(), interpolated: false, fields: [field("first"), field("second")] }
}

fn add_module(sim: &mut Sim) {
    sim.add_module(added("added"));
}

const RUN_ORDER: [&str; 4] = ["first", "second", "holder", "added"];

fn game() -> Game {
    Game::new("hooks")
        .identity::<Holder>()
        .dynamic_module::<Added>()
        .event::<Ran>()
        .view_resource(Screen::default())
        .view_resource(Theme(7))
}

fn hooks_of_next_tick(net: &mut TestNet) -> Outcome<Vec<String>> {
    net.run_ticks(1)?;
    Ok(net.server().verified_events::<Ran>().map(|ran| format!("{} {}", ran.0, ran.1)).collect())
}

fn in_run_order(hooks: &[&str]) -> Vec<String> {
    hooks.iter().flat_map(|hook| RUN_ORDER.map(|name| format!("{hook} {name}"))).collect()
}

#[test]
fn simulation_hooks_run_in_the_documented_order() -> Outcome {
    let mut net = serve(game)?;
    let id = spawn(&mut net, holder("holder"))?;
    assert_eq!(hooks_of_next_tick(&mut net)?[..4], in_run_order(&["initialize"]));
    net.run_ticks(2)?;

    net.server_mut().with_world(|world| world.signal(id, Ping))?;
    let tick = ["ping", "server_simulate", "simulate", "late_simulate", "post_simulate"];
    assert_eq!(hooks_of_next_tick(&mut net)?, in_run_order(&tick));

    net.server_mut().with_world(|world| world.despawn(id))?;
    assert_eq!(hooks_of_next_tick(&mut net)?, in_run_order(&["despawned"]));
    Ok(())
}

#[test]
fn view_hooks_run_on_hosts_and_clients() -> Outcome {
    let mut net = TestNet::hosted(game, Link::default())?;
    let (client, _) = join(&mut net)?;
    let id = spawn(&mut net, holder("holder"))?;
    run_until(&mut net, |net| net.client(client).appeared().any(|it| it.id() == id && it.is::<Holder>()))?;
    net.run_ticks(60)?;
    net.run_frame(super::support::ms(7))?;
    assert!(net.client(client).view_of::<Holder>(id)?.interpolated);
    assert!(net.client(client).view_modules::<Added>().next().unwrap().interpolated);
    assert!(!net.client(client).current::<Holder>(id)?.interpolated);
    net.server_mut().with_world(|world| world.despawn(id))?;
    run_until(&mut net, |net| net.client(client).disappeared().any(|it| it.id() == id))?;

    for peer in [net.server(), net.client(client)] {
        for name in RUN_ORDER {
            let calls: Vec<_> = peer.view_resource::<Screen>().calls.iter().filter(|it| it.name == name).collect();
            let [first, frames @ .., last] = &calls[..] else { panic!("{name} was never in view") };
            assert_eq!((first.hook, first.reason), ("on_appeared", Reason::Spawned));
            assert_eq!((last.hook, last.reason), ("on_disposed", Reason::Disposed));
            assert!(frames.iter().all(|it| (it.hook, it.reason) == ("update_view", Reason::Frame)));
            assert!(frames.iter().any(|it| it.had_verified));
            assert!(calls.iter().all(|it| it.module.is_some() == (name == "added")));
        }
    }
    net.server_mut().view_resource_mut::<Screen>().calls.clear();
    assert!(net.server().view_resource::<Screen>().calls.is_empty());
    Ok(())
}

#[predicted]
struct Sail {
    #[predicted(snap)]
    blended_by_hook: bool,
    angle: f32,
}

#[module]
impl PredictedModule for Sail {
    fn simulate(&mut self, _: &mut Sim) {
        self.angle += 1.0;
    }

    fn interpolate(&self, next: &Self, _: f32) -> Self {
        Self { blended_by_hook: true, angle: next.angle }
    }
}

#[predicted]
struct Boat(#[module] Sail);

#[identity]
impl PredictedIdentity for Boat {
    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        let seen = (view.id(), view.owner(), view.is_owner());
        *view.resource_mut::<Option<(IdentityId, Option<PlayerId>, bool)>>() = Some(seen);
    }
}

#[test]
fn a_field_blends_through_its_hook_and_a_view_knows_its_identity() -> Outcome {
    let game = || Game::new("boats").identity::<Boat>().view_resource(None::<(IdentityId, Option<PlayerId>, bool)>);
    let mut net = TestNet::hosted(game, Link::default())?;
    let host = net.server().local_player();
    let boat = Boat(Sail { blended_by_hook: false, angle: 0.0 });
    let id = net.server_mut().with_world(|world| world.spawn(boat).owner(host).id())?;
    net.run_ticks(5)?;
    net.run_frame(super::support::ms(7))?;
    let drawn: Viewed<Boat> = net.server().view_of(id)?;
    assert!(drawn.0.blended_by_hook && drawn.is_owner() && drawn.owner() == host);
    let seen: &Option<(IdentityId, Option<PlayerId>, bool)> = net.server().view_resource();
    assert_eq!(*seen, Some((id, host, true)));
    Ok(())
}

struct Add<const N: u32>;
impl<const N: u32> Signal for Add<N> {}

/// Both an identity and a module. A handler may have any name, even one that suits a later hook.
#[predicted]
struct Tally(u32);

#[identity]
impl PredictedIdentity for Tally {
    #[allow_nondeterminism]
    fn initialize(&mut self, _: &mut Sim) {
        let _ = std::time::Instant::now();
        self.0 += 1;
    }

    #[on]
    fn derive(&mut self, _: &Add<10>, _: &mut Sim) {
        self.0 += 10;
    }

    #[on]
    #[allow_nondeterminism]
    fn on_pause(&mut self, _: &Add<100>, _: &mut Sim) {
        let _ = std::time::Instant::now();
        self.0 += 100;
    }

    #[cfg(any())]
    #[on]
    fn absent(&mut self, _: &Add<100>, _: &mut Sim) {}
}

#[prediction::module]
impl prediction::PredictedModule for Tally {
    #[on]
    #[allow_nondeterminism]
    fn on_restore(&mut self, _: &Add<10>, sim: &mut Sim) {
        let _ = std::time::Instant::now();
        // A handler is an inherent method too.
        self.on_pause(&Add, sim);
    }
}

#[predicted]
struct Scoreboard(#[module] Tally);

#[identity]
impl PredictedIdentity for Scoreboard {}

#[test]
fn a_type_can_be_an_identity_and_a_module_with_handlers_of_any_name() -> Outcome {
    let mut net = serve(|| Game::new("tally").identity::<Tally>().identity::<Scoreboard>())?;
    let (tally, board) = (spawn(&mut net, Tally(0))?, spawn(&mut net, Scoreboard(Tally(0)))?);
    net.server_mut().with_world(|world| {
        world.broadcast(Add::<10>);
        world.broadcast(Add::<100>);
    })?;
    net.run_ticks(1)?;
    assert_eq!(net.server().current::<Tally>(tally)?.0, 111);
    assert_eq!(net.server().module_of::<Tally>(board)?.0, 100);
    Ok(())
}
