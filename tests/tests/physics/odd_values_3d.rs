//! Unusual values that the first release took.

use prediction::math::Quat;

use crate::dim3::shared::game::*;

#[test]
fn a_rotation_of_any_length_turns_a_query() {
    let mut net = net();
    let post = spawn(&mut net, wall(0.0, 3.0, PredictedCollider::ball(0.5)));
    for length in [0.01, 1.0, 100.0] {
        let upright = Quat::from_xyzw(0.0, 0.0, length, length);
        let bar = QueryShape::cuboid(Vector::new(4.0, 0.1, 0.1)).with_rotation(upright);
        let found = server(&mut net, |world| {
            queries(world).overlap(bar, Vector::ZERO, QueryFilter::default())
        });
        assert!(found.iter().map(|it| it.identity).eq([post]), "{length}");
    }
}

#[test]
fn a_query_of_a_huge_size_finds_everything() {
    let mut net = net();
    let post = spawn(&mut net, wall(0.0, 3.0, PredictedCollider::ball(0.5)));
    for shape in [
        QueryShape::ball(1e12),
        QueryShape::cuboid(Vector::splat(1e12)),
    ] {
        let found = server(&mut net, |world| {
            queries(world).overlap(shape, Vector::ZERO, QueryFilter::default())
        });
        assert!(found.iter().map(|it| it.identity).eq([post]));
    }
}
