//! Random life cycles under 20% loss. Each failure names the seed that repeats it.

use std::collections::BTreeSet;
use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction::{JoinRequest, Random, Replay};

use crate::churn_game::*;

const SEEDS: u64 = 12;
/// In this run a predicted change of owner makes a relayed identity simulate for a few ticks.
const POLICY_FLIPS_BACK: u64 = 78;

/// What one peer has shown so far.
#[derive(Default)]
struct Audience {
    shown: usize,
    verified: Vec<Mark>,
    cancelled: usize,
    listed: BTreeSet<IdentityId>,
    orders: u32,
}

impl Audience {
    fn watch(&mut self, peer: &PredictionManager) {
        self.shown += peer.events::<Mark>().count();
        self.verified
            .extend(peer.verified_events::<Mark>().cloned());
        self.cancelled += peer.cancelled_events::<Mark>().count();
        for change in peer.appeared().filter(|it| it.is::<Thing>()) {
            assert!(self.listed.insert(change.id()), "{change:?} twice");
        }
        for change in peer.disappeared().filter(|it| it.is::<Thing>()) {
            assert!(self.listed.remove(&change.id()), "{change:?} twice");
        }
        let drawn: BTreeSet<_> = peer.view::<Thing>().map(|it| it.id()).collect();
        assert_eq!(drawn, self.listed, "what is drawn, and what has appeared");
    }
}

/// A client's prediction at one render frame.
#[derive(Debug, PartialEq)]
struct Head {
    tick: u64,
    pawns: Vec<u32>,
    things: Vec<(IdentityId, Option<PlayerId>, u32)>,
}

fn head(peer: &PredictionManager) -> Head {
    let pawn = |id| peer.current::<Pawn>(id).unwrap().value;
    let thing = |id| {
        (
            id,
            peer.owner_of(id),
            peer.current::<Thing>(id).unwrap().value,
        )
    };
    Head {
        tick: peer.local_tick(),
        pawns: peer.ids::<Pawn>().into_iter().map(pawn).collect(),
        things: peer.ids::<Thing>().into_iter().map(thing).collect(),
    }
}

struct Run {
    net: TestNet,
    server: Audience,
    clients: Vec<(ClientId, Audience)>,
    heads: Vec<Head>,
}

impl Run {
    fn render_frame(&mut self, millis: u64) {
        self.net.run_frame(Duration::from_millis(millis)).unwrap();
        self.server.watch(self.net.server());
        for (client, audience) in &mut self.clients {
            audience.watch(self.net.client(*client));
            self.heads.push(head(self.net.client(*client)));
        }
    }

    fn act(&mut self, random: &mut Random) {
        for (client, audience) in &mut self.clients {
            let peer = self.net.client_mut(*client);
            peer.set_input(Whim::draw(random));
            if let Some(pawn) = own_pawn(peer).filter(|_| random.chance(0.05)) {
                peer.send(pawn, Order(audience.orders)).unwrap();
                audience.orders += 1;
            }
        }
    }

    fn check(mut self) -> Vec<Head> {
        for (index, (client, audience)) in self.clients.iter().enumerate() {
            let peer = self.net.client(*client);
            let own = |mark: &&Mark| mark.to.is_none() || mark.to == peer.local_player();
            let emitted: Vec<_> = self.server.verified.iter().filter(own).cloned().collect();
            assert!(
                emitted.ends_with(&audience.verified),
                "the verified events differ"
            );
            let late = index == 2;
            assert_eq!(audience.verified.len() < emitted.len(), late);
            assert_eq!(audience.shown, audience.verified.len() + audience.cancelled);
            let pawn = self.net.server().current::<Pawn>(own_pawn(peer).unwrap());
            assert_eq!(pawn.unwrap().orders, audience.orders);

            let [own, truth] = [peer, self.net.server()].map(|it| it.view_resource::<Census>());
            assert_eq!(own.present, truth.present);
            assert!(late || own.rolled_back > 0, "nothing was put to the test");
        }
        self.net.assert_converged();
        for (client, _) in &self.clients {
            self.net.client_mut(*client).disconnect();
            assert!(
                self.net
                    .client(*client)
                    .view_resource::<Census>()
                    .present
                    .is_empty()
            );
        }
        self.heads
    }
}

fn own_pawn(peer: &PredictionManager) -> Option<IdentityId> {
    peer.view::<Pawn>()
        .find(|it| it.is_owner())
        .map(|it| it.id())
}

/// Two players from the start and one who joins midway, at uneven frame rates.
fn play(seed: u64, mix: Mix, replay: Replay) -> Vec<Head> {
    println!("seed {seed}, {mix:?}, {replay:?}");
    let game = move || game(seed, mix).replay(replay);
    let jitter = Duration::from_millis(10 * (seed % 3));
    let link = Link::default().loss(0.2).jitter(jitter).seed(seed);
    let net = TestNet::new(game, link).unwrap();
    let mut run = Run {
        net,
        server: Audience::default(),
        clients: Vec::new(),
        heads: Vec::new(),
    };
    let random = &mut Random::from_seed(seed);
    while run.net.server().local_tick() < ACTIVE.end {
        let late = run.net.server().local_tick() > (ACTIVE.start + ACTIVE.end) / 2;
        while run.clients.len() < 2 + usize::from(late) {
            let client = run.net.start_connecting(game(), JoinRequest::default());
            run.clients.push((client.unwrap(), Audience::default()));
        }
        run.act(random);
        run.render_frame(random.range(2..30));
    }
    for (client, _) in &run.clients {
        run.net.set_link(*client, Link::default()).unwrap();
    }
    (0..200).for_each(|_| run.render_frame(16));
    run.check()
}

fn holds_and_matches_the_oracle(mix: Mix) {
    for seed in (0..SEEDS).chain([POLICY_FLIPS_BACK]) {
        let [lazy, oracle] = [Replay::OnMismatch, Replay::Always].map(|it| play(seed, mix, it));
        assert_eq!(lazy.len(), oracle.len());
        lazy.iter()
            .zip(&oracle)
            .for_each(|(lazy, oracle)| assert_eq!(lazy, oracle));
    }
}

#[test]
fn predicted_identities_converge_and_every_view_hook_and_event_comes_once() {
    holds_and_matches_the_oracle(Mix::Predicted);
}

#[test]
fn so_do_relayed_ones_among_them() {
    holds_and_matches_the_oracle(Mix::Relayed);
}

#[test]
fn and_softly_corrected_ones() {
    for seed in 0..SEEDS {
        play(seed, Mix::Soft, Replay::OnMismatch);
    }
}
