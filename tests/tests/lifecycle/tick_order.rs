//! The order of a tick.

use prediction::JoinRequest;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use crate::game::{Cue, Poke, blank_game, log, take_log};

macro_rules! logging_hooks {
    (#[$attribute:meta] $role:ident for $name:ident) => {
        #[$attribute]
        impl $role for $name {
            fn server_simulate(&mut self, sim: &mut ServerSim) {
                log(sim, format!("server {}", self.name));
            }

            fn simulate(&mut self, sim: &mut Sim) {
                log(sim, format!("simulate {}", self.name));
                // A command interrupts the pass, which must go on where it was.
                sim.signal(sim.id(), Unheard);
            }

            fn late_simulate(&mut self, sim: &mut Sim) {
                log(sim, format!("late {}", self.name));
            }

            fn post_simulate(&mut self, sim: &mut Sim) {
                log(sim, format!("post {}", self.name));
            }

            #[on]
            fn poked(&mut self, _: &Poke, sim: &mut Sim) {
                log(sim, format!("poked {}", self.name));
            }

            #[on]
            fn attach(&mut self, attach: &Attach, sim: &mut Sim) {
                if self.name == 'W' {
                    sim.add_module(Part { name: attach.0 });
                }
            }
        }
    };
}

struct Unheard;
impl Signal for Unheard {}

struct Attach(char);
impl Signal for Attach {}

#[predicted]
struct Part {
    name: char,
}
logging_hooks!(#[module(dynamic)] PredictedModule for Part);

#[predicted]
struct Group {
    name: char,
    #[module]
    parts: [Part; 2],
}
logging_hooks!(#[module] PredictedModule for Group);

#[predicted]
struct Whole {
    #[module]
    first: Part,
    name: char,
    #[module]
    group: Group,
}
logging_hooks!(#[identity] PredictedIdentity for Whole);

#[predicted]
struct Plain {
    name: char,
}
logging_hooks!(#[identity] PredictedIdentity for Plain);

fn whole() -> Whole {
    let parts = ['b', 'c'].map(|name| Part { name });
    Whole {
        first: Part { name: 'a' },
        name: 'W',
        group: Group { name: 'G', parts },
    }
}

fn game() -> Game {
    blank_game()
        .identity::<Whole>()
        .identity::<Plain>()
        .dynamic_module::<Part>()
}

fn lines(hooks: &[&str], names: &str) -> Vec<String> {
    let each = |hook| names.chars().map(move |name| format!("{hook} {name}"));
    hooks.iter().flat_map(each).collect()
}

fn log_of_next_tick(net: &mut TestNet) -> Vec<String> {
    take_log(net.server());
    net.run_ticks(1).unwrap();
    take_log(net.server())
}

#[test]
fn each_pass_covers_types_then_ids_then_static_modules_the_identity_and_dynamic_modules() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let client = net.connect().unwrap();
    let populate = |world: &mut ServerWorld| {
        world.spawn(Plain { name: '1' });
        let whole = world.spawn(whole()).id();
        world.spawn(Plain { name: '2' });
        world.signal(whole, Attach('z'));
        world.signal(whole, Attach('y'));
    };
    net.server_mut().with_world(populate).unwrap();
    net.run_ticks(60).unwrap();

    let order = "abcGWzy12";
    take_log(net.client(client));
    assert_eq!(
        log_of_next_tick(&mut net),
        lines(&["server", "simulate", "late", "post"], order)
    );
    assert_eq!(
        take_log(net.client(client)),
        lines(&["simulate", "late", "post"], order)
    );

    net.server_mut()
        .with_world(|world| world.broadcast(Poke(0)))
        .unwrap();
    assert_eq!(take_log(net.server()), lines(&["poked"], order));
}

#[test]
fn a_new_identity_does_not_take_the_place_of_an_old_one() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let mut ids = Vec::new();
    for name in "1234".chars() {
        let spawn = |world: &mut ServerWorld| {
            if name == '4' {
                world.despawn(ids[0]);
            }
            world.spawn(Plain { name }).id()
        };
        let id = net.server_mut().with_world(spawn).unwrap();
        ids.push(id);
        net.run_ticks(1).unwrap();
    }
    assert!(ids.is_sorted());
    assert_eq!(
        log_of_next_tick(&mut net),
        lines(&["server", "simulate", "late", "post"], "234")
    );
}

#[predicted]
struct Pawn {}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Cue;

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        let before = sim.input::<Cue>().unwrap().go;
        log(sim, format!("{} server {before}", sim.tick()));
        sim.set_input(
            sim.id(),
            Cue {
                go: sim.tick() == 1,
            },
        );
    }

    fn simulate(&mut self, input: &Cue, sim: &mut Sim) {
        log(sim, format!("{} simulate {}", sim.tick(), input.go));
    }

    #[on]
    fn poked(&mut self, _: &Poke, sim: &mut Sim) {
        log(sim, format!("{} message", sim.tick()));
    }
}

fn pawn_game() -> Game {
    blank_game()
        .identity::<Pawn>()
        .message::<Poke>()
        .on_start(|world| {
            world.spawn(Pawn {});
        })
        .on_join(|world, join| {
            log(world, format!("{} join", world.tick()));
            world.set_owner(world.ids::<Pawn>()[0], join.player());
        })
        .on_leave(|world, _| {
            log(world, format!("{} leave", world.tick()));
            world.set_owner(world.ids::<Pawn>()[0], None);
        })
}

#[test]
fn inputs_are_taken_between_server_simulate_and_simulate() {
    let mut net = TestNet::new(pawn_game, Link::default()).unwrap();
    net.run_ticks(2).unwrap();
    let expected = [
        "1 server false",
        "1 simulate true",
        "2 server true",
        "2 simulate false",
    ];
    assert_eq!(take_log(net.server()), expected);
}

#[test]
fn joins_messages_leaves_and_with_world_come_first_in_their_tick() {
    let mut net = TestNet::new(pawn_game, Link::default()).unwrap();
    let client = net
        .connect_with(pawn_game(), JoinRequest::default())
        .unwrap();
    let pawn = net.server().ids::<Pawn>()[0];
    net.client_mut(client).send(pawn, Poke(0)).unwrap();
    net.run_ticks(30).unwrap();
    net.disconnect(client);
    net.run_ticks(30).unwrap();
    let note = |world: &mut ServerWorld| log(world, format!("{} with_world", world.tick()));
    net.server_mut().with_world(note).unwrap();
    net.run_ticks(1).unwrap();

    let log = take_log(net.server());
    for what in ["join", "message", "leave", "with_world"] {
        let at = log
            .iter()
            .position(|line| line.ends_with(what))
            .expect(what);
        let tick = log[at].split(' ').next().unwrap();
        assert_eq!(log[at + 1], format!("{tick} server false"), "after {what}");
    }
}

#[predicted]
struct Clock {
    seen: (u64, f32, f64),
}

#[identity]
impl PredictedIdentity for Clock {
    fn post_simulate(&mut self, sim: &mut Sim) {
        self.seen = (sim.tick(), sim.delta(), sim.time());
    }
}

#[test]
fn a_server_frame_holds_the_state_after_post_simulate() {
    let game = || {
        blank_game()
            .tick_rate(32)
            .identity::<Clock>()
            .on_start(|world| {
                world.spawn(Clock {
                    seen: (0, 0.0, 0.0),
                });
            })
    };
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(10).unwrap();
    let client = net.client(client);
    let clock = client.verified::<Clock>(client.ids::<Clock>()[0]).unwrap();
    let tick = client.verified_server_tick();
    assert_eq!(clock.seen, (tick, 1.0 / 32.0, tick as f64 / 32.0));
}
