//! The state machine's signals and events.

use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction::testing::{ClientId, SyncTest};
use prediction::{StateChanged, StateEntered, StateExited};
use prediction_tests::support::net::*;

use super::game::*;

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
enum Stance {
    Idle,
    /// It leads on to `Strike` as soon as it is entered.
    WindUp,
    Strike {
        power: u8,
    },
    Stunned,
}
use Stance::{Idle, Stunned, WindUp};
const STRIKE: Stance = Stance::Strike { power: 3 };

#[predicted]
struct Fighter {
    #[module]
    transform: PredictedTransform,
    #[module]
    stance: PredictedStateMachine<Stance>,
    log: Vec<(u64, String)>,
    /// A jump then stuns it.
    is_cursed: bool,
}

#[identity]
impl PredictedIdentity for Fighter {
    type Input = Controls;

    fn simulate(&mut self, controls: &Controls, _: &mut Sim) {
        match self.stance.state() {
            Idle if controls.jump => self
                .stance
                .set(if self.is_cursed { Stunned } else { WindUp }),
            Stance::Strike { .. } if self.stance.time_in_state() > 0.49 => self.stance.set(Idle),
            _ => {}
        }
    }

    #[on]
    fn enter(&mut self, entered: &StateEntered<Stance>, sim: &mut Sim) {
        self.log.push((
            sim.tick(),
            format!("{:?} > enter {:?}", entered.previous, entered.state),
        ));
        if entered.state == WindUp {
            self.stance.set(STRIKE);
        }
    }

    #[on]
    fn exit(&mut self, exited: &StateExited<Stance>, sim: &mut Sim) {
        self.log.push((
            sim.tick(),
            format!("exit {:?} > {:?}", exited.state, exited.next),
        ));
    }
}

fn ring(policy: PredictionPolicy) -> Game {
    let game = lobby()
        .identity::<Fighter>()
        .event::<StateChanged<Stance>>();
    game.on_join(move |world, join| {
        let fighter = Fighter {
            transform: PredictedTransform::default(),
            stance: PredictedStateMachine::new(Idle),
            log: Vec::new(),
            is_cursed: false,
        };
        world.spawn(fighter).owner(join.player()).policy(policy);
    })
}

type Changes = Vec<(Stance, Stance)>;

/// For each client: what it shows, and what it cancels.
fn watch<const N: usize>(
    net: &mut TestNet,
    clients: [ClientId; N],
    ticks: u64,
) -> [(Changes, Changes); N] {
    let mut heard = clients.map(|_| (Vec::new(), Vec::new()));
    let ends = |it: &StateChanged<Stance>| (it.from, it.to);
    for _ in 0..ticks {
        net.run_ticks(1).unwrap();
        for ((shown, cancelled), client) in heard.iter_mut().zip(clients) {
            shown.extend(net.client(client).events().map(ends));
            cancelled.extend(net.client(client).cancelled_events().map(ends));
        }
    }
    heard
}

#[test]
fn signals_come_in_order_and_in_the_tick_of_the_change() {
    let mut net = TestNet::hosted(|| ring(POLICIES[0]), link()).unwrap();
    let id = own::<Fighter>(net.server());
    net.run_ticks(9).unwrap();
    net.server_mut().set_input(Controls { jump: true });
    net.run_ticks(45).unwrap();
    let fighter = net.server().current::<Fighter>(id).unwrap();
    let log: Vec<_> = fighter
        .log
        .iter()
        .map(|(tick, it)| format!("{tick}: {it}"))
        .collect();
    let expected = [
        "1: None > enter Idle",
        "10: exit Idle > WindUp",
        "10: Some(Idle) > enter WindUp",
        "10: exit WindUp > Strike { power: 3 }",
        "10: Some(WindUp) > enter Strike { power: 3 }",
        "40: exit Strike { power: 3 } > Idle",
        "40: Some(Strike { power: 3 }) > enter Idle",
    ];
    assert_eq!(log, expected);
    assert_eq!(fighter.stance.ticks_in_state(), 14);
}

#[test]
fn the_view_hears_of_each_change_once_under_every_policy() {
    for (seed, policy) in (0..).zip(POLICIES) {
        let game = move || ring(policy).replay(prediction::Replay::Always);
        let mut net = TestNet::new(game, link().loss_down(0.1).seed(seed)).unwrap();
        let clients = connect::<2>(&mut net).map(|it| it.0);
        net.client_mut(clients[0])
            .set_input(Controls { jump: true });
        let changes = vec![(Idle, WindUp), (WindUp, STRIKE), (STRIKE, Idle)];
        for heard in watch(&mut net, clients, 120) {
            assert_eq!(heard, (changes.clone(), Vec::new()), "{policy:?}");
        }
        converges(&mut net);
    }
}

#[test]
fn a_change_that_is_rolled_back_is_cancelled_and_stands_in_for_no_other() {
    let (mut net, client) = joined(|| ring(POLICIES[0]), link());
    let id = own::<Fighter>(net.client(client));
    edit(&mut net, id, |it: &mut Fighter| it.is_cursed = true);
    net.client_mut(client).set_input(Controls { jump: true });
    let [(shown, cancelled)] = watch(&mut net, [client], 90);
    assert_eq!(shown, [(Idle, WindUp), (WindUp, STRIKE), (Idle, Stunned)]);
    assert_eq!(cancelled, shown[..2]);
}

#[test]
fn the_servers_changes_are_announced_even_in_a_pause() {
    let (mut net, client) = joined(|| ring(POLICIES[0]), link());
    let id = own::<Fighter>(net.client(client));
    server(&mut net, |world| world.pause());
    net.run_ticks(30).unwrap();
    edit(&mut net, id, |it: &mut Fighter| {
        [Stunned, Stunned]
            .into_iter()
            .for_each(|next| it.stance.set(next))
    });
    let [(shown, _)] = watch(&mut net, [client], 60);
    assert_eq!(shown, [(Idle, Stunned), (Stunned, Stunned)]);
    let late = net.connect().unwrap();
    let fighter = net.client(late).view_of::<Fighter>(id).unwrap();
    assert_eq!(
        (fighter.stance.state(), fighter.stance.time_in_state()),
        (&Stunned, 0.0)
    );
    server(&mut net, |world| world.resume());
    assert!(
        watch(&mut net, [client, late], 60)
            .iter()
            .all(|it| it.0.is_empty())
    );
}

#[test]
fn replays_repeat_it() {
    let test = SyncTest::new(|| ring(POLICIES[0])).players(2);
    let test = test.inputs(|_, _, random| Controls {
        jump: random.chance(0.1),
    });
    test.run_ticks(200).unwrap();
}

#[test]
fn only_those_who_get_a_private_machine_hear_of_its_changes() {
    #[predicted]
    struct Plan(#[module] PredictedStateMachine<Stance>);
    #[module]
    impl PredictedModule for Plan {}

    #[predicted]
    struct Spy {
        #[module]
        #[predicted(server_only)]
        hidden: Plan,
        #[module]
        #[predicted(owner_only)]
        own: PredictedStateMachine<Stance>,
        #[module]
        open: PredictedStateMachine<Stance>,
    }
    #[identity]
    impl PredictedIdentity for Spy {}

    for policy in POLICIES {
        let game = move || {
            let game = ring(policy).replication(prediction::Replication::State);
            game.identity::<Spy>()
        };
        let mut net = TestNet::new(game, link()).unwrap();
        let [(owner, player), (other, _)] = connect(&mut net);
        let [hidden, own, open] = [(); 3].map(|()| PredictedStateMachine::new(Idle));
        let hidden = Plan(hidden);
        let id = server(&mut net, |world| {
            let spy = world.spawn(Spy { hidden, own, open });
            spy.owner(player).policy(policy).id()
        });
        net.run_ticks(30).unwrap();
        edit(&mut net, id, |it: &mut Spy| {
            it.hidden.0.set(Stunned);
            it.own.set(STRIKE);
            it.open.set(WindUp);
        });
        let heard = watch(&mut net, [owner, other], 60).map(|it| it.0);
        let public = (Idle, WindUp);
        assert_eq!(heard, [vec![(Idle, STRIKE), public], vec![public]]);
    }
}
