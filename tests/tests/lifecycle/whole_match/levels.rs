//! Changing the level, and its assets.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::ClientId;
use prediction::testing::TestNet;
use prediction_physics::prelude::*;
use prediction_tests::support::logs::warnings_in;
use prediction_tests::support::net::*;

use super::game::*;

#[predicted]
struct Ground(#[module] PredictedCollider);

#[identity]
impl PredictedIdentity for Ground {
    #[on]
    fn leave_rubble(&mut self, _: &Despawned, sim: &mut Sim) {
        sim.spawn(Runner::default());
    }
}

#[predicted]
struct Ball {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Ball {}

fn arena() -> Game {
    game()
        .plugin(Physics3d::default())
        .identity::<Ground>()
        .identity::<Ball>()
}

fn plateau(height: f32) -> ColliderAsset {
    ColliderAsset::height_field(&[height; 4], 2, Vec3::new(40.0, 1.0, 40.0))
}

/// Starts a level whose ground is at a height, under the key that every level uses.
fn start_level(net: &mut TestNet, name: &str, height: f32) -> IdentityId {
    net.server_mut()
        .add_asset("ground", plateau(height))
        .unwrap();
    server(net, |world| {
        world.change_level(name, world.ids::<Runner>());
        world.spawn(Ground(PredictedCollider::asset("ground")));
        let body = PredictedRigidbody::dynamic().at(Vec3::Y * (height + 1.0));
        world
            .spawn(Ball {
                body,
                collider: PredictedCollider::ball(0.5),
            })
            .id()
    })
}

fn load(peer: &mut PredictionManager, name: &str, height: f32) {
    assert_eq!(peer.level_to_load(), Some(name));
    peer.add_asset("ground", plateau(height)).unwrap();
    peer.finish_loading(name).unwrap();
    assert_eq!((peer.level(), peer.level_to_load()), (Some(name), None));
}

#[track_caller]
fn assert_plays_at(net: &mut TestNet, client: ClientId, ball: IdentityId, height: f32) {
    let player = net.client(client).local_player().unwrap();
    within(net, 400, |net| net.server().has_loaded(player));
    net.run_ticks(120).unwrap();
    converges(net);
    let client = net.client(client);
    let y = client.view_of::<Ball>(ball).unwrap().body.position().y;
    assert!((y - height - 0.5).abs() < 0.02, "the ball is at {y}");
    let down = Ray::new(Vec3::new(3.0, 100.0, 3.0), Vec3::NEG_Y);
    let hit = client
        .drawn_physics()
        .raycast(down, 200.0, QueryFilter::default());
    assert!((hit.unwrap().point.y - height).abs() < 0.001);
    assert_eq!(client.stats().desyncs, 0);
}

#[test]
fn it_keeps_the_players_and_the_chosen_with_their_descendants() {
    let mut net = TestNet::hosted(arena, bad_link(1)).unwrap();
    let [(client, _)] = connect(&mut net);
    let (players, mut kept) = (net.server().players(), net.server().ids::<Runner>());
    let [child, passenger] = server(&mut net, |world| {
        let ground = world.spawn(Ground(PredictedCollider::ball(1.0))).id();
        world.spawn(Runner::default()).parent(ground);
        [kept[1], ground].map(|parent| world.spawn(Runner::default()).parent(parent).id())
    });
    net.run_ticks(30).unwrap();
    assert_eq!(net.client(client).level(), None);
    kept.push(passenger);
    let new = server(&mut net, |world| {
        world.change_level("docks", kept.clone());
        world.spawn(Runner::default()).id()
    });
    let mut gone = 0;
    for _ in 0..60 {
        net.run_ticks(1).unwrap();
        gone += net.client(client).disappeared().count();
    }
    kept.extend([child, new]);
    kept.sort_unstable();
    for peer in [net.server(), net.client(client)] {
        assert_eq!(
            (peer.ids::<Runner>(), peer.ids::<Ground>()),
            (kept.clone(), Vec::new())
        );
        assert_eq!(
            (peer.players(), peer.parent_of(passenger)),
            (players.clone(), None)
        );
        assert_eq!(peer.level(), Some("docks"));
    }
    assert_eq!(gone, 2);
    converges(&mut net);
}

#[test]
fn the_server_can_wait_in_a_pause_for_a_client_whose_loading_blocks_it() {
    let mut net = TestNet::hosted(arena, bad_link(2)).unwrap();
    let [(quick, one), (slow, two)] = connect(&mut net);
    let host = net.server().local_player().unwrap();
    let ready = |net: &TestNet| [host, one, two].map(|it| net.server().has_loaded(it));
    for (name, height) in [("docks", 2.0), ("hills", 7.0), ("hills", 7.0)] {
        assert_eq!(ready(&net), [true; 3]);
        server(&mut net, |world| world.pause());
        within(&mut net, 30, |net| net.server().is_paused());
        let ball = start_level(&mut net, name, height);
        assert_eq!(ready(&net), [false; 3]);
        net.run_ticks(40).unwrap();
        load(net.server_mut(), name, height);
        load(net.client_mut(quick), name, height);
        net.set_clock_speed(slow, 0.0);
        net.run_ticks(20 * 60).unwrap();
        assert_eq!(ready(&net), [true, true, false]);
        net.set_clock_speed(slow, 1.0);
        load(net.client_mut(slow), name, height);
        within(&mut net, 180, |net| ready(net) == [true; 3]);
        assert!(net.client(slow).view_of::<Ball>(ball).is_ok());
        server(&mut net, |world| world.resume());
        assert_plays_at(&mut net, slow, ball, height);
    }
}

#[test]
fn a_client_is_told_which_assets_it_lacks_or_has_others_for() {
    let mut net = TestNet::new(arena, link()).unwrap();
    let [(client, player)] = connect(&mut net);
    net.client_mut(client)
        .add_asset("ground", plateau(1.0))
        .unwrap();
    net.server_mut().add_asset("rock", plateau(0.0)).unwrap();
    let ball = start_level(&mut net, "docks", 2.0);
    net.run_ticks(300).unwrap();
    let manager = net.client_mut(client);
    assert_eq!(
        manager.missing_assets().collect::<Vec<_>>(),
        ["ground", "rock"]
    );
    let error = manager.finish_loading("docks").unwrap_err();
    assert_names(
        error,
        &["has another asset `ground`", "lacks the asset `rock`"],
    );
    assert!(net.server_mut().remove_asset("rock"));
    net.run_ticks(30).unwrap();
    assert!(!net.server().has_loaded(player));
    load(net.client_mut(client), "docks", 2.0);
    assert_plays_at(&mut net, client, ball, 2.0);
}

#[test]
fn a_late_joiner_loads_the_level_and_may_miss_one() {
    let mut net = TestNet::new(arena, bad_link(3)).unwrap();
    let ball = start_level(&mut net, "docks", 2.0);
    let [(first, _), (second, _)] = connect(&mut net);
    load(net.client_mut(first), "docks", 2.0);
    let second = reconnect(&mut net, second, arena());
    let ticket = net.client(second).ticket().unwrap();
    assert_eq!(net.client(second).level_to_load(), Some("docks"));
    net.disconnect(second);
    assert_plays_at(&mut net, first, ball, 2.0);

    let second = net
        .connect_with(arena(), JoinRequest::default().returning(ticket))
        .unwrap();
    net.run_ticks(60).unwrap();
    let ball = start_level(&mut net, "hills", 7.0);
    net.run_ticks(60).unwrap();
    let warnings = warnings_in(|| net.client_mut(second).finish_loading("docks").unwrap());
    assert!(matches!(&warnings[..], [it] if it.contains("hills") && it.contains("level_to_load")));
    load(net.client_mut(first), "hills", 7.0);
    load(net.client_mut(second), "hills", 7.0);
    assert_plays_at(&mut net, second, ball, 7.0);
}

#[test]
fn a_client_that_misses_a_level_right_after_its_join_goes_on_at_once() {
    let mut net = TestNet::new(arena, link()).unwrap();
    let [(client, _)] = connect(&mut net);
    start_level(&mut net, "docks", 2.0);
    net.run_ticks(20).unwrap();
    let ball = start_level(&mut net, "hills", 7.0);
    net.run_ticks(20).unwrap();
    load(net.client_mut(client), "hills", 7.0);
    within(&mut net, 60, |net| {
        net.client(client).verified::<Ball>(ball).is_ok()
    });
    assert_plays_at(&mut net, client, ball, 7.0);
}

#[test]
fn colliders_follow_an_asset_that_is_replaced_under_them() {
    let mut net = TestNet::new(arena, link()).unwrap();
    let ball = start_level(&mut net, "docks", 2.0);
    let [(client, _)] = connect(&mut net);
    load(net.client_mut(client), "docks", 2.0);
    assert_plays_at(&mut net, client, ball, 2.0);
    net.client_mut(client)
        .add_asset("ground", plateau(0.0))
        .unwrap();
    net.run_ticks(30).unwrap();
    net.server_mut().add_asset("ground", plateau(0.0)).unwrap();
    assert_plays_at(&mut net, client, ball, 0.0);

    assert!(net.server_mut().remove_asset("ground") && !net.server_mut().remove_asset("ground"));
    assert_names(net.run_ticks(1).unwrap_err(), &["`ground` is unknown"]);
}

#[test]
fn what_is_bad_or_beyond_a_limit_is_refused() {
    let mut net = TestNet::new(arena, link()).unwrap();
    let manager = net.server_mut();
    let flat = ColliderAsset::convex_hull(&[Vec3::ZERO; 4]);
    assert_names(
        manager.add_asset("flat", flat).unwrap_err(),
        &["`flat`", "enclose nothing"],
    );
    assert_names(
        manager
            .add_asset(&"k".repeat(65), plateau(0.0))
            .unwrap_err(),
        &["64 bytes"],
    );
    let renamed = manager.with_world(|world| world.change_level("n".repeat(257), []));
    assert_names(renamed.unwrap_err(), &["change_level", "256 bytes"]);
    for index in 0..1024 {
        manager
            .add_asset(&format!("{index:064}"), plateau(0.0))
            .unwrap();
    }
    assert_names(
        manager.add_asset("more", plateau(0.0)).unwrap_err(),
        &["`more`", "1024"],
    );
    let client = net.connect().unwrap();
    assert_eq!(net.client(client).missing_assets().count(), 1024);
}

#[test]
fn an_asset_needs_the_plugin_of_its_dimension() {
    let flat = || game().plugin(prediction_physics::Physics2d::default());
    for mut net in [TestNet::new(game, link()), TestNet::new(flat, link())].map(Result::unwrap) {
        let error = net.server_mut().add_asset("ground", plateau(0.0));
        assert_names(error.unwrap_err(), &["`ground`", ".plugin(Physics3d"]);
        assert!(!net.server_mut().remove_asset("ground"));
    }
}

#[test]
fn a_client_that_asks_who_has_loaded_learns_that_it_cannot_know() {
    let mut net = TestNet::new(game, link()).unwrap();
    let [(client, player)] = connect(&mut net);
    assert!(!net.client(client).has_loaded(player));
    assert_names(
        net.run_ticks(1).unwrap_err(),
        &["has_loaded", "level_to_load"],
    );
    net.run_ticks(1).unwrap();
}
