//! What a panic of the game's own code leaves behind, if the game catches it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::game::*;

#[track_caller]
fn assert_panics<R>(action: impl FnOnce() -> R) {
    assert!(catch_unwind(AssertUnwindSafe(action)).is_err());
}

#[test]
fn a_panic_in_on_join_undoes_that_join_and_the_server_plays_on() {
    let failing = || {
        game().on_join(|world, join| {
            world.spawn(Rock(1));
            assert!(join.payload().is_empty(), "the game's bug");
        })
    };
    let (mut net, first) = joined(failing, Link::default());
    let request = JoinRequest::default().payload("bad");
    let second = net.start_connecting(game(), request).unwrap();
    assert_panics(|| net.run_ticks(60));
    net.run_ticks(60).unwrap();

    let connection = net.client(second).connection();
    assert!(
        matches!(
            connection,
            Connection::Disconnected(DisconnectReason::Rejected(_))
        ),
        "{connection:?}"
    );
    assert_eq!(
        net.server().players(),
        [net.client(first).local_player().unwrap()]
    );
    assert_eq!(
        (
            net.server().ids::<Pawn>().len(),
            net.server().ids::<Rock>().len()
        ),
        (1, 1)
    );
    net.disconnect(second);
    net.connect().unwrap();
    converges(&mut net);
}

#[test]
fn a_panic_in_on_leave_or_with_world_leaves_no_ghost() {
    let failing = || game().on_leave(|_, leave| assert_ne!(leave.player().number(), 1));
    let mut net = TestNet::new(failing, Link::default()).unwrap();
    let [first, second, _] = [(); 3].map(|()| net.connect().unwrap());
    net.disconnect(first);
    net.disconnect(second);
    assert_panics(|| net.run_ticks(30));
    assert_panics(|| {
        net.server_mut().with_world(|world| {
            world.spawn(Rock(1));
            panic!("the game's bug");
        })
    });
    converges(&mut net);
    let server = net.server();
    assert_eq!(
        (
            server.players().len(),
            server.ids::<Pawn>().len(),
            server.ids::<Rock>().len()
        ),
        (1, 1, 0)
    );
}

/// Names the hook that panics on one peer, once `armed` is set.
#[derive(Clone, Default)]
struct Fuse {
    hook: &'static str,
    armed: Arc<AtomicBool>,
}

fn detonate(hook: &str, sim: &Sim) {
    let fuse = sim.resource::<Fuse>();
    assert!(
        fuse.hook != hook || !fuse.armed.load(Ordering::Relaxed),
        "the game's bug"
    );
}

struct Poke;
impl Signal for Poke {}

#[predicted]
struct Spark;

#[module(dynamic)]
impl PredictedModule for Spark {
    fn initialize(&mut self, sim: &mut Sim) {
        detonate("initialize", sim);
    }

    fn simulate(&mut self, sim: &mut Sim) {
        detonate("module", sim);
        sim.dispose_this_module();
    }
}

#[predicted]
struct Bomb;

#[identity]
impl PredictedIdentity for Bomb {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.signal(sim.id(), Poke);
        sim.add_module(Spark);
        detonate("simulate", sim);
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        detonate("post_simulate", sim);
    }

    #[on]
    fn poke(&mut self, _: &Poke, sim: &mut Sim) {
        detonate("signal", sim);
    }
}

fn with_bombs(fuse: Fuse) -> Game {
    let game = game()
        .identity::<Bomb>()
        .dynamic_module::<Spark>()
        .resource(fuse);
    game.on_join(|world, join| {
        world.spawn(Bomb).owner(join.player());
    })
}

const HOOKS: [&str; 5] = [
    "simulate",
    "post_simulate",
    "signal",
    "initialize",
    "module",
];

#[test]
fn after_a_panic_in_a_simulation_hook_a_host_fails_its_updates_and_can_shut_down() {
    for hook in HOOKS {
        let fuse = Fuse {
            hook,
            ..Fuse::default()
        };
        let armed = fuse.armed.clone();
        let mut net = TestNet::hosted(move || with_bombs(fuse.clone()), Link::default()).unwrap();
        let client = net
            .connect_with(with_bombs(Fuse::default()), JoinRequest::default())
            .unwrap();
        armed.store(true, Ordering::Relaxed);
        assert_panics(|| net.run_ticks(5));

        let host = net.server_mut();
        assert!(
            matches!(host.update(TICK), Err(Error::Panicked { .. })),
            "{hook}"
        );
        assert!(matches!(
            host.with_world(|_| ()),
            Err(Error::Panicked { .. })
        ));
        assert!(host.current::<Bomb>(own::<Bomb>(host)).is_ok());
        host.disconnect();
        for _ in 0..10 {
            assert_names(net.run_ticks(1).unwrap_err(), &["panicked", "disconnect"]);
        }
        let closed = Connection::Disconnected(DisconnectReason::ServerClosed);
        assert_eq!(net.client(client).connection(), closed);
    }
}

#[test]
fn after_a_panic_in_a_simulation_hook_a_client_fails_its_updates_and_can_leave() {
    for hook in HOOKS {
        let fuse = Fuse {
            hook,
            ..Fuse::default()
        };
        let mut net = TestNet::new(|| with_bombs(Fuse::default()), Link::default()).unwrap();
        let client = net
            .connect_with(with_bombs(fuse.clone()), JoinRequest::default())
            .unwrap();
        fuse.armed.store(true, Ordering::Relaxed);
        assert_panics(|| net.run_ticks(5));

        let outcome = net.client_mut(client).update(TICK);
        assert!(matches!(outcome, Err(Error::Panicked { .. })), "{hook}");
        net.disconnect(client);
        within(&mut net, 30, |net| net.server().players().is_empty());
    }
}
