//! A player's view and events of identities that are hidden, or relayed, from their start.

use prediction::math::Vec3;

use crate::game::*;

#[derive(Predicted)]
struct Ping;

/// Emits an event every tick.
#[predicted]
struct Beacon;

#[identity]
impl PredictedIdentity for Beacon {
    fn simulate(&mut self, sim: &mut Sim) {
        sim.emit(Ping);
    }
}

/// Emits an event, and is gone within the tick of its spawn.
#[predicted]
struct Flash(#[module] PredictedTransform);

#[identity]
impl PredictedIdentity for Flash {
    fn initialize(&mut self, sim: &mut Sim) {
        sim.emit(Ping);
        sim.despawn(sim.id());
    }
}

#[predicted]
struct Eye(#[module] PredictedTransform);

#[identity]
impl PredictedIdentity for Eye {}

#[predicted]
struct Mine {
    armed: bool,
}

#[identity]
impl PredictedIdentity for Mine {
    fn initialize(&mut self, _: &mut Sim) {
        self.armed = true;
    }
}

const CUE: u64 = 200;

/// Lays a mine for its owner at the cue.
#[predicted]
enum Layer {
    Hidden,
    Relayed,
}

#[identity]
impl PredictedIdentity for Layer {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == CUE {
            let mine = sim.spawn(Mine { armed: false }).owner(sim.owner());
            match self {
                Self::Hidden => mine.hidden(),
                Self::Relayed => mine.policy(PredictionPolicy::ServerRelay),
            };
        }
    }
}

fn world() -> Game {
    game()
        .identity::<Beacon>()
        .identity::<Flash>()
        .identity::<Eye>()
        .identity::<Mine>()
        .identity::<Layer>()
        .event::<Ping>()
}

fn reasons(peer: &PredictionManager, id: IdentityId) -> impl Iterator<Item = Reason> {
    let changes = peer.appeared().chain(peer.disappeared());
    changes
        .filter(move |it| it.id() == id)
        .map(|it| it.reason())
}

#[test]
fn a_host_gets_no_view_and_no_events_of_what_is_hidden_from_its_player() {
    let mut net = TestNet::hosted(world, Link::default()).unwrap();
    let host = net.server().local_player().unwrap();
    let id = server(&mut net, |world| world.spawn(Beacon).hidden().id());
    let watch = |net: &mut TestNet| {
        let mut changes = Vec::new();
        for _ in 0..3 {
            net.run_ticks(1).unwrap();
            changes.extend(reasons(net.server(), id));
        }
        let host = net.server();
        assert_eq!(
            host.view_of::<Beacon>(id).is_ok(),
            host.view::<Beacon>().count() == 1
        );
        (
            changes,
            host.view::<Beacon>().count(),
            host.events::<Ping>().count(),
        )
    };
    assert_eq!(watch(&mut net), (vec![], 0, 0));
    assert!(net.server().current::<Beacon>(id).is_ok());
    server(&mut net, |world| world.show_to(id, host));
    assert_eq!(watch(&mut net), (vec![Reason::Shown], 1, 1));
    server(&mut net, |world| world.hide_from(id, host));
    assert_eq!(watch(&mut net), (vec![Reason::Hidden], 0, 0));
    server(&mut net, |world| world.despawn(id));
    assert_eq!(watch(&mut net), (vec![], 0, 0));
}

#[test]
fn events_of_what_lives_for_less_than_a_tick_follow_the_same_visibility_rules() {
    let ruled = || world().visible_within::<Flash>(50.0, 60.0);
    let (mut net, client) = joined(ruled, Link::default());
    let me = net.client(client).local_player();
    let at = |x| PredictedTransform::at(Vec3::X * x);
    let eye = server(&mut net, |it| it.spawn(Eye(at(100.0))).owner(me).id());
    let room = server(&mut net, |it| it.spawn(Rock(0)).hidden().id());
    let mut events_after = |flash: &dyn Fn(&mut ServerWorld)| {
        server(&mut net, |world| flash(world));
        let mut count = 0;
        for _ in 0..20 {
            net.run_ticks(1).unwrap();
            count += net.client(client).verified_events::<Ping>().count();
        }
        count
    };
    let counts = [
        events_after(&|it| _ = it.spawn(Flash(at(120.0)))),
        events_after(&|it| _ = it.spawn(Flash(at(0.0).relative())).parent(eye)),
        events_after(&|it| _ = it.spawn(Flash(at(0.0))).hidden().owner(me)),
        events_after(&|it| _ = it.spawn(Flash(at(0.0)))),
        events_after(&|it| _ = it.spawn(Flash(at(120.0))).hidden()),
        events_after(&|it| _ = it.spawn(Flash(at(120.0))).parent(room)),
    ];
    assert_eq!(counts, [1, 1, 1, 0, 0, 0]);

    let (mut net, client) = joined(world, Link::default());
    let room = server(&mut net, |it| it.spawn(Rock(0)).hidden().id());
    server(&mut net, |it| _ = it.spawn(Flash(at(0.0))).parent(room));
    for _ in 0..20 {
        net.run_ticks(1).unwrap();
        assert_eq!(net.client(client).events::<Ping>().count(), 0);
    }
}

#[test]
fn a_brief_showing_ends_as_hidden_and_a_brief_hiding_as_shown() {
    for (briefly_shown, ticks) in [true, false]
        .into_iter()
        .flat_map(|it| [(it, 1), (it, 4), (it, 20)])
    {
        let (mut net, client) = joined(world, Link::default());
        let (me, id) = (
            net.client(client).local_player().unwrap(),
            spawn(&mut net, Rock(0)),
        );
        let set = |net: &mut TestNet, visible| match visible {
            true => server(net, |world| world.show_to(id, me)),
            false => server(net, |world| world.hide_from(id, me)),
        };
        set(&mut net, !briefly_shown);
        net.run_ticks(60).unwrap();
        let mut seen = Vec::new();
        for tick in 0..60 {
            set(&mut net, briefly_shown == (tick < ticks));
            net.run_ticks(1).unwrap();
            seen.extend(reasons(net.client(client), id));
        }
        set(&mut net, true);
        net.run_ticks(20).unwrap();
        server(&mut net, |world| world.despawn(id));
        for _ in 0..20 {
            net.run_ticks(1).unwrap();
            seen.extend(reasons(net.client(client), id));
        }
        let expected = match briefly_shown {
            true => [Reason::Shown, Reason::Hidden, Reason::Disposed],
            false => [Reason::Hidden, Reason::Shown, Reason::Disposed],
        };
        assert_eq!(seen, expected, "after {ticks} ticks");
    }
}

#[test]
fn a_hidden_spawn_is_predicted_by_its_owner_alone() {
    let (mut net, owner) = joined(world, Link::default());
    let (other, player) = (net.connect().unwrap(), net.client(owner).local_player());
    server(&mut net, |it| _ = it.spawn(Layer::Hidden).owner(player));
    while net.server().local_tick() < CUE + 30 {
        net.run_ticks(1).unwrap();
        let laid = usize::from(net.client(owner).local_tick() >= CUE);
        let drawn = [owner, other].map(|it| net.client(it).view::<Mine>().count());
        assert_eq!(drawn, [laid, 0]);
    }
}

#[test]
fn a_relayed_spawn_by_predicted_code_appears_on_its_own_timeline() {
    let (mut net, client) = joined(world, Link::default());
    spawn(&mut net, Layer::Relayed);
    let mut appeared = Vec::new();
    while net.server().local_tick() < CUE + 30 {
        net.run_ticks(1).unwrap();
        let client = net.client(client);
        assert!(client.view::<Mine>().all(|mine| mine.armed));
        let mines = client.appeared().filter(|it| it.is::<Mine>());
        appeared.extend(mines.map(|it| (it.reason(), client.verified_server_tick() >= CUE)));
    }
    assert_eq!(appeared, [(Reason::Spawned, true)]);
}
