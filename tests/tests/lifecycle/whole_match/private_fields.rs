//! Fields for the owner alone, or for nobody.

use std::collections::BTreeMap;

use prediction::Replication;
use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction_tests::support::net::*;
use prediction_tests::support::tap::Pair;

use super::game::*;

#[derive(Predicted, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Card {
    back: u8,
    #[predicted(owner_only)]
    face: u32,
}

#[predicted]
#[derive(Default)]
struct Purse {
    #[predicted(owner_only)]
    coins: u32,
    #[predicted(server_only)]
    fakes: u32,
}

#[module(dynamic)]
impl PredictedModule for Purse {}

#[predicted]
#[derive(Default)]
struct Gambler {
    #[module]
    transform: PredictedTransform,
    #[module]
    purse: Purse,
    #[module]
    #[predicted(owner_only)]
    bluff: TimerModule,
    hand: Vec<Card>,
    piles: BTreeMap<u8, (Option<Box<Card>>, [Card; 1])>,
    #[predicted(owner_only, precision = 0.01)]
    nerves: f32,
    #[predicted(server_only)]
    deck: Vec<u32>,
    #[predicted(server_only)]
    luck: u64,
    #[predicted(derived)]
    best_face: u32,
    rounds: u32,
}

/// What view hooks have been shown of the owner's secrets.
#[derive(Default)]
struct Glimpses(Vec<(IdentityId, u32)>);

#[identity]
impl PredictedIdentity for Gambler {
    type Input = Controls;

    fn initialize(&mut self, sim: &mut Sim) {
        sim.add_module(Purse { ..self.purse });
    }

    fn simulate(&mut self, _: &Controls, sim: &mut Sim) {
        self.rounds += 1;
        self.nerves += sim.delta();
        self.luck = self.luck.wrapping_mul(31).wrapping_add(7);
    }

    fn derive(&mut self) {
        self.best_face = self.hand.iter().map(|it| it.face).max().unwrap_or(0);
    }

    fn on_appeared(&self, view: &mut View) {
        let id = view.id();
        view.resource_mut::<Glimpses>().0.push((id, self.best_face));
    }

    fn on_disposed(&self, view: &mut View) {
        let id = view.id();
        view.resource_mut::<Glimpses>().0.push((id, self.best_face));
    }
}

fn gambler(for_owner: u32, for_server: u32) -> Gambler {
    let card = |back| Card {
        back,
        face: for_owner,
    };
    Gambler {
        purse: Purse {
            coins: for_owner,
            fakes: for_server,
        },
        bluff: TimerModule::started(1000.0 + for_owner as f32),
        hand: vec![card(1), card(2)],
        piles: BTreeMap::from([(0, (Some(Box::new(card(3))), [card(4)]))]),
        nerves: for_owner as f32,
        // Beyond what could be sent.
        deck: vec![for_server; if for_server == 9 { 300_000 } else { 3 }],
        luck: for_server.into(),
        ..Gambler::default()
    }
}

impl Gambler {
    /// What it has of the number that its owner may know. It must have that everywhere or nowhere.
    #[track_caller]
    fn secret(&self) -> u32 {
        let (Some(boxed), [listed]) = &self.piles[&0] else {
            panic!("a public part is missing");
        };
        let faces = [self.hand[1].face, boxed.face, listed.face, self.best_face];
        assert_eq!((faces, self.hand[1].back), ([self.purse.coins; 4], 2));
        let is_known = self.purse.coins != 0;
        assert_eq!([self.nerves != 0.0, self.bluff.is_running()], [is_known; 2]);
        self.purse.coins
    }

    fn has_server_secrets(&self) -> bool {
        (self.purse.fakes, self.deck.len(), self.luck) != (0, 0, 0)
    }
}

fn casino() -> Game {
    let game = lobby().identity::<Gambler>().dynamic_module::<Purse>();
    game.view_resource(Glimpses::default())
}

#[track_caller]
fn assert_knows(peer: &PredictionManager, id: IdentityId, secret: u32) {
    let drawn = peer.view_of::<Gambler>(id).unwrap();
    let mut states = vec![&*drawn];
    if peer.ticket().is_some() {
        states.extend([
            peer.current::<Gambler>(id).unwrap(),
            peer.verified(id).unwrap(),
        ]);
    }
    for state in states {
        assert_eq!(
            (state.secret(), state.has_server_secrets()),
            (secret, false)
        );
    }
    let purses = peer.view_modules::<Purse>().filter(|it| it.id() == id);
    assert_eq!(
        purses.map(|it| (it.coins, it.fakes)).collect::<Vec<_>>(),
        [(secret, 0); 2]
    );
}

#[test]
fn only_the_owner_of_the_moment_has_them_under_every_policy() {
    for (seed, policy) in (0..).zip(POLICIES) {
        let game = move || match seed {
            0 => casino().refresh_rate_for::<Gambler>(2),
            1 => casino().send_rate(20),
            _ => casino(),
        };
        let mut net = TestNet::hosted(game, bad_link(seed)).unwrap();
        let [(first, one), (second, two)] = connect(&mut net);
        let host = net.server().local_player().unwrap();
        let [_, id, _] = [None, Some(one), Some(two)].map(|owner| {
            server(&mut net, |world| {
                world.spawn(gambler(42, 5)).owner(owner).policy(policy).id()
            })
        });
        let late = net.connect().unwrap();
        for owner in [Some(one), Some(two), Some(host), None, Some(one)] {
            server(&mut net, |world| world.set_owner(id, owner));
            net.run_ticks(60).unwrap();
            for peer in [first, second, late]
                .map(|it| net.client(it))
                .into_iter()
                .chain([net.server()])
            {
                assert_knows(peer, id, if peer.local_player() == owner { 42 } else { 0 });
            }
            let truth = net.server().current::<Gambler>(id).unwrap();
            assert_eq!((truth.secret(), truth.has_server_secrets()), (42, true));
        }
        let first = reconnect(&mut net, first, game());
        let id = server(&mut net, |world| {
            world.spawn(gambler(43, 5)).owner(one).policy(policy).id()
        });
        converges(&mut net);
        assert_knows(net.client(first), id, 43);
        server(&mut net, |world| world.despawn(id));
        net.run_ticks(60).unwrap();
        for (peer, seen) in [
            (net.client(first), 43),
            (net.client(second), 0),
            (net.server(), 0),
        ] {
            let glimpses = peer
                .view_resource::<Glimpses>()
                .0
                .iter()
                .filter(|it| it.0 == id);
            assert_eq!(glimpses.map(|it| it.1).collect::<Vec<_>>(), [seen; 2]);
        }
    }
}

#[test]
fn owners_among_many_clients_who_see_parts_of_the_world_get_their_own_alone() {
    let mut net = TestNet::new(
        || casino().visible_within::<Gambler>(50.0, 60.0),
        bad_link(9),
    )
    .unwrap();
    let clients = connect::<9>(&mut net);
    let ids = clients.map(|(_, player)| {
        server(&mut net, |world| {
            for x in 0..30 {
                let transform = PredictedTransform::at([x as f32 * 3.0, 0.0, 0.0].into());
                world.spawn(Gambler {
                    transform,
                    ..gambler(7, 5)
                });
            }
            world.spawn(gambler(player.number(), 5)).owner(player).id()
        })
    });
    net.run_ticks(90).unwrap();
    for ((client, player), own) in clients.into_iter().zip(ids) {
        for it in net.client(client).view::<Gambler>() {
            assert_eq!(
                it.secret(),
                if it.id() == own { player.number() } else { 0 }
            );
        }
    }
    converges(&mut net);
}

#[test]
fn a_secret_that_differs_causes_no_replay_unless_it_is_the_owners() {
    let mut net = TestNet::new(casino, link()).unwrap();
    let [(owner, player), (other, _)] = connect(&mut net);
    let id = server(&mut net, |world| {
        world.spawn(gambler(42, 9)).owner(player).id()
    });
    net.run_ticks(60).unwrap();
    let rollbacks = |net: &TestNet| [owner, other].map(|it| net.client(it).stats().rollbacks);
    let before = rollbacks(&net);
    edit(&mut net, id, |it: &mut Gambler| it.luck = 1);
    net.run_ticks(60).unwrap();
    assert_eq!(rollbacks(&net), before);
    edit(&mut net, id, |it: &mut Gambler| it.purse.coins = 1);
    net.run_ticks(60).unwrap();
    assert_eq!(rollbacks(&net), [before[0] + 1, before[1]]);
}

/// What a client receives after its welcome. It owns a gambler for a while, with that secret.
fn packets(game: fn() -> Game, own: u32, others: u32) -> Vec<Vec<u8>> {
    let mut pair = Pair::new(game, link().loss(0.1).seed(1));
    pair.run(60);
    pair.at_client.start_recording();
    let player = pair.client.local_player();
    let spawn = |world: &mut ServerWorld| {
        let mut large = gambler(others, others);
        large.hand.extend((0..3000).map(|it| Card {
            back: (it * it % 251) as u8,
            face: it * others,
        }));
        [
            world.spawn(gambler(own, others)).owner(player).id(),
            world.spawn(large).id(),
        ]
    };
    let [mine, theirs] = pair.server.with_world(spawn).unwrap();
    for round in 0..40 {
        let change = |world: &mut ServerWorld| {
            if round == 20 {
                world.set_owner(mine, None);
            }
            for id in [theirs].into_iter().chain((round >= 20).then_some(mine)) {
                let gambler = world.get_mut::<Gambler>(id).unwrap();
                // Whether these change anything depends on the secret.
                gambler.hand[0].face += round * others % 3;
                gambler.hand.insert(
                    1,
                    Card {
                        back: 1,
                        face: round * others % 2,
                    },
                );
                gambler.deck.push(others);
            }
        };
        pair.server.with_world(change).unwrap();
        pair.run(5);
    }
    assert_eq!(pair.client.view::<Gambler>().count(), 2);
    pair.at_client.finish_recording()
}

#[test]
fn no_bit_of_a_packet_depends_on_what_its_receiver_may_not_know() {
    for game in [
        casino,
        || casino().refresh_rate_for::<Gambler>(2),
        || casino().bandwidth(8000),
    ] {
        let usual = packets(game, 1, 6);
        assert!(usual == packets(game, 1, 1_234_567));
        assert!(usual != packets(game, 2, 6));
    }
}

#[derive(Predicted, PartialEq, Eq, PartialOrd, Ord)]
struct Sleeve(Card);

#[predicted]
struct Collector(BTreeMap<Sleeve, u8>);

#[identity]
impl PredictedIdentity for Collector {}

#[derive(Input, Default)]
struct Play(Card);

#[predicted]
struct Dealer;

#[identity]
impl PredictedIdentity for Dealer {
    type Input = Play;
}

#[test]
fn where_they_could_not_be_kept_the_game_does_not_start() {
    type Case = (fn() -> Game, &'static str);
    let cases: [Case; 6] = [
        (
            || casino().replication(Replication::Deterministic),
            "Replication::State",
        ),
        (
            || {
                lobby()
                    .dynamic_module::<Purse>()
                    .replication(Replication::Deterministic)
            },
            "`coins` of `Purse`",
        ),
        (|| lobby().event::<Card>(), "sent whole"),
        (|| lobby().server_message::<Vec<Card>>(), "sent whole"),
        (|| lobby().identity::<Collector>(), "part of a key"),
        (|| lobby().identity::<Dealer>(), "its input"),
    ];
    for (game, cause) in cases {
        assert_names(
            TestNet::new(game, link()).unwrap_err(),
            &["`owner_only`", cause],
        );
    }
}
