//! Casts and overlaps.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

/// Along x: a sensor at 2, a ball at 5 in layer 2, and a box at 10.
fn range() -> (TestNet, [IdentityId; 3]) {
    let mut net = net();
    let ids = [
        wall(2.0, 0.0, PredictedCollider::ball(0.5).sensor().with_tag(1)),
        wall(
            5.0,
            0.0,
            PredictedCollider::ball(1.0).with_layers(2).with_tag(2),
        ),
        wall(
            10.0,
            3.0,
            PredictedCollider::cuboid(half(1.0, 2.0))
                .with_offset(v(0.0, -3.0))
                .with_tag(3),
        ),
    ];
    let ids = ids.map(|it| spawn(&mut net, it));
    (net, ids)
}

fn right() -> Ray {
    Ray::new(Vector::ZERO, v(3.0, 0.0))
}

fn any() -> QueryFilter {
    QueryFilter::default()
}

#[test]
fn a_ray_reports_the_nearest_hit_that_passes_its_filter() {
    let (mut net, [sensor, ball, block]) = range();
    for _before_and_after_a_step in 0..2 {
        server(&mut net, |world| {
            let physics = queries(world);
            let hit = physics.raycast(right(), f32::INFINITY, any()).unwrap();
            assert_eq!((hit.identity, hit.tag, hit.distance), (ball, 2, 4.0));
            assert_eq!((hit.point, hit.normal), (v(4.0, 0.0), v(-1.0, 0.0)));
            let first = |filter| physics.raycast(right(), 20.0, filter).map(|it| it.identity);
            assert_eq!(first(any().include_sensors()), Some(sensor));
            assert_eq!(first(any().layers(1)), Some(block));
            assert_eq!(first(any().exclude(ball)), Some(block));
            assert_eq!(first(any().exclude(ball).exclude(block)), None);
            assert_eq!(physics.raycast(right(), 3.9, any()), None);
            let all = physics.raycast_all(right(), 20.0, any().include_sensors());
            assert_eq!(
                all.iter()
                    .map(|it| (it.tag, it.distance))
                    .collect::<Vec<_>>(),
                [(1, 1.5), (2, 4.0), (3, 9.0)]
            );
            let inside = physics
                .raycast(Ray::new(v(5.0, 0.0), v(0.0, 1.0)), 1.0, any())
                .unwrap();
            assert_eq!((inside.distance, inside.normal), (0.0, v(0.0, -1.0)));
        });
        net.run_ticks(3).unwrap();
    }
}

#[test]
fn each_shape_stops_at_its_own_extent() {
    let (mut net, [_, ball, block]) = range();
    let shapes = [
        (QueryShape::ball(0.5), 0.5),
        (QueryShape::cuboid(half(0.25, 0.75)), 0.25),
        (
            QueryShape::cuboid(half(0.25, 0.75)).with_rotation(degrees(90.0)),
            0.75,
        ),
        (QueryShape::capsule(0.6, 0.2), 0.2),
        (
            QueryShape::capsule(0.6, 0.2).with_rotation(degrees(90.0)),
            0.8,
        ),
    ];
    server(&mut net, |world| {
        let physics = queries(world);
        for (shape, extent) in shapes {
            let hit = physics
                .shape_cast(shape, right(), f32::INFINITY, any())
                .unwrap();
            assert_eq!(hit.identity, ball);
            assert!((hit.distance - (4.0 - extent)).abs() < 2e-3, "{hit:?}");
            assert_near(hit.point, v(4.0, 0.0), 0.03);
            assert_near(hit.normal, v(-1.0, 0.0), 0.03);
            let all = physics.shape_cast_all(shape, right(), 20.0, any());
            assert_eq!(
                all.iter().map(|it| it.identity).collect::<Vec<_>>(),
                [ball, block]
            );
            assert!(physics.check(shape, v(4.02 - extent, 0.0), any()));
            assert!(!physics.check(shape, v(3.98 - extent, 0.0), any()));
        }
        let beside = Ray::new(v(0.0, 2.4), v(1.0, 0.0));
        assert_eq!(physics.raycast(beside, 20.0, any()), None);
        assert_eq!(
            physics
                .shape_cast(shapes[0].0, beside, 20.0, any())
                .unwrap()
                .identity,
            block
        );
    });
}

#[test]
fn overlaps_come_in_order_of_identity() {
    let (mut net, mut ids) = range();
    ids.sort();
    let found = server(&mut net, |world| {
        queries(world).overlap(QueryShape::ball(4.0), v(6.0, 0.0), any().include_sensors())
    });
    assert_eq!(found.iter().map(|it| it.identity).collect::<Vec<_>>(), ids);
}

#[test]
fn queries_follow_teleports_and_despawns_without_a_step() {
    let mut net = net();
    let ids: Vec<_> = (0..40)
        .map(|index| spawn(&mut net, cube(index as f32 * 3.0, 50.0)))
        .collect();
    net.run_ticks(5).unwrap();
    let cast = |net: &mut TestNet| {
        server(net, |world| {
            queries(world)
                .raycast(right(), 99.0, any())
                .map(|it| it.identity)
        })
    };
    for id in ids {
        assert_eq!(cast(&mut net), None);
        edit(&mut net, id, |it: &mut Prop| {
            it.body.set_position(v(7.0, 0.0))
        });
        assert_eq!(cast(&mut net), Some(id));
        server(&mut net, |world| world.despawn(id));
    }
}

/// Measures the distance to whatever is below.
#[predicted]
struct Gauge(f32);

#[identity]
impl PredictedIdentity for Gauge {
    fn simulate(&mut self, sim: &mut Sim) {
        let hit = queries(sim).raycast(Ray::new(v(0.0, 10.0), v(0.0, -1.0)), 1e4, any());
        self.0 += hit.map_or(0.0, |it| it.distance);
    }
}

#[test]
fn a_replay_sees_colliders_where_the_rollback_put_them() {
    let mut net = TestNet::new(|| game().identity::<Gauge>(), link()).unwrap();
    let client = net.connect().unwrap();
    spawn(&mut net, Noise(0));
    let gauge = spawn(&mut net, Gauge(0.0));
    let mut lift = prop(
        PredictedRigidbody::kinematic(),
        PredictedCollider::ball(0.5),
    );
    lift.drive = v(0.0, -30.0);
    spawn(&mut net, lift);
    net.run_ticks(30).unwrap();
    let predicted = net.client(client).current::<Gauge>(gauge).unwrap().0;
    net.run_ticks(net.client(client).local_tick() - net.server().local_tick())
        .unwrap();
    assert!(predicted > 0.0);
    assert_eq!(predicted, net.server().current::<Gauge>(gauge).unwrap().0);
}

#[test]
#[should_panic(expected = "add `.plugin(Physics")]
fn a_query_without_the_plugin_says_what_to_add() {
    let mut net = TestNet::new(|| Game::new("bare"), link()).unwrap();
    server(&mut net, |world| {
        queries(world).raycast(right(), 1.0, any())
    });
}
