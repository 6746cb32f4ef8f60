//! Plays one game from its start to the check that every client has converged.

use prediction::testing::{Link, TestNet};
use prediction::{Error, PredictionManager, Random, ServerWorld, Ticket};
use prediction_physics::prelude::*;
use prediction_tests::support::files::record;

use crate::checks::edges::EdgeCheck;
use crate::checks::messages::MessageCheck;
use crate::checks::recordings;
use crate::checks::rounds::RoundCheck;
use crate::client::ClientLoop;
use crate::failures::Failures;
use crate::frame::Frame;
use crate::game::game;
use crate::game::states::{Crate, Pawn};
use crate::random::Draw;
use crate::server::ServerLoop;
use crate::setup::{Phase, Setup};

const MIN_CLIENTS: usize = 2;
const MAX_CLIENTS: usize = 4;
const LONG_FRAME_SECONDS: f64 = 0.2;

/// The server and its clients. Each is updated at its own frame rate, and not through the net.
struct Match {
    net: TestNet,
    server: ServerLoop,
    clients: Vec<ClientLoop>,
    joins: usize,
    /// Of players who have left, and now and then of one who has not.
    tickets: Vec<Ticket>,
}

pub fn play(setup: Setup, failures: &mut Failures) {
    let mut random = Random::from_seed(!setup.seed);
    let (mut edges, mut messages) = (EdgeCheck::default(), MessageCheck::default());
    let mut peers = Match::new(setup);
    let recording = record(peers.net.server_mut());
    let usual_seconds = 1.0 / random.one_of([24.0, 60.0, 60.0, 75.0, 144.0]);
    let mut frame = Frame {
        setup,
        phase: Phase::Chaos,
        now: 0.0,
        seconds: 0.0,
        random: &mut random,
        edges: &mut edges,
        messages: &mut messages,
        failures,
    };
    while frame.phase != Phase::Over {
        frame.seconds = if frame.phase == Phase::Chaos && frame.random.chance(0.003) {
            LONG_FRAME_SECONDS
        } else {
            usual_seconds * frame.random.range(0.7..1.3)
        };
        frame.now += frame.seconds;
        peers.run(&mut frame);
    }
    peers.finish(&mut frame);
    failures.add_error("a recording plays", peers.net.server_mut().stop_recording());
    recordings::check(&recording.bytes(), setup, failures);
}

impl Match {
    fn new(setup: Setup) -> Self {
        let start = if setup.hosted {
            TestNet::hosted
        } else {
            TestNet::new
        };
        Self {
            net: start(move || game(setup), Link::default()).unwrap(),
            server: ServerLoop::default(),
            clients: Vec::new(),
            joins: 0,
            tickets: Vec::new(),
        }
    }

    fn run(&mut self, frame: &mut Frame) {
        let (net, clients) = (&mut self.net, &mut self.clients);
        let too_few = clients.len() < MIN_CLIENTS && frame.phase == Phase::Chaos;
        if too_few || (clients.len() < MAX_CLIENTS && frame.happens(Phase::Chaos, 0.6)) {
            self.joins += 1;
            clients.push(ClientLoop::join(net, self.joins, &self.tickets, frame));
        }
        self.server.run(net.server_mut(), frame);
        clients.retain_mut(|client| {
            let stays = client.run(net, frame);
            let manager = net.client(client.id);
            if !stays || frame.happens(Phase::Chaos, 0.05) {
                self.tickets.extend(manager.ticket());
            }
            if !stays {
                client.finish(manager, &self.server.events, frame);
                net.disconnect(client.id);
            }
            stays
        });
        let phase = frame.setup.phase(net.server().local_tick());
        if std::mem::replace(&mut frame.phase, phase) == Phase::Chaos && phase != Phase::Chaos {
            clients.iter_mut().for_each(|it| it.end_faults(net, frame));
        }
    }

    fn finish(&mut self, frame: &mut Frame) {
        for client in &self.clients {
            let manager = self.net.client(client.id);
            client.finish(manager, &self.server.events, frame);
        }
        let failures = &mut *frame.failures;
        failures.now_checking(0, self.net.server().local_tick());
        let bad_packets = self.net.server().stats().bad_packets;
        if bad_packets > 0 {
            failures.add("no packet is bad", bad_packets);
        }
        RoundCheck::finish(self.net.server(), failures);
        frame.edges.finish(&frame.setup, failures);
        // Bodies may still be rolling after the first wait.
        let converged = self.converge(1).or_else(|_| self.converge(2));
        let converged = converged.or_else(|error| self.converge_in_the_open(error));
        if let Err(error) = converged {
            let unrest = describe_unrest(self.net.server());
            failures.add("clients converge", format!("{error}{unrest}"));
        }
    }

    /// No client can predict a pawn that leans on something hidden from it.
    fn converge_in_the_open(&mut self, error: Error) -> Result<(), Error> {
        if !error.to_string().contains("Pawn") {
            return Err(error);
        }
        self.net.server_mut().with_world(show_what_pawns_touch)?;
        self.converge(1)
    }

    fn converge(&mut self, waits: usize) -> Result<(), Error> {
        (0..waits).try_for_each(|_| self.net.settle())?;
        self.net.check_converged()
    }
}

fn show_what_pawns_touch(world: &mut ServerWorld) {
    for pawn in world.iter::<Pawn>() {
        let (reach, at) = (QueryShape::ball(1.5), pawn.character.position());
        for near in world.physics().overlap(reach, at, QueryFilter::default()) {
            // A hidden parent may be what holds it in place.
            for id in std::iter::successors(Some(near.identity), |id| world.parent_of(*id)) {
                world
                    .players()
                    .into_iter()
                    .for_each(|player| world.show_to(id, player));
            }
        }
    }
}

/// The usual causes of a failure to converge: bodies that are awake, and what pawns stand on.
fn describe_unrest(server: &PredictionManager) -> String {
    let crates = server.ids::<Crate>().into_iter().filter_map(|id| {
        let body = &server.current::<Crate>(id).ok()?.body;
        let (parent, held) = (server.parent_of(id), body.transform().is_relative());
        let at_rest = body.is_sleeping() || (body.is_kinematic() && !held);
        (!at_rest).then(|| format!("\n    crate {id} with parent {parent:?}: {body:?}"))
    });
    let pawns = server.ids::<Pawn>().into_iter().filter_map(|id| {
        let character = &server.current::<Pawn>(id).ok()?.character;
        let (position, ground) = (character.position(), character.ground());
        let policies = [Some(id), ground].map(|it| server.policy_of(it?));
        Some(format!(
            "\n    pawn {id} at {position} on {ground:?}, {policies:?}"
        ))
    });
    crates.chain(pawns).collect()
}
