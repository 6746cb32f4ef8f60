//! Physics across a save: bit for bit in the release that wrote it, and closely in any other.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;
use prediction_tests::support::files::{nowhere, restore, run};
use prediction_tests::support::modes;
use prediction_tests::support::net::{TICK, assert_names, ms};

#[predicted]
struct Block {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    enters: u32,
    exits: u32,
}

#[identity]
impl PredictedIdentity for Block {
    #[on]
    fn enter(&mut self, _: &CollisionEnter, _: &mut Sim) {
        self.enters += 1;
    }

    #[on]
    fn exit(&mut self, _: &CollisionExit, _: &mut Sim) {
        self.exits += 1;
    }
}

#[predicted]
struct Floor {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Floor {}

fn game_with(physics: Physics3d) -> Game {
    modes::game("pile").plugin(physics).timeout(ms(1000))
}

fn game() -> Game {
    (game_with(Physics3d::default()).identity::<Block>()).identity::<Floor>()
}

/// The same, as a release that can't use rapier's saved state sees it.
fn rebuilding() -> Game {
    game().plugin(Physics3d::default().rebuild_on_restore(true))
}

fn deck(height: f32) -> ColliderAsset {
    let corners = [(-30.0, -30.0), (-30.0, 30.0), (30.0, 30.0), (30.0, -30.0)];
    let corners = corners.map(|(x, z)| Vec3::new(x, height, z));
    ColliderAsset::mesh(&corners, &[[0, 1, 2], [0, 2, 3]])
}

/// Blocks that fall on a floor which is an asset of the level.
fn scene(places: impl Iterator<Item = Vec3>) -> PredictionManager {
    let mut server = PredictionManager::server(game(), nowhere()).unwrap();
    server.add_asset("deck", deck(0.0)).unwrap();
    let build = |world: &mut ServerWorld| {
        world.change_level("yard", []);
        world.spawn(Floor {
            transform: PredictedTransform::default(),
            collider: PredictedCollider::asset("deck"),
        });
        for place in places {
            world.spawn(Block {
                body: PredictedRigidbody::dynamic().at(place),
                collider: PredictedCollider::cuboid(Vec3::ONE),
                enters: 0,
                exits: 0,
            });
        }
    };
    server.with_world(build).unwrap();
    server
}

fn pile() -> PredictionManager {
    let place = |it: u8| {
        Vec3::new(
            f32::from(it % 3) * 0.6,
            1.0 + f32::from(it) * 2.1,
            f32::from(it % 4) * 0.3,
        )
    };
    scene((0..20).map(place))
}

fn tower() -> PredictionManager {
    scene((0..3_u8).map(|it| Vec3::Y * (1.0 + f32::from(it) * 2.1)))
}

fn reopened(game: Game, first: &PredictionManager) -> PredictionManager {
    let mut second = restore(game, &first.save().unwrap()).unwrap();
    second.add_asset("deck", deck(0.0)).unwrap();
    second
}

fn blocks(server: &PredictionManager) -> Vec<(Vec3, bool, u32, u32)> {
    let all = server.ids::<Block>().into_iter();
    let all = all.map(|id| server.current::<Block>(id).unwrap());
    all.map(|it| {
        (
            it.body.position(),
            it.body.is_sleeping(),
            it.enters,
            it.exits,
        )
    })
    .collect()
}

#[test]
fn a_tumbling_pile_goes_on_bit_for_bit() {
    let mut differs_when_rebuilt = false;
    for saved_at in [0, 1, 70, 150] {
        let mut first = pile();
        run(&mut first, saved_at);
        let [mut second, mut rebuilt] = [game(), rebuilding()].map(|it| reopened(it, &first));
        for server in [&mut first, &mut second, &mut rebuilt] {
            run(server, 200);
        }
        assert_eq!(blocks(&second), blocks(&first));
        differs_when_rebuilt |= blocks(&rebuilt) != blocks(&first);
    }
    assert!(differs_when_rebuilt, "the pile is too tame to tell");
}

#[test]
fn a_rebuilt_world_goes_on_closely_and_repeats_no_contact() {
    let renumbered = || (game_with(Physics3d::default()).identity::<Floor>()).identity::<Block>();
    for (saved_at, game) in [50, 300]
        .into_iter()
        .flat_map(|it| [(it, rebuilding()), (it, renumbered())])
    {
        let mut first = tower();
        run(&mut first, saved_at);
        let mut second = reopened(game, &first);
        for ticks in [1, 5, 300] {
            run(&mut first, ticks);
            run(&mut second, ticks);
            for (a, b) in blocks(&first).into_iter().zip(blocks(&second)) {
                assert!(a.0.distance(b.0) < 0.01, "{saved_at}: {a:?} {b:?}");
                assert_eq!((a.1, a.2, a.3), (b.1, b.2, b.3), "{saved_at}");
            }
        }
    }
}

#[test]
fn a_restored_match_waits_for_its_assets_and_then_says_so() {
    let mut first = tower();
    run(&mut first, 30);
    let mut second = restore(game(), &first.save().unwrap()).unwrap();
    assert_eq!(second.level_to_load(), Some("yard"));
    assert_eq!(Vec::from_iter(second.missing_assets()), ["deck"]);
    assert_names(second.finish_loading("yard").unwrap_err(), &["deck"]);
    assert_names(second.with_world(|_| ()).unwrap_err(), &["deck"]);
    run(&mut second, 59);
    assert_names(second.update(2 * TICK).unwrap_err(), &["add_asset", "deck"]);
    assert_eq!(second.local_tick(), 30);

    // A save made meanwhile still knows of them.
    let mut third = reopened(game(), &second);
    third.finish_loading("yard").unwrap();
    run(&mut first, 50);
    run(&mut third, 50);
    assert_eq!(blocks(&third), blocks(&first));
}

#[test]
fn an_asset_that_has_changed_since_the_save_takes_effect() {
    let mut first = tower();
    run(&mut first, 30);
    let mut second = restore(game(), &first.save().unwrap()).unwrap();
    second.add_asset("deck", deck(-3.0)).unwrap();
    run(&mut second, 200);
    let drop = blocks(&first)[0].0.y - blocks(&second)[0].0.y;
    assert!((drop - 3.0).abs() < 0.05, "{drop}");
}
