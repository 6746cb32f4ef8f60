//! Hitboxes in the live world: queries find them, and nothing touches them.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{Link, SyncTest, TestNet};
use prediction_tests::support::net::{converges, joined, ms, server, spawn};
use prediction_tests::support::{logs, modes};

use super::dim::{Body, Collider, Enter, Hitbox, Physics, Shape, ShapeOf, half_extents, live, v};
use super::game::{Target, any, up_from};

/// Counts the ticks in which a ray meets a hitbox, before the step and after.
#[predicted]
#[derive(Default)]
struct Eye {
    seen: [u32; 2],
}

#[identity]
impl PredictedIdentity for Eye {
    fn simulate(&mut self, sim: &mut Sim) {
        self.seen[0] += u32::from(live(sim).raycast(up_from(0.0), 50.0, any()).is_some());
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        self.seen[1] += u32::from(live(sim).raycast(up_from(0.0), 50.0, any()).is_some());
    }
}

/// Its limb and its derived shield jump aside and back, before the step and after it.
#[predicted]
struct Dummy {
    #[module]
    transform: PredictedTransform,
    jumps: bool,
    aside: u32,
    triggers: u32,
    #[module]
    #[predicted(derived)]
    shield: Collider,
    #[module]
    #[predicted(derived)]
    limb: Hitbox,
}

fn dummy(transform: PredictedTransform, jumps: bool) -> Dummy {
    Dummy {
        transform,
        jumps,
        aside: 0,
        triggers: 0,
        shield: Collider::ball(1.0),
        limb: Hitbox::default(),
    }
}

fn at(x: f32, y: f32) -> PredictedTransform {
    PredictedTransform::at(Vec3::new(x, y, 0.0))
}

#[identity]
impl PredictedIdentity for Dummy {
    fn simulate(&mut self, sim: &mut Sim) {
        self.aside = u32::from(self.jumps && sim.tick().is_multiple_of(3));
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        self.aside ^= u32::from(self.jumps && sim.tick().is_multiple_of(5));
    }

    fn derive(&mut self) {
        let x = self.aside as f32 * 5.0;
        self.limb = Hitbox::limb(v(x - 1.0, -1.0), v(x + 1.0, 1.0), 0.1)
            .with_tag(4)
            .with_layers(2);
        self.shield = Collider::ball(0.1).with_offset(v(5.0 - x, 30.0)).sensor();
    }

    #[on]
    fn trigger(&mut self, _: &Enter, _: &mut Sim) {
        self.triggers += 1;
    }
}

fn game() -> Game {
    modes::game("hitboxes")
        .plugin(Physics::default().gravity(v(0.0, 0.0)))
        .identity::<Eye>()
        .identity::<Dummy>()
        .identity::<Target>()
        .dynamic_module::<Hitbox>()
}

#[test]
fn every_query_finds_a_limb_between_its_ends() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let id = spawn(&mut net, dummy(at(0.0, 10.0), false));
    server(&mut net, |world| {
        let queries = live(world);
        for x in [-0.9, 0.0, 0.9] {
            let hit = queries.raycast(up_from(x), 20.0, any()).unwrap();
            assert_eq!((hit.identity, hit.tag), (id, 4));
            let expected = 10.0 + x - 0.1 * std::f32::consts::SQRT_2;
            assert!((hit.distance - expected).abs() < 1e-3, "{hit:?}");
        }
        assert!(queries.raycast(up_from(1.2), 20.0, any()).is_none());
        assert!(
            queries
                .shape_cast(Shape::ball(0.2), up_from(1.2), 20.0, any())
                .is_some()
        );
        assert!(queries.check(Shape::ball(0.1), v(1.0, 11.0), any()));
        assert!(!queries.check(Shape::ball(0.1), v(1.0, 9.0), any()));
        assert!(
            queries
                .raycast(up_from(0.0), 20.0, any().layers(1))
                .is_none()
        );
        assert!(
            queries
                .raycast(up_from(0.0), 20.0, any().exclude(id))
                .is_none()
        );
    });
}

#[test]
fn many_queries_among_many_hitboxes_find_each_its_own() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let place = |index: u16| f32::from(index) * 3.0;
    let ids: Vec<_> = (0..100)
        .map(|it| spawn(&mut net, dummy(at(place(it), 10.0), false)))
        .collect();
    server(&mut net, |world| {
        for (index, id) in (0..).zip(ids) {
            let hits = live(world).raycast_all(up_from(place(index)), 20.0, any());
            assert_eq!(hits.iter().map(|it| it.identity).collect::<Vec<_>>(), [id]);
        }
    });
}

#[test]
fn a_hitbox_follows_its_parent_and_goes_with_its_identity() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let parent = spawn(&mut net, dummy(at(20.0, 0.0), false));
    let child = dummy(at(20.0, 10.0).relative(), false);
    let child = server(&mut net, |world| world.spawn(child).parent(parent).id());
    let found = |net: &mut TestNet| {
        net.run_ticks(1).unwrap();
        server(net, |world| {
            Some(live(world).raycast(up_from(40.0), 20.0, any())?.identity)
        })
    };
    assert_eq!(found(&mut net), Some(child));
    server(&mut net, |world| world.despawn(child));
    assert_eq!(found(&mut net), None);
}

#[test]
fn a_body_flies_through_a_hitbox_and_a_derived_sensor_tells_only_the_body() {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    let still = spawn(&mut net, dummy(at(0.0, 0.0), false));
    let crossing = |y| {
        let mut target = Target::crossing(0.0, y).with(Collider::ball(0.5));
        target.body = Body::dynamic().at(v(-3.0, y)).with_velocity(v(10.0, 0.0));
        target
    };
    let ids = [0.0, 30.0].map(|y| spawn(&mut net, crossing(y)));
    net.run_ticks(90).unwrap();
    for (id, triggers) in ids.into_iter().zip([0, 1]) {
        let target = net.server().current::<Target>(id).unwrap();
        assert_eq!(
            (target.body.velocity(), target.triggers),
            (v(10.0, 0.0), triggers)
        );
    }
    assert_eq!(net.server().current::<Dummy>(still).unwrap().triggers, 0);
}

#[test]
fn replays_and_late_joiners_see_hitboxes_as_the_server_does() {
    let watched = || {
        game().on_start(|world| {
            world.spawn(Eye::default());
            world.spawn(dummy(at(0.0, 10.0), true));
        })
    };
    SyncTest::new(watched).run_ticks(60).unwrap();
    let replaying = move || watched().replay(prediction::Replay::Always);
    let (mut net, client) = joined(replaying, Link::default().rtt(ms(100)).loss(0.1).seed(2));
    let late = net.connect().unwrap();
    net.run_ticks(120).unwrap();
    for client in [client, late] {
        assert_eq!(
            net.client(client)
                .stats()
                .last_misprediction
                .as_ref()
                .filter(|it| it.type_name == "Eye"),
            None
        );
    }
    converges(&mut net);
    let server = net.server();
    let seen = server.current::<Eye>(server.ids::<Eye>()[0]).unwrap().seen;
    let ticks = server.local_tick() as f32;
    // It is aside in a third of the steps, and at the end of two fifths of the ticks.
    assert!(
        (seen[0] as f32 / ticks - 0.6).abs() < 0.02,
        "{seen:?} of {ticks}"
    );
    assert!(
        (seen[1] as f32 / ticks - 0.667).abs() < 0.02,
        "{seen:?} of {ticks}"
    );
}

#[test]
fn shapes_can_be_read_back() {
    let half_extents = half_extents(1.0, 2.0);
    let capsule = ShapeOf::Capsule {
        half_height: 0.5,
        radius: 0.25,
    };
    assert_eq!(Collider::ball(2.0).shape(), ShapeOf::Ball { radius: 2.0 });
    assert_eq!(
        Collider::cuboid(half_extents).shape(),
        ShapeOf::Cuboid { half_extents }
    );
    assert_eq!(Collider::capsule(0.5, 0.25).shape(), capsule);
    assert_eq!(Collider::asset("hill").shape(), ShapeOf::Asset("hill"));
    assert_eq!(
        Hitbox::limb(v(3.0, 1.0), v(3.0, 0.0), 0.25).shape(),
        capsule
    );
}

#[test]
fn bad_values_are_refused() {
    logs::listen();
    let errors = logs::errors_in(|| {
        let _ = Hitbox::ball(-1.0);
        let _ = Hitbox::capsule(f32::NAN, 1.0);
        let hitbox = Hitbox::ball(1.0).with_offset(v(2.0, 0.0));
        assert_eq!(
            hitbox.with_offset(v(f32::INFINITY, 0.0)).offset(),
            v(2.0, 0.0)
        );
    });
    assert_eq!(errors, 3);
}
