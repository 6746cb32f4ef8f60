//! Showing identities to groups, and looking from elsewhere.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::ClientId;
use prediction::testing::TestNet;
use prediction::{Replication, Viewpoint};
use prediction_tests::support::net::*;

use super::game::*;

fn near_sighted() -> Game {
    game().visible_within::<Runner>(10.0, 12.0)
}

/// Makes a change, and says which of these a client, or else the host, then draws.
fn drawn_after<const N: usize>(
    net: &mut TestNet,
    client: Option<ClientId>,
    ids: [IdentityId; N],
    change: impl FnOnce(&mut ServerWorld),
) -> [bool; N] {
    server(net, change);
    net.run_ticks(40).unwrap();
    let peer = client.map_or(net.server(), |it| net.client(it));
    ids.map(|id| peer.view_of::<Runner>(id).is_ok())
}

fn viewers() -> [(TestNet, Option<ClientId>, PlayerId); 2] {
    let mut dedicated = TestNet::new(near_sighted, bad_link(1)).unwrap();
    let [(client, player)] = connect(&mut dedicated);
    let hosted = TestNet::hosted(near_sighted, link()).unwrap();
    let host = hosted.server().local_player().unwrap();
    [(dedicated, Some(client), player), (hosted, None, host)]
}

#[test]
fn a_group_ranks_below_a_player_and_above_parents_spawns_and_distance() {
    for (mut net, client, player) in viewers() {
        let ids @ [near, far, secret, child, own] = server(&mut net, |world| {
            let parent = world.spawn(runner(0.0, 0.0)).hidden().id();
            [
                world.spawn(runner(0.0, 0.0)).id(),
                world.spawn(runner(50.0, 0.0)).id(),
                world.spawn(runner(0.0, 0.0)).hidden().id(),
                world.spawn(runner(0.0, 0.0)).parent(parent).id(),
                world.spawn(runner(0.0, 0.0)).owner(player).id(),
            ]
        });
        let mut after =
            |change: &dyn Fn(&mut ServerWorld)| drawn_after(&mut net, client, ids, change);
        let by_the_rules = [true, false, false, false, true];
        let outside = after(&|world| {
            [far, secret, child]
                .into_iter()
                .for_each(|id| world.show_to_group(id, RED));
            [near, own]
                .into_iter()
                .for_each(|id| world.hide_from_group(id, RED));
            world.hide_from_group(secret, BLUE);
        });
        assert_eq!(outside, by_the_rules);
        assert_eq!(
            after(&|world| world.add_to_group(player, RED)),
            [false, true, true, true, true]
        );
        assert_eq!(
            after(&|world| world.add_to_group(player, BLUE)),
            [false, true, false, true, true]
        );
        let overruled = after(&|world| {
            world.show_to(near, player);
            world.hide_from(far, player);
            world.reset_group_visibility(secret, BLUE);
        });
        assert_eq!(overruled, [true, false, true, true, true]);
        assert_eq!(
            after(&|world| world.remove_from_group(player, RED)),
            by_the_rules
        );
        converges(&mut net);
    }
}

#[test]
fn a_spectator_looks_from_an_identity_or_a_place() {
    for (mut net, client, player) in viewers() {
        let ids @ [_, mate, ..] =
            [5.0, 100.0, 105.0, 200.0].map(|x| spawn(&mut net, runner(x, 0.0)));
        let mut from = |viewpoint| {
            drawn_after(&mut net, client, ids, |it| {
                it.set_viewpoint(player, viewpoint)
            })
        };
        assert_eq!(
            from(Viewpoint::Position(Vec3::X * 195.0)),
            [false, false, false, true]
        );
        assert_eq!(from(Viewpoint::Owned), [true, false, false, false]);
        assert_eq!(from(Viewpoint::Identity(mate)), [false, true, true, false]);
        let moved = drawn_after(&mut net, client, ids, |world| {
            world
                .get_mut::<Runner>(mate)
                .unwrap()
                .transform
                .set_position(Vec3::X * 200.0);
        });
        assert_eq!(moved, [false, true, false, true]);
        let gone = drawn_after(&mut net, client, ids, |world| world.despawn(mate));
        assert_eq!(gone, [true, false, false, false]);
        let nowhere = Viewpoint::Position(Vec3::NAN);
        let refused = net
            .server_mut()
            .with_world(|it| it.set_viewpoint(player, nowhere));
        assert_names(refused.unwrap_err(), &["set_viewpoint", "finite"]);
    }
}

#[test]
fn deterministic_mode_hides_from_no_group() {
    let mut net = TestNet::new(|| game().replication(Replication::Deterministic), link()).unwrap();
    let id = spawn(&mut net, Runner::default());
    server(&mut net, |world| world.hide_from_group(id, RED));
    assert_names(
        net.run_ticks(1).unwrap_err(),
        &["hide_from_group", "Replication::State"],
    );
}
