//! Queries against what is drawn.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::{converges, edit, server, spawn};

use super::dim::{Collider, Shape, drawn, drawn_in, v};
use super::fighters::*;
use super::game::{LANE, Prop, any, up_from};

/// What a ray up from `x` meets in the view hooks.
#[derive(Default)]
struct Crosshair {
    x: f32,
    each_frame: Option<IdentityId>,
    on_appearing: Option<IdentityId>,
}

#[predicted]
struct Camera;

#[identity]
impl PredictedIdentity for Camera {
    fn on_appeared(&self, view: &mut View) {
        let hit = drawn_in(view).raycast(up_from(view.resource::<Crosshair>().x), 50.0, any());
        view.resource_mut::<Crosshair>().on_appearing = hit.map(|it| it.identity);
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        let queries = drawn_in(view);
        let crosshair = view.resource_mut::<Crosshair>();
        let hit = queries.raycast(up_from(crosshair.x), 50.0, any());
        crosshair.each_frame = hit.map(|it| it.identity);
    }
}

fn filmed() -> Game {
    game()
        .identity::<Camera>()
        .identity::<Prop>()
        .view_resource(Crosshair::default())
}

/// A ray through the middle meets the fist at its very front, and one beside it meets nothing.
#[track_caller]
fn assert_fist_at(peer: &PredictionManager, x: f32) {
    let hit = drawn(peer).raycast(up_from(x), 50.0, any()).unwrap();
    assert!(
        (hit.distance - (LANE - FIST_RADIUS)).abs() < 1e-3,
        "{hit:?}"
    );
    assert_eq!(hit.tag, FIST);
    assert!(
        drawn(peer)
            .raycast(up_from(x + FIST_RADIUS * 1.05), 50.0, any())
            .is_none()
    );
    let cast = drawn(peer).shape_cast(Shape::ball(0.5), up_from(x), 50.0, any());
    assert!((cast.unwrap().distance - (hit.distance - 0.5)).abs() < 2e-3);
    assert_eq!(
        drawn(peer)
            .overlap(Shape::ball(0.001), v(x, LANE), any())
            .len(),
        1
    );
}

#[test]
fn limbs_are_found_where_they_are_drawn() {
    for (policy, kind) in POLICIES
        .into_iter()
        .flat_map(|it| [0, 1, 2].map(|kind| (it, kind)))
    {
        let (mut net, client) = late_joiner(filmed, |world| {
            match kind {
                0 => world.spawn(Boxer::default()).policy(policy),
                _ => world.spawn(Fighter::new(kind == 1)).policy(policy),
            };
        });
        for _ in 0..50 {
            net.run_frame(FRAME).unwrap();
            let peer = net.client(client);
            let boxer = peer.view::<Boxer>().map(|it| it.fist.offset().x);
            let x = boxer
                .chain(peer.view::<Fighter>().map(|it| it.fist_x()))
                .next();
            assert_fist_at(peer, x.unwrap());
        }
    }
}

#[test]
fn they_follow_carriers_smoothing_and_a_held_view() {
    let (mut net, client) = late_joiner(filmed, |world| {
        let ship = Prop::wall(0.0, LANE, Collider::ball(0.1).with_layers(0));
        let ship = world.spawn(ship).id();
        let rider = Weaver::new(PredictedTransform::default().relative(), 2.0, true);
        world
            .spawn(rider)
            .parent(ship)
            .policy(PredictionPolicy::ServerRelay);
    });
    let ship = net.server().ids::<Prop>()[0];
    let rider_x =
        |peer: &PredictionManager| peer.view::<Weaver>().next().unwrap().transform.position().x;
    edit::<Prop>(&mut net, ship, |it| {
        it.transform.set_position(Vec3::new(0.8, LANE, 0.0))
    });
    for frame in 0..200 {
        net.run_frame(FRAME).unwrap();
        let peer = net.client_mut(client);
        assert_fist_at(peer, rider_x(peer));
        if frame % 50 == 49 {
            peer.hold_view(peer.ids::<Weaver>()[0], frame == 99);
            assert_fist_at(peer, rider_x(peer));
        }
    }
    assert!(net.client(client).stats().corrections > 0);
    converges(&mut net);
}

#[test]
fn view_hooks_query_too() {
    let mut net = TestNet::hosted(filmed, Link::default()).unwrap();
    let client = net.connect().unwrap();
    let wall = spawn(&mut net, Prop::wall(0.0, LANE, Collider::ball(1.0)));
    net.run_ticks(30).unwrap();
    spawn(&mut net, Camera);
    net.run_ticks(30).unwrap();
    for peer in [net.server(), net.client(client)] {
        let crosshair = peer.view_resource::<Crosshair>();
        assert_eq!(
            [crosshair.each_frame, crosshair.on_appearing],
            [Some(wall); 2]
        );
    }
    server(&mut net, |world| world.despawn(wall));
    net.run_ticks(30).unwrap();
    for peer in [net.server(), net.client(client)] {
        assert_eq!(peer.view_resource::<Crosshair>().each_frame, None);
    }
}

#[test]
fn what_is_hidden_is_not_found() {
    let mut net = TestNet::hosted(filmed, Link::default()).unwrap();
    let client = net.connect().unwrap();
    let ship = spawn(&mut net, Prop::wall(0.0, LANE, Collider::ball(1.0)));
    net.run_ticks(30).unwrap();
    let found = |net: &TestNet| {
        let peers = [net.server(), net.client(client)];
        peers.map(|it| drawn(it).raycast(up_from(0.0), 50.0, any()).is_some())
    };
    assert_eq!(found(&net), [true; 2]);
    server(&mut net, |world| {
        for player in world.players() {
            world.hide_from(ship, player);
        }
    });
    net.run_ticks(30).unwrap();
    assert_eq!(found(&net), [false; 2]);
}

#[test]
fn a_client_that_is_not_in_a_game_finds_nothing() {
    let mut net = TestNet::new(filmed, Link::default()).unwrap();
    spawn(&mut net, Prop::wall(0.0, LANE, Collider::ball(1.0)));
    let client = net.connect().unwrap();
    net.run_ticks(30).unwrap();
    let found =
        |net: &TestNet| drawn(net.client(client)).check(Shape::ball(1.0), v(0.0, LANE), any());
    assert!(found(&net));
    net.client_mut(client).disconnect();
    assert!(!found(&net));
}
