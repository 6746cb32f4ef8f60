//! A client is sent what it may see, and nothing of the rest.

use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::heap::{HEAP, take_turn};

use crate::game::*;
use crate::suspect::SuspectMatch;

/// Every byte that the suspect receives while the honest player has a secret in its state, its
/// input, its events and a child.
fn received(secret: u64, hidden: bool) -> Vec<Vec<u8>> {
    let mut peers = SuspectMatch::new(game, game());
    let ([pawn, _], [_, suspect]) = (peers.pawns(), peers.players());
    peers.tap.start_recording();
    peers.world(|world| {
        if hidden {
            world.hide_from(pawn, suspect);
        }
        world
            .spawn(Prop {
                noise: secret as u32,
                ..Prop::at(1.0)
            })
            .parent(pawn);
    });
    peers.honest.set_input(Controls {
        secret,
        step: secret as i8,
        ..Controls::default()
    });
    peers.run(100);
    assert_ne!(peers.server.current::<Pawn>(pawn).unwrap().secret, 0);
    // Its last events come in the tick that ends it.
    peers.world(|world| world.despawn(pawn));
    peers.run(20);
    peers.tap.finish_recording()
}

#[test]
fn no_byte_that_a_client_receives_depends_on_what_is_hidden_from_it() {
    let secrets = [0x0123_4567_89ab_cdef, 0x7777_0000_1111_2203];
    let [one, other] = secrets.map(|secret| received(secret, true));
    assert!(one.len() > 100);
    assert_eq!(one, other);
    let [one, other] = secrets.map(|secret| received(secret, false));
    assert_ne!(one, other);
}

#[test]
fn an_identity_spawned_hidden_reaches_its_owner_and_those_shown_it() {
    let mut peers = SuspectMatch::new(game, game());
    let [honest, suspect] = peers.players();
    let id = peers.world(|world| world.spawn(Prop::at(0.0)).hidden().owner(honest).id());
    peers.world(|world| world.hide_from(id, honest));
    let mut changes = Vec::new();
    for tick in 0..90 {
        match tick {
            30 => peers.world(|world| world.show_to(id, suspect)),
            60 => peers.world(|world| world.reset_visibility(id, suspect)),
            _ => {}
        }
        peers.run(1);
        let seen = peers.suspect.appeared().chain(peers.suspect.disappeared());
        changes.extend(seen.map(|it| (tick / 30, it.id(), it.reason())));
    }
    assert_eq!(changes, [(1, id, Reason::Shown), (2, id, Reason::Hidden)]);
    assert_eq!(peers.honest.ids::<Prop>(), [id]);
}

fn ranged() -> Game {
    game().visible_within::<Prop>(10.0, 15.0)
}

#[test]
fn the_distance_rule_shows_at_one_range_and_hides_at_another() {
    let mut peers = SuspectMatch::new(ranged, ranged());
    let (id, child) = peers.world(|world| {
        let id = world.spawn(Prop::at(100.0)).id();
        (id, world.spawn(Pawn::default()).parent(id).id())
    });
    let walk = [
        (14.0, false),
        (10.1, false),
        (9.9, true),
        (14.9, true),
        (15.1, false),
        (12.0, false),
    ];
    for (x, seen) in walk {
        peers.world(|world| {
            world
                .get_mut::<Prop>(id)
                .unwrap()
                .transform
                .set_position(Vec3::Z * x)
        });
        peers.run(10);
        assert_eq!(peers.suspect.current::<Prop>(id).is_ok(), seen, "at {x} m");
        assert_eq!(
            peers.suspect.current::<Pawn>(child).is_ok(),
            seen,
            "its child at {x} m"
        );
    }
    let [_, suspect] = peers.players();
    peers.world(|world| world.show_to(id, suspect));
    peers.run(10);
    assert_eq!(
        (peers.suspect.ids::<Prop>(), peers.honest.ids::<Prop>()),
        (vec![id], vec![])
    );
}

#[test]
fn a_walker_sees_its_surroundings_under_loss_and_converges() {
    let row = || {
        ranged().on_start(|world| {
            for x in 0..1000 {
                world.spawn(Prop::at(x as f32));
            }
        })
    };
    let _turn = take_turn();
    let mut net = TestNet::new(row, Link::default().loss(0.2).seed(9)).unwrap();
    let client = net.connect().unwrap();
    net.client_mut(client).set_input(Controls {
        step: 1,
        ..Controls::default()
    });
    net.run_ticks(500).unwrap();
    net.settle().unwrap();
    net.assert_converged();
    let client = net.client(client);
    let here = client.view::<Pawn>().next().unwrap().transform.position().x;
    let seen: Vec<_> = client
        .view::<Prop>()
        .map(|it| (it.transform.position().x - here) as i32)
        .collect();
    assert_eq!(seen, (-15..=10).collect::<Vec<_>>());
}

#[test]
fn traffic_and_memory_follow_what_is_seen_and_not_the_size_of_the_world() {
    let [small, large] = [20, 20_000].map(|count| {
        let row = || {
            ranged().on_start(move |world| {
                for x in 0..count {
                    world.spawn(Prop::at(x as f32));
                }
            })
        };
        let mut peers = SuspectMatch::new(row, ranged());
        peers.run(120);
        assert_eq!(peers.suspect.ids::<Prop>().len(), 11);
        let bytes = peers.suspect.stats().bytes_received;
        let region = stats_alloc::Region::new(HEAP);
        drop(peers.suspect);
        (bytes, region.change().bytes_deallocated)
    });
    assert!(large.0 <= small.0 * 101 / 100, "{small:?} {large:?}");
    assert!(large.1 <= small.1 * 11 / 10, "{small:?} {large:?}");
}

#[test]
fn an_impossible_rule_is_named() {
    #[predicted]
    struct Score;
    #[identity]
    impl PredictedIdentity for Score {}

    let _turn = take_turn();
    let error = |game: fn() -> Game| {
        TestNet::new(game, Link::default())
            .err()
            .unwrap()
            .to_string()
    };
    assert!(error(|| game().visible_within::<Prop>(9.0, 8.0)).contains("show <= hide"));
    assert!(
        error(|| game().visible_within::<Score>(8.0, 9.0)).contains("`Score` to have a transform")
    );
    assert!(
        error(|| ranged().replication(Replication::Deterministic)).contains("Replication::State")
    );
}
