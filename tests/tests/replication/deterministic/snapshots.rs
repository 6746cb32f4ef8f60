//! A joiner's snapshot with physics in it: whole, damaged and too large.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::transport::LinkServer;
use prediction::{Error, JoinRequest};
use prediction_physics::prelude::*;
use prediction_tests::support::net::TICK;

use super::game::{flipping_a_bit, game, link};

#[predicted]
struct Block {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
}

#[identity]
impl PredictedIdentity for Block {}

/// Blocks that tumble onto a floor, and never sleep.
fn pile() -> Game {
    let block = |body, half_extents| Block {
        body,
        collider: PredictedCollider::cuboid(half_extents),
        hittable: ColliderRollback::new(),
    };
    let game = game().plugin(Physics3d::default()).identity::<Block>();
    game.on_start(move |world| {
        world.spawn(block(
            PredictedRigidbody::kinematic(),
            Vec3::new(20.0, 0.5, 20.0),
        ));
        for level in 1..=4 {
            let body = PredictedRigidbody::dynamic().at(Vec3::new(0.4, 1.05, 0.1) * level as f32);
            world.spawn(block(body.with_can_sleep(false), Vec3::splat(0.5)));
        }
    })
}

/// Joins a match under way, and plays for seven seconds. Gives the client's errors, and whether it
/// follows the server by then.
fn join_with_damage(packet: u32, bit: usize) -> (Vec<Error>, bool) {
    let transport = LinkServer::new(link(100, 0.0)).unwrap();
    let network = transport.network();
    let mut server = PredictionManager::server(pile(), transport).unwrap();
    (0..20).for_each(|_| server.update(TICK).unwrap());
    let damaging = flipping_a_bit(network.connect(), packet, bit);
    let mut client = PredictionManager::client(pile(), damaging).unwrap();
    let mut errors = Vec::new();
    for _ in 0..420 {
        server.update(TICK).unwrap();
        errors.extend(client.update(TICK).err());
    }
    let follows = client.connection() == Connection::Connected
        && server.local_tick() - client.verified_server_tick() < 6
        && client.stats().desyncs == 0;
    (errors, follows)
}

#[test]
fn damage_in_any_fragment_is_one_error_and_the_next_snapshot_is_exact() {
    for (packet, byte) in (0..3).flat_map(|it| [(it, 100), (it, 900)]) {
        let (errors, follows) = join_with_damage(packet, byte * 8);
        assert!(
            matches!(errors[..], [Error::DamagedSnapshot { .. }]) && follows,
            "packet {packet}, byte {byte}: {errors:?}"
        );
    }
}

#[test]
fn damage_at_the_start_does_not_leave_the_client_waiting() {
    for bit in (145..177).step_by(4) {
        let (errors, follows) = join_with_damage(0, bit);
        assert!(follows, "bit {bit}: {errors:?}");
    }
}

#[predicted]
struct Scroll(String);

#[identity]
impl PredictedIdentity for Scroll {}

#[test]
fn a_world_beyond_the_limit_of_a_snapshot_is_an_error_on_the_server() {
    let library = || {
        game().identity::<Scroll>().on_start(|world| {
            for _ in 0..170 {
                world.spawn(Scroll("a".repeat(200_000)));
            }
        })
    };
    let mut net = TestNet::new(library, link(0, 0.0)).unwrap();
    net.start_connecting(library(), JoinRequest::default())
        .unwrap();
    let error = net.run_ticks(10).unwrap_err();
    assert!(matches!(error, Error::Limit { .. }), "{error}");
    assert!(error.to_string().contains("snapshot"), "{error}");
}
