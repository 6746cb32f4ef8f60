//! Hundreds of changes within one tick, checked after each against a plain model.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::{Random, Replay};
use prediction_tests::support::modes;

/// Runs its closure in the node that gets it.
struct Visit(Box<dyn Fn(&mut Sim) + Send + Sync>);
impl Signal for Visit {}

#[predicted]
struct Node(u32);

#[identity]
impl PredictedIdentity for Node {
    #[on]
    fn visited(&mut self, visit: &Visit, sim: &mut Sim) {
        visit.0(sim);
    }
}

#[predicted]
struct Red(u32);

#[module(dynamic)]
impl PredictedModule for Red {}

#[predicted]
struct Blue(u32);

#[module(dynamic)]
impl PredictedModule for Blue {}

fn net(nodes: u32) -> TestNet {
    let game = move || {
        let game = modes::game("bulk").replay(Replay::Always);
        let game = game.dynamic_module::<Red>().dynamic_module::<Blue>();
        game.identity::<Node>()
            .on_start(move |world| (0..nodes).for_each(|it| _ = world.spawn(Node(it))))
    };
    let link = Link::default().rtt(Duration::from_millis(60)).loss(0.1);
    let mut net = TestNet::new(game, link).unwrap();
    net.connect().unwrap();
    net
}

fn assert_converges(mut net: TestNet) {
    net.settle().unwrap();
    net.assert_converged();
}

/// Runs code in a hook of one node, on the server, and gives its result.
fn in_hook<R: Send + 'static>(
    net: &mut TestNet,
    id: IdentityId,
    hook: impl Fn(&mut Sim) -> R + Send + Sync + 'static,
) -> R {
    let result = Arc::new(Mutex::new(None));
    let slot = result.clone();
    let visit = Visit(Box::new(move |sim| *slot.lock().unwrap() = Some(hook(sim))));
    let server = net.server_mut();
    server.with_world(|world| world.signal(id, visit)).unwrap();
    result.lock().unwrap().take().unwrap()
}

fn pick<T: Copy>(random: &mut Random, items: &[T]) -> T {
    items[random.u64() as usize % items.len()]
}

/// Each node's value and parent.
type Model = BTreeMap<IdentityId, (u32, Option<IdentityId>)>;

fn descends(model: &Model, id: IdentityId, ancestor: IdentityId) -> bool {
    std::iter::successors(Some(id), |id| model[id].1).any(|id| id == ancestor)
}

fn assert_matches(net: &mut TestNet, model: &Model, running: IdentityId) {
    let expected: Vec<_> = model.iter().map(|(id, it)| (*id, it.0)).collect();
    assert!(net.server().ids::<Node>().iter().eq(model.keys()));
    let outside = net.server_mut().with_world(|world| {
        assert!(model.iter().all(|(id, it)| world.parent_of(*id) == it.1));
        let read = world.iter::<Node>().map(|it| (it.id(), it.0)).collect();
        let write = world.iter_mut::<Node>().map(|it| (it.id(), it.0)).collect();
        [read, write]
    });
    let inside = in_hook(net, running, |sim| {
        let read = sim.others::<Node>().map(|it| (it.id(), it.0)).collect();
        let write = sim.others_mut::<Node>().map(|it| (it.id(), it.0)).collect();
        [read, write]
    });
    let others = Vec::from_iter(expected.iter().copied().filter(|it| it.0 != running));
    let [outside, inside]: [[Vec<_>; 2]; 2] = [outside.unwrap(), inside];
    assert_eq!(outside, [expected.clone(), expected]);
    assert_eq!(inside, [others.clone(), others]);
}

#[test]
fn spawns_despawns_and_parents_show_at_once_and_in_order_of_id() {
    let (mut net, mut random) = (net(60), Random::from_seed(1));
    let ids = net.server().ids::<Node>().into_iter();
    let mut model: Model = ids.zip((0..).map(|value| (value, None))).collect();
    for step in 0..1500 {
        let ids: Vec<_> = model.keys().copied().collect();
        let (id, other) = (pick(&mut random, &ids), pick(&mut random, &ids));
        let family = Vec::from_iter(ids.iter().filter(|it| descends(&model, **it, id)));
        match random.u64() % 3 {
            0 if family.len() < 10 && ids.len() > 30 => {
                in_hook(&mut net, other, move |sim| sim.despawn(id));
                model.retain(|id, _| !family.contains(&id));
                assert!(
                    family
                        .iter()
                        .all(|it| net.server().current::<Node>(**it).is_err())
                );
            }
            1 if !descends(&model, other, id) => {
                in_hook(&mut net, id, move |sim| sim.set_parent(id, other));
                model.get_mut(&id).unwrap().1 = Some(other);
            }
            _ => {
                let spawn = move |sim: &mut Sim| sim.spawn(Node(step)).parent(other).id();
                model.insert(in_hook(&mut net, id, spawn), (step, Some(other)));
            }
        }
        let ids: Vec<_> = model.keys().copied().collect();
        assert_matches(&mut net, &model, pick(&mut random, &ids));
        if step % 100 == 99 {
            net.run_ticks(1).unwrap();
        }
    }
    assert_converges(net);
}

#[test]
fn a_long_chain_of_parents_refuses_every_loop() {
    let mut net = net(80);
    let (ids, server) = (net.server().ids::<Node>(), net.server_mut());
    let chain = |world: &mut ServerWorld| {
        ids.windows(2).for_each(|it| world.set_parent(it[1], it[0]));
        ids.iter().for_each(|id| world.set_parent(ids[0], *id));
    };
    server.with_world(chain).unwrap();
    assert_eq!(server.parent_of(ids[0]), None);
    let swap_halves = |world: &mut ServerWorld| {
        world.set_parent(ids[40], None);
        world.set_parent(ids[0], ids[79]);
    };
    server.with_world(swap_halves).unwrap();
    assert_eq!(server.parent_of(ids[0]), Some(ids[79]));
    server.with_world(|world| world.despawn(ids[60])).unwrap();
    assert_eq!(server.ids::<Node>(), ids[40..60]);
}

#[test]
fn a_broadcast_reaches_whatever_lies_ahead_of_it_when_it_gets_there() {
    let mut net = net(200);
    // What each handler found to be next, once its own commands were done.
    let (reached, ahead) = (
        Arc::new(Mutex::new(Vec::new())),
        Arc::new(Mutex::new(Vec::new())),
    );
    let (log, forecasts) = (reached.clone(), ahead.clone());
    let visit = Visit(Box::new(move |sim| {
        let (id, ids, mut random) = (sim.id(), sim.ids::<Node>(), sim.random());
        log.lock().unwrap().push(id);
        let doomed = pick(&mut random, &ids);
        let new = sim.spawn(Node(0)).id();
        sim.despawn(doomed);
        let left = ids.into_iter().chain([new]).filter(|it| *it != doomed);
        forecasts
            .lock()
            .unwrap()
            .extend(left.filter(|it| *it > id).min());
    }));
    let server = net.server_mut();
    server.with_world(|world| world.broadcast(visit)).unwrap();
    assert!(reached.lock().unwrap().len() > 150);
    assert_eq!(reached.lock().unwrap()[1..], *ahead.lock().unwrap());
    assert_converges(net);
}

#[test]
fn modules_of_several_types_keep_the_order_that_they_were_added_in() {
    let (mut net, mut random) = (net(1), Random::from_seed(2));
    let holder = net.server().ids::<Node>()[0];
    // Each module's id, and whether it is red.
    let mut model: Vec<(ModuleId, bool)> = Vec::new();
    for step in 0..1200 {
        match random.u64() % 8 {
            0 if !model.is_empty() => {
                let (id, _) = pick(&mut random, &model);
                let twice = in_hook(&mut net, holder, move |sim| {
                    [sim.dispose(id), sim.dispose(id)]
                });
                assert_eq!(twice, [true, false]);
                model.retain(|it| it.0 != id);
            }
            1 => {
                let twice = |sim: &mut Sim| [(); 2].map(|()| sim.dispose_module::<Red>());
                for found in in_hook(&mut net, holder, twice) {
                    let first = model.iter().position(|it| it.1);
                    assert_eq!(found, first.map(|index| model.remove(index)).is_some());
                }
            }
            2..=4 => {
                let add = move |sim: &mut Sim| sim.add_module(Red(step));
                model.push((in_hook(&mut net, holder, add), true));
            }
            _ => {
                let add = move |sim: &mut Sim| sim.add_module(Blue(step));
                model.push((in_hook(&mut net, holder, add), false));
            }
        }
        let listed = in_hook(&mut net, holder, |sim| sim.module_list());
        assert!(
            listed
                .iter()
                .map(|it| it.id)
                .eq(model.iter().map(|it| Some(it.0)))
        );
        if step % 20 == 19 {
            net.run_ticks(1).unwrap();
        }
    }
    assert_converges(net);
}
