//! Poses, their accuracy, and smoothing.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::{Pose, Smoothing};

use super::support::{Marker, Outcome, assert_near, converge, edit, join, run_until, serve, spawn};

fn markers() -> Game {
    Game::new("markers").identity::<Marker>()
}

#[test]
fn a_relative_pose_is_drawn_on_its_parent() -> Outcome {
    let mut net = serve(markers)?;
    let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let base = PredictedTransform::at(Vec3::X * 10.0).with_rotation(turn);
    let parent = spawn(&mut net, Marker(base))?;
    let offset = PredictedTransform::at(Vec3::X).relative();
    let child = net.server_mut().with_world(|world| world.spawn(Marker(offset)).parent(parent).id())?;
    let (client, _) = join(&mut net)?;

    let place = Vec3::new(10.0, 1.0, 0.0);
    let world: Pose = net.server_mut().with_world(|world| world.world_pose(child))??;
    assert!(world.position.abs_diff_eq(place, 1e-4) && world.rotation.abs_diff_eq(base.rotation(), 1e-4));
    assert!(net.client(client).view_of::<Marker>(child)?.0.position().abs_diff_eq(place, 1e-4));
    assert_eq!(net.client(client).current::<Marker>(child)?.0.position(), Vec3::X);
    assert!(base.pose().transform_point(Vec3::X).abs_diff_eq(place, 1e-4));
    assert!((base.pose().inverse() * world).position.abs_diff_eq(Vec3::X, 1e-4));

    let mut loose = offset;
    loose.set_relative(false);
    loose.set_pose(Pose::IDENTITY);
    loose.set_position(Vec3::NAN);
    assert!(offset.is_relative() && !loose.is_relative() && loose.pose() == Pose::IDENTITY);
    Ok(())
}

#[test]
fn accuracy_bounds_what_is_sent() -> Outcome {
    let mut net = serve(markers)?;
    let (client, _) = join(&mut net)?;
    for (accuracy, tolerance) in [(FloatAccuracy::Full, 0.0), (FloatAccuracy::Medium, 0.001), (FloatAccuracy::Low, 0.032)] {
        let id = spawn(&mut net, Marker(PredictedTransform::at(Vec3::X * 49.87654).with_accuracy(accuracy)))?;
        converge(&mut net)?;
        let sent = net.client(client).verified::<Marker>(id)?.0;
        assert_near(sent.position().x, 49.87654, tolerance);
        assert_eq!((sent.accuracy(), sent.position().x == 49.87654), (accuracy, tolerance == 0.0));
        assert_eq!(net.server().current::<Marker>(id)?.0.position().x, 49.87654);
    }
    Ok(())
}

#[predicted]
struct Puck(#[module] PredictedTransform);

struct Teleport;
impl Signal for Teleport {}

#[identity]
impl PredictedIdentity for Puck {
    #[on]
    fn teleport(&mut self, _: &Teleport, sim: &mut Sim) {
        sim.reset_interpolation();
    }
}

/// Whether a client draws over half of an unforeseen move of 2 m and half a radian, a quarter of a second
/// after it heard: the position, then the rotation.
fn is_mostly_drawn(
    game: impl Fn(Game) -> Game + Send + Sync + 'static,
    along_with: fn(&mut ServerWorld, IdentityId),
) -> Outcome<[bool; 2]> {
    let mut net = serve(move || game(Game::new("pucks").identity::<Puck>()))?;
    let id = spawn(&mut net, Puck(PredictedTransform::default()))?;
    let (client, _) = join(&mut net)?;
    edit(&mut net, id, |it: &mut Puck| it.0.set_pose(Pose::new(Vec3::X * 2.0, Quat::from_rotation_y(0.5))))?;
    net.server_mut().with_world(|world| along_with(world, id))?;
    run_until(&mut net, |net| net.client(client).current::<Puck>(id).unwrap().0.position().x == 2.0)?;
    net.run_ticks(15)?;
    let drawn = net.client(client).view_of::<Puck>(id)?.0;
    Ok([drawn.position().x > 1.0, drawn.rotation().angle_between(Quat::IDENTITY) > 0.25])
}

#[test]
fn smoothing_follows_its_settings() -> Outcome {
    let with = |smoothing| is_mostly_drawn(move |game| game.smoothing(smoothing), |_, _| ());
    let slow = Smoothing::default().position_rate(0.5..=0.5).rotation_rate(0.5..=0.5);
    assert_eq!(with(slow)?, [false, false]);
    assert_eq!(with(Smoothing::off())?, [true, true]);
    assert!(with(slow.position_thresholds(0.01..=1.0))?[0]);
    assert!(with(slow.rotation_thresholds(1.0..=10.0))?[1]);

    let rising = Smoothing::default().position_rate(0.5..=20.0).rotation_rate(0.5..=20.0);
    assert_eq!(with(rising.position_blend(0.1..=0.2).rotation_blend(40.0..=50.0))?, [true, false]);
    assert_eq!(with(rising.position_blend(3.0..=4.0).rotation_blend(1.0..=2.0))?, [false, true]);

    let for_type = move |game: Game| game.smoothing(Smoothing::off()).smoothing_for::<Puck>(slow);
    assert_eq!(is_mostly_drawn(for_type, |_, _| ())?, [false, false]);
    assert_eq!(is_mostly_drawn(for_type, |world, id| world.reset_interpolation_of(id))?, [true, true]);
    assert_eq!(is_mostly_drawn(for_type, |world, id| world.signal(id, Teleport))?, [true, true]);
    Ok(())
}

#[test]
fn a_held_view_stands_still() -> Outcome {
    let mut net = serve(markers)?;
    let id = spawn(&mut net, Marker(PredictedTransform::default()))?;
    let (client, _) = join(&mut net)?;
    edit(&mut net, id, |it: &mut Marker| it.0.set_position(Vec3::X))?;
    for (held, x) in [(true, 0.0), (false, 1.0)] {
        net.client_mut(client).hold_view(id, held);
        net.run_ticks(240)?;
        assert_near(net.client(client).view_of::<Marker>(id)?.0.position().x, x, 0.03);
    }
    Ok(())
}
