//! An identity takes the inputs of its owner alone, from the tick in which it changes hands.

use prediction_tests::support::modes;

use crate::game::*;

const BOT: u8 = 1;

/// Who gave it. The default is nobody.
#[derive(Input, Default)]
struct Wheel {
    driver: u8,
}

#[predicted]
#[derive(Default)]
struct Vehicle {
    /// As `simulate` and `post_simulate` saw it.
    drivers: [u8; 2],
    /// It throws its driver out in this tick.
    ejects_at: u64,
}

#[identity]
impl PredictedIdentity for Vehicle {
    type Input = Wheel;

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if sim.owner().is_none() && self.ejects_at == 0 {
            sim.set_input(sim.id(), Wheel { driver: BOT });
        }
    }

    fn simulate(&mut self, wheel: &Wheel, sim: &mut Sim) {
        self.drivers[0] = wheel.driver;
        if sim.tick() == self.ejects_at {
            sim.set_owner(sim.id(), None);
        }
    }

    fn post_simulate(&mut self, sim: &mut Sim) {
        self.drivers[1] = sim.input::<Wheel>().unwrap().driver;
    }
}

fn garage() -> Game {
    modes::game("garage").identity::<Vehicle>()
}

#[test]
fn no_input_or_repeat_of_an_old_owner_counts() {
    let policies = [
        PredictionPolicy::FullPrediction,
        PredictionPolicy::PredictedIfOwned,
    ];
    for (policy, turn) in policies
        .into_iter()
        .flat_map(|it| [1, 3, 8, 60].map(|turn| (it, turn)))
    {
        let link = Link::default().rtt(ms(120)).jitter(ms(15)).loss(0.05);
        let mut net = TestNet::hosted(garage, link.seed(turn)).unwrap();
        let clients = [(); 2].map(|()| net.connect().unwrap());
        let id = server(&mut net, |world| {
            world.spawn(Vehicle::default()).policy(policy).id()
        });
        let [a, b] = clients.map(|it| net.client(it).local_player());
        let host = net.server().local_player();
        for (client, driver) in clients.into_iter().zip([2, 3]) {
            net.client_mut(client).set_input(Wheel { driver });
        }
        net.server_mut().set_input(Wheel { driver: 4 });

        for (owner, driver, ticks) in [
            (None, BOT, 60),
            (a, 2, 60),
            (b, 3, turn),
            (a, 2, 60),
            (host, 4, 5),
            (b, 3, 60),
        ] {
            server(&mut net, |world| world.set_owner(id, owner));
            for tick in 0..ticks {
                net.run_ticks(1).unwrap();
                let seen = net.server().current::<Vehicle>(id).unwrap().drivers[0];
                assert!(
                    seen == driver || (seen == 0 && tick < 18),
                    "{seen} in tick {tick} of {driver}"
                );
            }
        }
        converges(&mut net);
    }
}

#[test]
fn a_predicted_handover_ends_the_input_within_its_tick_on_every_peer() {
    let (mut net, client) = joined(garage, Link::default());
    let (owner, ejects_at) = (
        net.client(client).local_player(),
        net.server().local_tick() + 60,
    );
    let vehicle = Vehicle {
        ejects_at,
        ..Vehicle::default()
    };
    let id = server(&mut net, |world| world.spawn(vehicle).owner(owner).id());
    net.client_mut(client).set_input(Wheel { driver: 2 });
    net.run_ticks(40).unwrap();
    for _ in 0..30 {
        net.run_ticks(1).unwrap();
        for peer in [net.server(), net.client(client)] {
            let tick = peer.local_tick();
            let expected = [tick <= ejects_at, tick < ejects_at].map(|it| 2 * u8::from(it));
            assert_eq!(peer.current::<Vehicle>(id).unwrap().drivers, expected);
        }
    }
}
