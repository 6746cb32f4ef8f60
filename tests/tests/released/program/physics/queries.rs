//! Rays, casts and overlaps, on primitives and on assets.

use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::dim::{Collider, Hit, Line, Overlap, Physics, Shape, Vector, assets, queries, turn, xy};
use super::{assert_close, game, game_with, place};
use crate::program::support::{Outcome, assert_near, serve, spawn};

fn tags(hits: Vec<Hit>) -> Vec<u32> {
    hits.iter().map(|hit| hit.tag).collect()
}

/// It adds a collider as a dynamic module, which is static geometry at the origin.
#[predicted]
struct Builder;

#[identity]
impl PredictedIdentity for Builder {
    fn initialize(&mut self, sim: &mut Sim) {
        sim.add_module(Collider::ball(1.0).with_offset(xy(15.0, 0.0)).with_tag(3).sensor());
    }
}

#[test]
fn queries_find_what_their_filter_lets_in() -> Outcome {
    let mut net = serve(|| game().identity::<Builder>().dynamic_module::<Collider>())?;
    let near = place(&mut net, 5.0, 0.0, Collider::ball(1.0).with_tag(1))?;
    place(&mut net, 10.0, 0.0, Collider::cuboid(Vector::ONE).with_tag(2).with_layers(2))?;
    spawn(&mut net, Builder)?;
    net.run_ticks(3)?;
    Ok(net.server_mut().with_world(|world| {
        let (physics, all) = (queries(world), QueryFilter::default);
        assert_eq!(physics.gravity(), xy(0.0, -9.81));
        let ray = Line::new(Vector::ZERO, xy(3.0, 0.0));
        assert_eq!((ray.origin(), ray.direction(), ray.point_at(2.0)), (Vector::ZERO, Vector::X, xy(2.0, 0.0)));

        let hit = physics.raycast(ray, 100.0, all()).unwrap();
        assert_eq!((hit.identity, hit.tag), (near, 1));
        assert_near(hit.distance, 4.0, 0.01);
        assert_close(hit.point, xy(4.0, 0.0), 0.01);
        assert_close(hit.normal, Vector::NEG_X, 0.01);
        assert!(physics.raycast(ray, 3.0, all()).is_none());
        assert_eq!(tags(physics.raycast_all(ray, f32::INFINITY, all())), [1, 2]);
        assert_eq!(tags(physics.raycast_all(ray, 100.0, all().include_sensors())), [1, 2, 3]);
        assert_eq!(tags(physics.raycast_all(ray, 100.0, all().exclude(near))), [2]);
        assert_eq!(tags(physics.raycast_all(ray, 100.0, all().layers(2))), [2]);

        let lying = Shape::capsule(1.0, 0.5).with_rotation(turn(90.0));
        for (shape, distance) in [(Shape::ball(0.5), 3.5), (Shape::cuboid(Vector::ONE), 3.0), (lying, 2.5)] {
            assert_near(physics.shape_cast(shape, ray, 100.0, all()).unwrap().distance, distance, 0.02);
            assert_eq!(tags(physics.shape_cast_all(shape, ray, 100.0, all())), [1, 2]);
            let found: Vec<Overlap> = physics.overlap(shape, xy(5.0, 1.0), all());
            assert_eq!((found.len(), found[0].identity, found[0].tag), (1, near, 1));
            assert!(physics.check(shape, xy(5.0, 1.0), all()) && !physics.check(shape, Vector::ZERO, all()));
        }
    })?)
}

#[test]
fn each_kind_of_asset_is_met_where_it_is() -> Outcome {
    for asset in assets() {
        let mut net = serve(move || game_with(Physics::default().asset("rock", asset.clone())))?;
        place(&mut net, 0.0, 0.0, Collider::asset("rock"))?;
        net.run_ticks(3)?;
        let down = Line::new(xy(0.3, 5.0), Vector::NEG_Y);
        let hit = net.server_mut().with_world(|world| queries(world).raycast(down, 10.0, QueryFilter::default()))?;
        assert_near(hit.unwrap().distance, 4.0, 0.01);
    }
    Ok(())
}
