//! Hulls, meshes and height fields.

use prediction::JoinRequest;
use prediction::math::{Vec2, Vec3};
use prediction::testing::TestNet;
use prediction_physics::prelude::*;

use crate::{dim2, dim3};

/// Drops a hull on each kind of ground, whose top at x = 6 is at the given height.
macro_rules! hulls_rest_on {
    ($dim:ident, $physics:expr, $grounds:expr) => {{
        use $dim::shared::game::{self, v};
        for (key, height) in $grounds {
            let physics = $physics.clone();
            let mut net =
                TestNet::new(move || game::game_with(physics.clone()), game::link()).unwrap();
            let client = net.connect().unwrap();
            game::spawn(
                &mut net,
                game::wall(0.0, 0.0, game::PredictedCollider::asset(key)),
            );
            let body = game::PredictedRigidbody::dynamic().at(v(6.0, 4.0));
            let id = game::spawn(
                &mut net,
                game::prop(body, game::PredictedCollider::asset("die")),
            );
            net.run_ticks(240).unwrap();
            game::assert_near(
                game::body(net.client(client), id).position(),
                v(6.0, height + 0.5),
                0.05,
            );
            net.assert_converged();
        }
    }};
}

fn die() -> ColliderAsset {
    let corner =
        |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    ColliderAsset::convex_hull(&(0..8).map(corner).collect::<Vec<_>>())
}

#[test]
fn hulls_rest_on_meshes_and_height_fields_in_3d() {
    let corners =
        [(-9.0, -9.0), (-9.0, 9.0), (19.0, 9.0), (19.0, -9.0)].map(|(x, z)| Vec3::new(x, 1.0, z));
    let heights = [[0.0, 0.0, 1.0, 1.0]; 2];
    let physics = Physics3d::default()
        .asset("die", die())
        .asset(
            "deck",
            ColliderAsset::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]),
        )
        .asset(
            "hill",
            ColliderAsset::height_field(heights.as_flattened(), 4, Vec3::new(18.0, 2.0, 9.0)),
        );
    hulls_rest_on!(dim3, physics, [("deck", 1.0), ("hill", 2.0)]);
}

#[test]
fn hulls_rest_on_meshes_and_height_fields_in_2d() {
    let square = [(-0.5, -0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, 0.5)].map(Vec2::from);
    let physics = Physics2d::default()
        .asset("die", ColliderAsset2D::convex_hull(&square))
        .asset(
            "deck",
            ColliderAsset2D::mesh(&[Vec2::new(-9.0, 1.0), Vec2::new(9.0, 1.0)], &[[0, 1]]),
        )
        .asset(
            "hill",
            ColliderAsset2D::height_field(&[0.0, 0.0, 1.0, 1.0], Vec2::new(18.0, 2.0)),
        );
    hulls_rest_on!(dim2, physics, [("deck", 1.0), ("hill", 2.0)]);
}

#[test]
fn a_client_with_other_settings_or_assets_is_refused_with_the_cause() {
    use dim3::shared::game::{game_with, link};
    let hill = |top| ColliderAsset::height_field(&[0.0, 0.0, 0.0, top], 2, Vec3::ONE);
    let physics = move |top| Physics3d::default().asset("hill", hill(top));
    for (other, cause) in [
        (physics(2.0), "hill"),
        (physics(1.0).gravity(Vec3::ZERO), "gravity"),
    ] {
        let mut net = TestNet::new(move || game_with(physics(1.0)), link()).unwrap();
        let error = net
            .connect_with(game_with(other), JoinRequest::default())
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn bad_data_and_unknown_keys_are_errors_that_name_the_asset() {
    use dim3::shared::game::{game_with, link, net, spawn, wall};
    for (asset, cause) in [
        (
            ColliderAsset::mesh(&Vec3::AXES, &[[0, 1, 3]]),
            "mesh `bad` has the index 3",
        ),
        (
            ColliderAsset::mesh(&Vec3::AXES, &[]),
            "mesh `bad` has no indices",
        ),
        (ColliderAsset::mesh(&Vec3::AXES, &[[0, 0, 0]]), "mesh `bad`"),
        (
            ColliderAsset::height_field(&[0.0; 5], 2, Vec3::ONE),
            "height field `bad` needs",
        ),
        (
            ColliderAsset::height_field(&[f32::NAN; 4], 2, Vec3::ONE),
            "finite heights",
        ),
    ] {
        let game = move || game_with(Physics3d::default().asset("bad", asset.clone()));
        let error = TestNet::new(game, link()).expect_err(cause);
        assert!(error.to_string().contains(cause), "{error}");
    }
    let mut net = net();
    spawn(&mut net, wall(0.0, 0.0, PredictedCollider::asset("cave")));
    let error = net.run_ticks(1).unwrap_err();
    assert!(error.to_string().contains("`cave`"), "{error}");
}
