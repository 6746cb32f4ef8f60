//! A shot through a limb, where it is drawn, hits it.

use prediction::prelude::*;
use prediction::testing::{Link, SyncTest, TestNet};
use prediction_tests::support::net::{converges, own};

use super::fighters::*;

#[test]
fn a_collider_that_swings_is_hit_where_it_is_drawn() {
    for policy in POLICIES {
        let net = late_joiner(game, |world| {
            world.spawn(Boxer::default()).policy(policy);
        });
        let aim = |it: &PredictionManager| it.view::<Boxer>().next().unwrap().fist.offset().x;
        assert_eq!(hits_of_200(net, aim), [200; 2], "{policy:?}");
    }
}

fn drawn_fist(peer: &PredictionManager) -> f32 {
    peer.view::<Fighter>().next().unwrap().fist_x()
}

#[test]
fn a_derived_limb_is_hit_where_it_is_drawn() {
    for (policy, solid) in POLICIES
        .into_iter()
        .flat_map(|it| [(it, false), (it, true)])
    {
        let net = late_joiner(game, |world| {
            world.spawn(Fighter::new(solid)).policy(policy);
        });
        assert_eq!(hits_of_200(net, drawn_fist), [200; 2], "{policy:?} {solid}");
    }
}

/// Between sends, the arc of the swing is up to 25 cm from its chord.
#[test]
fn a_derived_limb_is_hit_between_two_sends() {
    for solid in [false, true] {
        let net = late_joiner(
            || game().send_rate(6),
            |world| {
                world
                    .spawn(Fighter::new(solid))
                    .policy(PredictionPolicy::ServerRelay);
            },
        );
        assert_eq!(hits_of_200(net, drawn_fist), [200; 2], "{solid}");
    }
}

#[test]
fn a_shot_beside_a_limb_misses() {
    let net = late_joiner(game, |world| {
        world
            .spawn(Fighter::new(false))
            .policy(PredictionPolicy::ServerRelay);
    });
    let beside = |it: &PredictionManager| drawn_fist(it) + FIST_RADIUS * 1.5;
    assert_eq!(hits_of_200(net, beside), [0; 2]);
}

#[test]
fn a_host_hits_the_limb_that_it_draws() {
    let mut net = TestNet::hosted(game, Link::default()).unwrap();
    let spawn = |world: &mut ServerWorld| {
        world
            .spawn(Fighter::new(false))
            .policy(PredictionPolicy::ServerRelay);
    };
    net.server_mut().with_world(spawn).unwrap();
    net.run_ticks(10).unwrap();
    for frame in 0..710 {
        let (x, fire) = (drawn_fist(net.server()), frame < 700 && frame % 7 == 0);
        net.server_mut().set_input(Aim { x, fire });
        net.run_frame(FRAME).unwrap();
    }
    let gun = net.server().current::<Gun>(own::<Gun>(net.server()));
    assert_eq!(gun.unwrap().hits, 100);
}

#[test]
fn derived_limbs_cause_no_replays() {
    let set_up = |world: &mut ServerWorld| {
        world.spawn(Fighter::new(false));
        world.spawn(Fighter::new(true));
    };
    let test = SyncTest::new(move || game().on_start(set_up));
    test.check_rounding(true).run_ticks(60).unwrap();
    let (mut net, client) = late_joiner(game, set_up);
    let before = net.client(client).stats().rollbacks;
    net.run_ticks(300).unwrap();
    assert_eq!(net.client(client).stats().rollbacks, before);
    converges(&mut net);
}
