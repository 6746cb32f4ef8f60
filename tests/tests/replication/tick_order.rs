//! The order of a tick.

use std::sync::{Arc, Mutex};

use prediction_tests::support::modes;

use crate::game::*;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(", ")
    }
}

fn log(world: &prediction::SimWorld, line: impl ToString) {
    world
        .resource::<Log>()
        .0
        .lock()
        .unwrap()
        .push(line.to_string());
}

#[predicted]
struct Part(char);

#[module(dynamic)]
impl PredictedModule for Part {
    fn simulate(&mut self, sim: &mut Sim) {
        log(sim, self.0);
    }
}

#[derive(Predicted)]
enum Order {
    Grow,
    Breed,
    Die,
    Echo,
}
impl Signal for Order {}

#[predicted]
struct Machine {
    #[module]
    first: Part,
    #[module]
    second: Part,
}

#[identity]
impl PredictedIdentity for Machine {
    fn simulate(&mut self, sim: &mut Sim) {
        log(sim, "machine");
    }

    #[on]
    fn obey(&mut self, _order: &Order, sim: &mut Sim) {
        sim.add_module(Part('d'));
        sim.add_module(Part('c'));
    }
}

#[predicted]
struct Cell {
    name: u8,
    breeds: bool,
}

fn cell(name: u8) -> Cell {
    Cell {
        name,
        breeds: false,
    }
}

#[identity]
impl PredictedIdentity for Cell {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        log(sim, format!("server {}", self.name));
    }

    fn simulate(&mut self, sim: &mut Sim) {
        log(sim, format!("simulate {}", self.name));
        if std::mem::take(&mut self.breeds) {
            sim.spawn(cell(self.name + 1)).parent(sim.id());
        }
    }

    fn late_simulate(&mut self, sim: &mut Sim) {
        log(sim, format!("late {}", self.name));
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        log(sim, format!("post {}", self.name));
    }

    #[on]
    fn obey(&mut self, order: &Order, sim: &mut Sim) {
        match order {
            Order::Grow => log(sim, "grow"),
            Order::Breed => self.breeds = true,
            Order::Die => sim.despawn(sim.id()),
            Order::Echo => sim.signal(sim.id(), Order::Echo),
        }
    }

    #[on]
    fn die(&mut self, _: &Despawned, sim: &mut Sim) {
        log(sim, format!("despawned {}", self.name));
    }
}

fn lab(log: &Log) -> Game {
    let game = modes::game("lab").resource(log.clone()).message::<Order>();
    game.identity::<Machine>()
        .identity::<Cell>()
        .dynamic_module::<Part>()
}

fn start() -> (TestNet, Log) {
    let log = Log::default();
    let shared = log.clone();
    (
        TestNet::new(move || lab(&shared), Link::default()).unwrap(),
        log,
    )
}

fn order(net: &mut TestNet, id: IdentityId, order: Order) -> Result<(), Error> {
    net.server_mut().with_world(|world| world.signal(id, order))
}

fn next_tick(net: &mut TestNet, log: &Log) -> String {
    log.take();
    net.run_ticks(1).unwrap();
    log.take()
}

#[test]
fn hooks_run_by_phase_then_type_then_id_and_modules_around_their_identity() {
    let (mut net, log) = start();
    let mut cells = [1, 2].map(|name| (spawn(&mut net, cell(name)), name));
    let machine = spawn(
        &mut net,
        Machine {
            first: Part('a'),
            second: Part('b'),
        },
    );
    order(&mut net, machine, Order::Grow).unwrap();
    let client_log = Log::default();
    net.connect_with(lab(&client_log), JoinRequest::default())
        .unwrap();
    net.run_ticks(60).unwrap();

    cells.sort();
    let phase = |name| format!("{name} {}, {name} {}", cells[0].1, cells[1].1);
    let shared = format!(
        "a, b, machine, d, c, {}",
        ["simulate", "late", "post"].map(phase).join(", ")
    );
    assert_eq!(
        next_tick(&mut net, &log),
        format!("{}, {shared}", phase("server"))
    );
    assert_eq!(next_tick(&mut net, &client_log), shared);
}

#[test]
fn a_message_comes_before_server_simulate() {
    let (mut net, log) = start();
    let client = net
        .connect_with(lab(&Log::default()), JoinRequest::default())
        .unwrap();
    let player = net.client(client).local_player();
    let id = net
        .server_mut()
        .with_world(|world| world.spawn(cell(1)).owner(player).id())
        .unwrap();
    net.run_ticks(20).unwrap();
    net.client_mut(client).send(id, Order::Grow).unwrap();
    let tick = (0..20)
        .map(|_| next_tick(&mut net, &log))
        .find(|it| it.contains("grow"));
    assert_eq!(tick.unwrap(), "grow, server 1, simulate 1, late 1, post 1");
}

#[test]
fn a_new_identity_first_simulates_on_the_next_tick_and_goes_with_its_parent() {
    let (mut net, log) = start();
    let parent = spawn(&mut net, cell(1));
    net.run_ticks(2).unwrap();
    order(&mut net, parent, Order::Breed).unwrap();
    assert_eq!(
        next_tick(&mut net, &log),
        "server 1, simulate 1, late 1, post 1"
    );
    assert!(next_tick(&mut net, &log).contains("simulate 1, simulate 2"));

    let die_then_grow = |world: &mut ServerWorld| {
        world.signal(parent, Order::Die);
        world.signal(parent, Order::Grow);
    };
    net.server_mut().with_world(die_then_grow).unwrap();
    let mut lines: Vec<_> = log.take().split(", ").map(String::from).collect();
    lines.sort();
    assert_eq!(lines, ["despawned 1", "despawned 2"]);
    assert_eq!(next_tick(&mut net, &log), "");
}

#[test]
fn an_endless_cascade_is_an_error_that_names_the_signal() {
    let (mut net, _) = start();
    let id = spawn(&mut net, cell(1));
    net.run_ticks(2).unwrap();
    assert_names(order(&mut net, id, Order::Echo).unwrap_err(), &["Order"]);
    net.run_ticks(1).unwrap();
}

#[test]
fn server_only_code_does_not_shift_predicted_ids_or_random_numbers() {
    let [quiet, busy] = [false, true].map(|busy| {
        let mut net = TestNet::hosted(|| noisy_game(1), Link::default()).unwrap();
        net.server_mut().set_input(Controls {
            fire: true,
            ..Controls::default()
        });
        let meddle = |world: &mut ServerWorld| {
            world.random().u64();
            world.despawn(world.spawn(Shot { fuse: 9 }).id());
        };
        if busy {
            net.server_mut().with_world(meddle).unwrap();
        }
        net.run_ticks(3).unwrap();
        let noise = net
            .server()
            .current::<Noise>(net.server().ids::<Noise>()[0]);
        (net.server().ids::<Shot>(), noise.unwrap().clone())
    });
    assert_eq!(quiet.0.len(), 1);
    assert_eq!(quiet, busy);
}

#[test]
fn a_large_hierarchy_takes_its_roots_policy_and_goes_with_it() {
    let (mut net, _) = joined(game, Link::default());
    let (root, stranger) = (spawn(&mut net, Rock(0)), spawn(&mut net, Rock(1)));
    let relayed = PredictionPolicy::ServerRelay;
    let grow = |world: &mut ServerWorld| {
        for parent in [root, stranger].repeat(40) {
            let child = world.spawn(Noise::default()).parent(parent).id();
            world.spawn(Rock(2)).parent(child);
        }
        world.set_policy(root, relayed);
    };
    net.server_mut().with_world(grow).unwrap();
    let counts = |server: &PredictionManager| {
        let rocks = server.ids::<Rock>();
        let heirs = rocks
            .iter()
            .filter(|id| server.policy_of(**id) == Some(relayed));
        (heirs.count(), rocks.len(), server.ids::<Noise>().len())
    };
    assert_eq!(counts(net.server()), (41, 82, 80));
    net.server_mut().with_world(|it| it.despawn(root)).unwrap();
    assert_eq!(counts(net.server()), (0, 41, 40));
    converges(&mut net);
}
