//! A passenger is drawn on its carrier, each on its own timeline, and is hit there.

use prediction::math::Vec3;
use prediction::prelude::PredictionPolicy::{FullPrediction, ServerRelay, SoftCorrection};
use prediction::prelude::*;
use prediction_tests::support::net::server;

use super::dim::past;
use super::fighters::*;
use super::game::LANE;

/// A chain of carriers, of which the last alone can be hit.
fn chain(world: &mut ServerWorld, policies: &[PredictionPolicy]) {
    let mut parent = None;
    for (index, policy) in policies.iter().enumerate() {
        let transform = match parent {
            Some(_) => PredictedTransform::default().relative(),
            None => PredictedTransform::at(Vec3::Y * LANE),
        };
        let weaver = Weaver::new(
            transform,
            1.3 + index as f32 * 0.6,
            index + 1 == policies.len(),
        );
        let spawn = world.spawn(weaver).policy(*policy);
        parent = Some(match parent {
            Some(parent) => spawn.parent(parent).id(),
            None => spawn.id(),
        });
    }
}

fn drawn_passenger(peer: &PredictionManager) -> f32 {
    let passenger = peer.view::<Weaver>().find(|it| it.hittable).unwrap();
    passenger.transform.position().x
}

#[test]
fn a_passenger_is_hit_where_it_is_drawn_on_any_mix_of_timelines() {
    let chains: [&[_]; 7] = [
        &[FullPrediction, FullPrediction],
        &[ServerRelay, ServerRelay],
        &[FullPrediction, ServerRelay],
        &[ServerRelay, FullPrediction],
        &[SoftCorrection, ServerRelay],
        &[ServerRelay, FullPrediction, ServerRelay],
        &[FullPrediction, ServerRelay, FullPrediction],
    ];
    for policies in chains {
        let net = late_joiner(game, |world| chain(world, policies));
        assert_eq!(hits_of_200(net, drawn_passenger), [200; 2], "{policies:?}");
    }
}

#[test]
fn a_passenger_is_hit_between_two_sends() {
    for policies in [[FullPrediction, ServerRelay], [ServerRelay, FullPrediction]] {
        let net = late_joiner(|| game().send_rate(10), |world| chain(world, &policies));
        assert_eq!(hits_of_200(net, drawn_passenger), [200; 2], "{policies:?}");
    }
}

#[test]
fn a_carrier_does_not_become_a_target() {
    let (mut net, client) = late_joiner(game, |world| chain(world, &[FullPrediction, ServerRelay]));
    let player = net.client(client).local_player().unwrap();
    server(&mut net, |world| {
        let seen = world
            .lag_compensation_tick_of(player, world.tick())
            .unwrap();
        let scene = past(world).try_resolve(seen).unwrap();
        for id in world.ids::<Weaver>() {
            let hittable = world.get::<Weaver>(id).unwrap().hittable;
            assert_eq!(scene.pose_of(id).is_some(), hittable);
        }
    });
}
