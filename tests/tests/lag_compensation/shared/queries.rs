//! Every query, against the past and the walls of the present.

use prediction::ViewTick;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::dim::{Collider, Physics, Ray, Shape, half_extents, live, past, v};
use super::game::{
    HALF_WIDTH, LANE, Log, Prop, STRIDE, Shooter, Target, Trigger, any, plate, up_from,
};
use super::nets::TappedNet;
use super::shooting_range::{POLICIES, ShootingRange, link};

/// How many ticks the shooter's view is behind the newest poses.
const BEHIND: f32 = 5.5;

fn range() -> ShootingRange<TappedNet> {
    ShootingRange::with_view_delay(f64::from(BEHIND) + 1.0)
}

fn add<T: PredictedIdentity>(range: &mut ShootingRange<TappedNet>, state: T) -> IdentityId {
    range.spawn(state, PredictionPolicy::FullPrediction)
}

fn look<R>(
    range: &mut ShootingRange<TappedNet>,
    query: impl FnOnce(&ServerWorld<'_>, ViewTick) -> R,
) -> R {
    let player = range.player();
    range.world(|world| {
        query(
            world,
            world
                .lag_compensation_tick_of(player, world.tick())
                .unwrap(),
        )
    })
}

/// The x of a target now, and when it was seen.
fn places(world: &ServerWorld<'_>, id: IdentityId) -> (f32, f32) {
    let now = world.get::<Target>(id).unwrap().body.position().x;
    (now, now - BEHIND * STRIDE)
}

/// Each with how far it reaches along y.
fn shapes() -> [(Shape, f32); 3] {
    [
        (Shape::ball(0.25), 0.25),
        (Shape::cuboid(half_extents(0.2, 0.4)), 0.4),
        (Shape::capsule(0.5, 0.25), 0.75),
    ]
}

#[test]
fn a_ray_meets_targets_only_where_they_were() {
    let mut range = range();
    let near = add(
        &mut range,
        Target::crossing(0.0, LANE).with(plate().with_tag(7)),
    );
    let far = add(
        &mut range,
        Target::crossing(0.0, 15.0).with(Collider::asset("hull")),
    );
    range.run_seconds(1);
    look(&mut range, |world, seen| {
        let ((now, then), past) = (places(world, near), past(world));
        let hit = past.raycast(seen, up_from(then), 50.0, any()).unwrap();
        assert_eq!((hit.identity, hit.tag, hit.distance), (near, 7, 9.5));
        assert_eq!((hit.point, hit.normal), (v(then, 9.5), v(0.0, -1.0)));
        let all = past.raycast_all(seen, up_from(then), 50.0, any());
        assert_eq!((all.len(), all[0], all[1].identity), (2, hit, far));
        assert_eq!(past.raycast_all(seen, up_from(then), 12.0, any()), [hit]);
        assert_eq!(past.raycast(seen, up_from(then), 9.4, any()), None);
        assert_eq!(past.raycast(seen, up_from(now), 50.0, any()), None);
        assert_eq!(live(world).raycast_all(up_from(now), 50.0, any()).len(), 2);

        let scene = past.try_resolve(seen).unwrap();
        assert_eq!(scene.raycast(up_from(then), 50.0, any()), Some(hit));
        let position = scene.pose_of(far).unwrap().position;
        assert!(position.abs_diff_eq(Vec3::new(then, 15.0, 0.0), 1e-3));
        assert_eq!(scene.pose_of(world.ids::<Shooter>()[0]), None);
    });
}

#[test]
fn shapes_are_cast_and_overlapped_in_the_past() {
    let mut range = range();
    let ids = [LANE, 11.1].map(|y| add(&mut range, Target::crossing(0.0, y)));
    range.run_seconds(1);
    look(&mut range, |world, seen| {
        let ((now, then), past) = (places(world, ids[0]), past(world));
        for (shape, reach) in shapes() {
            let hit = past
                .shape_cast(seen, shape, up_from(then), 50.0, any())
                .unwrap();
            assert_eq!(hit.identity, ids[0]);
            assert!((hit.distance + reach - 9.5).abs() < 0.01, "{hit:?}");
            assert!(
                (hit.point.y - 9.5).abs() < 0.01 && hit.normal.y < -0.99,
                "{hit:?}"
            );
            let all = past.shape_cast_all(seen, shape, up_from(then), 50.0, any());
            assert_eq!((all.len(), all[0], all[1].identity), (2, hit, ids[1]));
            assert_eq!(
                past.shape_cast(seen, shape, up_from(now), 50.0, any()),
                None
            );
            assert_eq!(
                past.shape_cast_all(seen, shape, up_from(now), 50.0, any()),
                []
            );

            let found = past.overlap(seen, shape, v(then, 10.55), any());
            assert!(found.is_sorted_by_key(|it| (it.identity, it.tag)) && found.len() == 2);
            assert!(
                ids.iter()
                    .all(|id| found.iter().any(|it| it.identity == *id))
            );
            assert!(past.check(seen, shape, v(then, LANE), any()));
            assert_eq!(past.overlap(seen, shape, v(now, LANE), any()), []);
            assert!(!past.check(seen, shape, v(now, LANE), any()));
            // Within the bounds of the sweep, but beside the blended pose.
            assert!(!past.check(seen, shape, v(then + 0.4, LANE), any()));
        }
    });
}

#[test]
fn filters_apply_to_targets_and_to_walls() {
    let mut range = range();
    let target = add(
        &mut range,
        Target::crossing(0.0, LANE).with(plate().with_layers(0b10)),
    );
    let sensor = add(
        &mut range,
        Target::crossing(0.0, 5.0).with(plate().sensor()),
    );
    let wall = add(
        &mut range,
        Prop::wall(0.0, 20.0, Collider::cuboid(half_extents(500.0, 0.5))),
    );
    range.run_seconds(1);
    look(&mut range, |world, seen| {
        let ray = up_from(places(world, target).1);
        let found = |filter| {
            let hits = past(world).raycast_all(seen, ray, 50.0, filter);
            hits.iter().map(|it| it.identity).collect::<Vec<_>>()
        };
        assert_eq!(found(any()), [target, wall]);
        assert_eq!(found(any().include_sensors()), [sensor, target, wall]);
        assert_eq!(found(any().layers(0b10)), [target]);
        assert_eq!(found(any().layers(0b01)), [wall]);
        assert_eq!(found(any().exclude(target)), [wall]);
        assert_eq!(found(any().exclude(target).exclude(wall)), []);
    });
}

#[test]
fn a_wall_blocks_where_it_is_now() {
    for policy in POLICIES {
        let mut range = ShootingRange::new(link(200), 60);
        let target = range.launch(policy);
        let long = Collider::cuboid(half_extents(1000.0, 0.5));
        let wall = range.spawn(Prop::wall(0.0, 20.0, long), POLICIES[0]);
        (0..60).for_each(|_| {
            range.aim(
                target,
                Trigger {
                    hold: true,
                    ..Trigger::default()
                },
            )
        });
        range.world(|world| {
            let wall = world.get_mut::<Prop>(wall).unwrap();
            wall.transform.set_position(Vec3::Y * 5.0);
        });
        let moved = range.net.server().local_tick() + 1;
        (0..30).for_each(|_| {
            range.aim(
                target,
                Trigger {
                    hold: true,
                    ..Trigger::default()
                },
            )
        });
        let shots = range.server_log.all();
        assert!(shots[0].tick < moved && shots.len() > 70);
        for shot in shots {
            assert_eq!(
                shot.victim(),
                Some(if shot.tick < moved { target } else { wall })
            );
        }
    }
}

#[test]
fn a_spinning_target_is_hit_at_the_tip_of_its_arc() {
    for turn in [0.3, 1.0, 2.9] {
        let mut range = range();
        let tip = Collider::ball(HALF_WIDTH).with_offset(v(5.0, 0.0));
        let prop = add(
            &mut range,
            Prop {
                turn,
                stride: STRIDE,
                ..Prop::target(0.0, LANE, tip)
            },
        );
        range.run_seconds(1);
        for _ in 0..50 {
            range.render_frame();
            look(&mut range, |world, seen| {
                let now = world.get::<Prop>(prop).unwrap().transform.pose();
                let arm = now.rotation * Vec3::X * 5.0;
                let tip = now.position - Vec3::X * BEHIND * STRIDE + arm.rotate_z(-BEHIND * turn);
                assert!(past(world).check(seen, Shape::ball(0.01), v(tip.x, tip.y), any()));
            });
        }
    }
}

#[test]
fn among_a_crowd_the_past_answers_as_the_live_world_did() {
    let mut range = ShootingRange::with_view_delay(6.0);
    for i in 0..300_u16 {
        let collider = [plate(), Collider::ball(0.4), Collider::capsule(0.5, 0.2)];
        let collider = collider[usize::from(i % 3)]
            .clone()
            .with_offset(v(0.5, 0.0));
        let prop = Prop {
            stride: f32::from(i % 7) * 0.05 - 0.15,
            turn: f32::from(i % 5) * 0.2,
            ..Prop::target(
                f32::from(i % 20) * 2.0 - 20.0,
                f32::from(i / 20) * 2.0 + 3.0,
                collider,
            )
        };
        add(&mut range, prop);
    }
    range.run_seconds(1);
    let rays = || (-100..100_i16).map(|i| Ray::new(v(0.0, 0.0), v(f32::from(i), 70.0)));
    let then: Vec<_> = look(&mut range, |world, _| {
        rays()
            .map(|ray| live(world).raycast_all(ray, 99.0, any()))
            .collect()
    });
    assert!(then.iter().map(Vec::len).sum::<usize>() > 500);
    (0..5).for_each(|_| range.render_frame());
    look(&mut range, |world, seen| {
        for (ray, hits) in rays().zip(then) {
            assert_eq!(
                past(world).raycast(seen, ray, 99.0, any()),
                hits.first().copied()
            );
            assert_eq!(past(world).raycast_all(seen, ray, 99.0, any()), hits);
        }
    });
}

#[test]
fn a_query_moves_nothing_and_fires_no_signal() {
    let run = |querying: bool| {
        let mut range = range();
        let target = add(&mut range, Target::crossing(0.0, LANE));
        add(
            &mut range,
            Prop::wall(10.0, LANE, Collider::ball(0.5).sensor()),
        );
        let mut trace = Vec::new();
        for _ in 0..60 {
            range.render_frame();
            trace.push(look(&mut range, |world, seen| {
                let (now, then) = places(world, target);
                if querying {
                    let ball = Shape::ball(1.0);
                    let _ = past(world).shape_cast_all(
                        seen,
                        ball,
                        up_from(then),
                        50.0,
                        any().include_sensors(),
                    );
                }
                let triggers = world.get::<Target>(target).unwrap().triggers;
                (
                    now,
                    triggers,
                    live(world).raycast(up_from(now), 50.0, any()),
                )
            }));
        }
        trace
    };
    let quiet = run(false);
    assert_eq!(quiet.last().unwrap().1, 1);
    assert_eq!(run(true), quiet);
}

#[test]
fn bad_values_find_nothing_and_spoil_nothing() {
    let mut range = range();
    let sound = [0.0; 4].map(|x| add(&mut range, Prop::target(x, LANE, plate())));
    add(&mut range, Prop::target(0.0, 5.0, Collider::ball(f32::NAN)));
    range.run_seconds(1);
    look(&mut range, |world, seen| {
        let past = past(world);
        let hit = past.raycast(seen, up_from(0.0), f32::INFINITY, any());
        assert_eq!(hit.map(|it| it.identity), sound.into_iter().min());
        assert_eq!(past.raycast(seen, up_from(f32::NAN), 50.0, any()), None);
        assert_eq!(past.raycast_all(seen, up_from(0.0), f32::NAN, any()), []);
        assert_eq!(
            past.raycast(seen, Ray::new(v(0.0, LANE), v(0.0, 0.0)), 50.0, any()),
            None
        );
        assert_eq!(
            past.overlap(seen, Shape::ball(-1.0), v(0.0, LANE), any()),
            []
        );
        assert!(!past.check(seen, Shape::ball(1.0), v(f32::NAN, LANE), any()));
    });
}

#[predicted]
struct Wall {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: Collider,
}

#[identity]
impl PredictedIdentity for Wall {}

#[test]
fn a_game_without_targets_still_has_its_walls() {
    let log = Log::default();
    let shared = log.clone();
    let game = move || {
        let game = Game::new("walls")
            .plugin(Physics::default())
            .resource(shared.clone());
        game.identity::<Wall>()
            .identity::<Shooter>()
            .on_join(|world, join| {
                let transform = PredictedTransform::at(Vec3::Y * LANE);
                world.spawn(Wall {
                    transform,
                    collider: plate(),
                });
                world.spawn(Shooter::default()).owner(join.player());
            })
    };
    let mut net = TestNet::hosted(game, link(0)).unwrap();
    net.server_mut().set_input(Trigger {
        hold: true,
        ..Trigger::default()
    });
    net.run_ticks(5).unwrap();
    assert_eq!(log.all().last().unwrap().hit.unwrap().distance, 9.5);
}
