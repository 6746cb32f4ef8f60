//! A cause spreads through physics to what it touches, and no further.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_physics::prelude::*;
use prediction_tests::support::net::{converges, edit, joined, server};

use super::game::age;

#[predicted]
struct Block {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
    entered: u32,
}

#[identity]
impl PredictedIdentity for Block {
    #[on]
    fn enter(&mut self, _: &TriggerEnter, _: &mut Sim) {
        self.entered += 1;
    }
}

#[predicted]
struct Crate {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Crate {}

/// Looks across the crates' lane.
#[predicted]
struct Eye(u32);

#[identity]
impl PredictedIdentity for Eye {
    fn simulate(&mut self, sim: &mut Sim) {
        let ray = Ray::new(Vec3::new(3.0, 0.5, 2.0), Vec3::NEG_Z);
        self.0 += u32::from(
            sim.physics()
                .raycast(ray, 4.0, QueryFilter::default())
                .is_some(),
        );
    }
}

fn start() -> (TestNet, ClientId) {
    let game = || {
        let game = Game::new("contacts")
            .plugin(Physics3d::default())
            .refresh_rate_for::<Block>(1);
        game.refresh_rate_for::<Crate>(1).refresh_rate_for::<Eye>(1)
    };
    let (mut net, client) = joined(game, Link::default());
    block(
        &mut net,
        Vec3::NEG_Y * 0.5,
        PredictedCollider::cuboid(Vec3::new(50.0, 0.5, 50.0)),
    );
    (net, client)
}

fn block(net: &mut TestNet, at: Vec3, collider: PredictedCollider) -> IdentityId {
    let transform = PredictedTransform::at(at);
    server(net, |world| {
        world
            .spawn(Block {
                transform,
                collider,
                entered: 0,
            })
            .id()
    })
}

fn crate_at(net: &mut TestNet, position: [f32; 3]) -> IdentityId {
    let body = PredictedRigidbody::dynamic().at(position.into());
    let collider = PredictedCollider::cuboid(Vec3::splat(0.5));
    server(net, |world| world.spawn(Crate { body, collider }).id())
}

/// Runs until `changed` holds on the server. The client must have that very tick on time.
#[track_caller]
fn assert_arrives(
    net: &mut TestNet,
    client: ClientId,
    id: IdentityId,
    changed: impl Fn(&PredictionManager) -> bool,
) {
    for _ in 0..120 {
        net.run_ticks(1).unwrap();
        if changed(net.server()) {
            let tick = net.server().local_tick();
            net.run_ticks(3).unwrap();
            return assert_eq!(net.client(client).verified_tick_of(id), Some(tick));
        }
    }
    panic!("it never changed");
}

fn is_moving(id: IdentityId) -> impl Fn(&PredictionManager) -> bool {
    move |peer| peer.current::<Crate>(id).unwrap().body.velocity().length() > 0.05
}

#[test]
fn a_push_runs_through_a_row_of_crates_and_not_through_the_floor() {
    let (mut net, client) = start();
    let row = [2.0, 1.0, 0.0, -1.2].map(|x| crate_at(&mut net, [x, 0.5, 0.0]));
    let apart = crate_at(&mut net, [0.0, 0.5, 9.0]);
    net.run_ticks(200).unwrap();
    edit(&mut net, row[3], |it: &mut Crate| {
        it.body.set_velocity(Vec3::X * 10.0)
    });
    assert_arrives(&mut net, client, row[0], is_moving(row[0]));
    let mut fresh = 0;
    for _ in 0..30 {
        net.run_ticks(1).unwrap();
        fresh += u32::from(age(&net, client, apart) == 3);
    }
    // Its turn, and the refresh of all bodies when a client reports a drift.
    assert!(fresh <= 2, "{fresh}");
    converges(&mut net);
}

#[test]
fn a_crate_falls_at_once_when_its_support_is_taken_away() {
    let (mut net, client) = start();
    let shelf = block(
        &mut net,
        Vec3::Y * 2.0,
        PredictedCollider::cuboid(Vec3::splat(0.5)),
    );
    let resting = crate_at(&mut net, [0.0, 3.0, 0.0]);
    net.run_ticks(200).unwrap();
    server(&mut net, |world| world.despawn(shelf));
    assert_arrives(&mut net, client, resting, is_moving(resting));
}

#[test]
fn a_trigger_and_a_query_take_on_the_cause_of_what_they_find() {
    for watches_trigger in [true, false] {
        let (mut net, client) = start();
        let thrown = crate_at(&mut net, [0.0, 0.5, 0.0]);
        let gate = block(
            &mut net,
            Vec3::new(3.0, 1.5, 0.0),
            PredictedCollider::ball(0.8).sensor(),
        );
        let eye = server(&mut net, |world| world.spawn(Eye(0)).id());
        net.run_ticks(200).unwrap();
        edit(&mut net, thrown, |it: &mut Crate| {
            it.body.set_position(Vec3::new(3.0, 0.5, 0.0))
        });
        match watches_trigger {
            true => assert_arrives(&mut net, client, gate, |it| {
                it.current::<Block>(gate).unwrap().entered > 0
            }),
            false => assert_arrives(&mut net, client, eye, |it| {
                it.current::<Eye>(eye).unwrap().0 > 0
            }),
        }
    }
}
