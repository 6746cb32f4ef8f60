//! What clients predict, relay and correct softly.

use prediction::SoftCorrection;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use super::support::{Marker, Outcome, assert_near, converge, edit, join, ms, run_until, serve, spawn};

#[predicted]
#[derive(Default)]
struct Clock {
    #[module]
    transform: PredictedTransform,
    tick: u64,
}

#[identity]
impl PredictedIdentity for Clock {
    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn simulate(&mut self, sim: &mut Sim) {
        self.tick = sim.tick();
        self.transform.set_position(Vec3::X * 0.01 * self.tick as f32);
    }
}

#[test]
fn a_policy_decides_whether_a_client_draws_the_future_or_the_past() -> Outcome {
    let mut net = TestNet::new(|| Game::new("clocks").identity::<Clock>(), Link::default().rtt(ms(200)))?;
    let ((owner, player), (other, _)) = (join(&mut net)?, join(&mut net)?);
    let id = spawn(&mut net, Clock::default())?;
    net.server_mut().with_world(|world| world.set_owner(id, player))?;
    assert_eq!(net.server().policy_of(id), Some(PredictionPolicy::PredictedIfOwned));
    for (policy, ahead) in [
        (PredictionPolicy::PredictedIfOwned, [true, false]),
        (PredictionPolicy::FullPrediction, [true, true]),
        (PredictionPolicy::ServerRelay, [false, false]),
    ] {
        net.server_mut().with_world(|world| world.set_policy(id, policy))?;
        net.run_ticks(120)?;
        let drawn = [owner, other].map(|client| net.client(client).view_of::<Clock>(id).unwrap().tick);
        assert_eq!(drawn.map(|tick| tick > net.server().local_tick()), ahead, "{policy:?}");
    }
    converge(&mut net)
}

#[test]
fn a_child_follows_its_parents_policy() -> Outcome {
    let mut net = serve(|| Game::new("family").identity::<Marker>())?;
    let (client, _) = join(&mut net)?;
    let fallback = PredictionPolicy::PredictedIfOwnedWithSoftFallback;
    let marker = || Marker(PredictedTransform::default());
    let parent = net.server_mut().with_world(|world| world.spawn(marker()).policy(fallback).id())?;
    let child = net.server_mut().with_world(|world| world.spawn(marker()).policy(PredictionPolicy::ServerRelay).id())?;
    net.server_mut().with_world(|world| {
        world.set_parent(child, parent);
        world.set_policy(child, None);
        world.set_owner(child, None);
    })?;
    converge(&mut net)?;
    assert_eq!((net.server().policy_of(child), net.client(client).parent_of(child)), (Some(fallback), Some(parent)));
    Ok(())
}

/// How much of an unforeseen move of 2 m and one radian a client has taken, half a second after it heard.
fn share_corrected(game: impl Fn(Game) -> Game + Send + Sync + 'static) -> Outcome<[f32; 2]> {
    let mut net = serve(move || game(Game::new("soft").identity::<Marker>()))?;
    let (client, _) = join(&mut net)?;
    let id = spawn(&mut net, Marker(PredictedTransform::default()))?;
    net.server_mut().with_world(|world| world.set_policy(id, PredictionPolicy::SoftCorrection))?;
    net.run_ticks(60)?;
    edit(&mut net, id, |it: &mut Marker| {
        it.0.set_position(Vec3::X * 2.0);
        it.0.set_rotation(Quat::from_rotation_y(1.0));
    })?;
    run_until(&mut net, |net| net.client(client).verified::<Marker>(id).unwrap().0.position().x > 0.0)?;
    net.run_ticks(30)?;
    let pose = net.client(client).current::<Marker>(id)?.0.pose();
    Ok([pose.position.x / 2.0, pose.rotation.angle_between(Quat::IDENTITY)])
}

#[test]
fn soft_correction_follows_its_settings() -> Outcome {
    let slow = SoftCorrection::default().rate(0.5).velocity_rate(0.5);
    assert!(share_corrected(|game| game)?.iter().all(|share| *share > 0.8));
    for share in share_corrected(move |game| game.soft_correction(slow))? {
        assert!(0.05 < share && share < 0.5, "{share}");
    }
    assert!(share_corrected(move |game| game.soft_correction_for::<Marker>(slow))?[0] < 0.5);
    assert_near(share_corrected(move |game| game.soft_correction(slow.snap_distance(1.0)))?[0], 1.0, 0.01);
    assert_near(share_corrected(move |game| game.soft_correction(slow.snap_angle(30.0)))?[1], 1.0, 0.01);
    Ok(())
}
