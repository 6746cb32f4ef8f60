//! `check_converged` fails when prediction is really wrong.

use prediction_tests::support::modes;

use crate::game::*;

struct Speed(f32);

#[predicted]
struct Cart {
    x: f32,
}

#[identity]
impl PredictedIdentity for Cart {
    fn simulate(&mut self, sim: &mut Sim) {
        self.x += sim.resource::<Speed>().0;
    }
}

fn carts(speed: f32) -> Game {
    modes::game("carts")
        .resource(Speed(speed))
        .identity::<Cart>()
        .on_start(|world| {
            world.spawn(Cart { x: 0.0 });
        })
}

#[test]
fn a_client_that_simulates_differently_fails_the_check_although_server_frames_correct_it() {
    let mut net = TestNet::new(|| carts(1.0), Link::default()).unwrap();
    net.connect().unwrap();
    converges(&mut net);
    net.connect_with(carts(1.001), JoinRequest::default())
        .unwrap();
    net.settle().unwrap();
    let Err(Error::Mismatch(mismatch)) = net.check_converged() else {
        panic!("the check passed");
    };
    assert_eq!((mismatch.type_name, mismatch.field.as_str()), ("Cart", "x"));
}

#[test]
fn a_client_that_cannot_reconcile_fails_the_check() {
    let changes: [fn(&mut TestNet, IdentityId); 3] = [
        |net, rock| edit(net, rock, |rock: &mut Rock| rock.0 = 2),
        |net, rock| {
            net.server_mut()
                .with_world(|world| world.despawn(rock))
                .unwrap()
        },
        |net, _| _ = spawn(net, Rock(3)),
    ];
    for change in changes {
        let (mut net, client) = joined(game, Link::default());
        let rock = spawn(&mut net, Rock(1));
        converges(&mut net);
        net.set_link(client, Link::default().loss_down(1.0))
            .unwrap();
        change(&mut net, rock);
        net.run_ticks(15).unwrap();
        assert_names(net.check_converged().unwrap_err(), &["Rock"]);
        converges(&mut net);
    }
}

#[test]
fn a_frozen_client_fails_the_check_in_a_moving_world() {
    let (mut net, client) = joined(|| carts(1.0), Link::default());
    net.set_clock_speed(client, 0.0);
    net.run_ticks(400).unwrap();
    assert!(net.check_converged().is_err());
}

#[test]
fn a_relayed_identity_that_is_out_of_date_fails_the_check() {
    let (mut net, client) = joined(game, Link::default());
    let relayed = |world: &mut ServerWorld| {
        world
            .spawn(Rock(1))
            .policy(PredictionPolicy::ServerRelay)
            .id()
    };
    let rock = net.server_mut().with_world(relayed).unwrap();
    converges(&mut net);
    net.set_link(client, Link::default().loss_down(1.0))
        .unwrap();
    net.server_mut()
        .with_world(|world| world.despawn(rock))
        .unwrap();
    net.run_ticks(15).unwrap();
    assert_names(net.check_converged().unwrap_err(), &["Rock", "exists"]);
}
