//! Times each peer of a match by playing its packets to it again, so that the others don't compete
//! for its caches, just as nothing competes with bare rapier.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::prelude::*;
use prediction::transport::LinkServer;

use super::super::packet_log::PacketLog;
use super::super::rig::{COUNTED_FRAMES, FRAME, link};
use super::bare::Bare;
use super::game::{Player, Prop, game};
use super::{Outcome, Scene, WARM_UP_FRAMES, steer};

/// A step costs more or less as the match goes on, so a time is the best of whole, equal matches.
const MATCHES: usize = 3;
/// The peers and bare rapier take turns this long, so that a busy spell of the machine hits all.
const TURN_FRAMES: u64 = 60;

/// The time for each step of rapier, over that of a bare step.
#[derive(Clone, Copy)]
pub struct Ratios {
    pub server: f64,
    pub client: f64,
}

/// `checked` is from the same match, played on a `TestNet`.
pub fn time(scene: Scene, checked: Outcome) -> Result<Ratios> {
    let (server, clients) = record(scene, checked)?;
    let mut best = [Duration::MAX; 3];
    for _ in 0..MATCHES {
        let mut server = Replay::start(scene, None, &server)?;
        let start = |(index, client)| Replay::start(scene, Some(index), client);
        let clients = clients.iter().enumerate().map(start);
        let mut clients = clients.collect::<Result<Vec<_>>>()?;
        let mut bare = Bare::new(scene);
        bare.run(WARM_UP_FRAMES);

        let mut times = [Duration::ZERO; 3];
        for _ in 0..COUNTED_FRAMES / TURN_FRAMES {
            times[0] += bare.run(TURN_FRAMES);
            times[1] += server.run(TURN_FRAMES)?;
            for client in &mut clients {
                times[2] += client.run(TURN_FRAMES)?;
            }
        }
        let alike = server.matched() && clients.iter().all(Replay::matched);
        ensure!(alike, "alone, a peer did not send what it sent before");
        best = std::array::from_fn(|i| best[i].min(times[i]));
    }
    let [bare, server, clients] = best.map(|it| it.as_secs_f64());
    Ok(Ratios {
        server: server / bare,
        client: clients / scene.players as f64 / checked.steps_per_tick / bare,
    })
}

/// What one peer received, and after how many of its updates the match began.
struct Recording {
    packet_log: PacketLog,
    lobby: u64,
}

fn record(scene: Scene, checked: Outcome) -> Result<(Recording, Vec<Recording>)> {
    let (packet_log, transport) = (PacketLog::default(), LinkServer::new(link(100))?);
    let network = transport.network();
    let mut server = PredictionManager::server(game(scene), packet_log.record(transport))?;
    let (mut clients, mut packet_logs) = (Vec::new(), Vec::new());
    for index in 0..scene.players {
        packet_logs.push(PacketLog::default());
        let transport = packet_logs[index].record(network.connect());
        clients.push(PredictionManager::client(game(scene), transport)?);
        let joining = [Connection::Connecting, Connection::Loading];
        while joining.contains(&clients[index].connection()) {
            server.update(FRAME)?;
            clients.iter_mut().try_for_each(|it| it.update(FRAME))?;
        }
    }
    let recording = |packet_log: PacketLog| Recording {
        lobby: packet_log.length(),
        packet_log,
    };
    let recordings = (
        recording(packet_log),
        packet_logs.into_iter().map(recording).collect(),
    );
    let mut before = 0;
    for frame in 0..WARM_UP_FRAMES + COUNTED_FRAMES {
        if frame == WARM_UP_FRAMES {
            before = server.stats().bytes_sent;
        }
        server.update(FRAME)?;
        for (index, client) in clients.iter_mut().enumerate() {
            steer(client, &scene, index, frame);
            client.update(FRAME)?;
        }
    }
    let sent = (server.stats().bytes_sent - before) as f64;
    ensure!(
        sent / (COUNTED_FRAMES as f64 * scene.players as f64) == checked.bytes_per_tick,
        "the recorded match is not the one that converged"
    );
    // Or the goodbyes of the dropped server would count toward the last measured update.
    server.update(FRAME)?;
    Ok(recordings)
}

struct Replay {
    scene: Scene,
    /// None for the server.
    player: Option<usize>,
    manager: PredictionManager,
    packet_log: PacketLog,
    lobby: u64,
    frame: u64,
}

impl Replay {
    /// Runs to the end of the warm-up.
    fn start(scene: Scene, player: Option<usize>, recording: &Recording) -> Result<Self> {
        let (packet_log, lobby) = (recording.packet_log.duplicate(), recording.lobby);
        let mut manager = match player {
            Some(_) => PredictionManager::client(game(scene), packet_log.play())?,
            None => PredictionManager::server(game(scene), packet_log.play())?,
        };
        (0..lobby).try_for_each(|_| manager.update(FRAME))?;
        let mut replay = Self {
            scene,
            player,
            manager,
            packet_log,
            lobby,
            frame: 0,
        };
        replay.run(WARM_UP_FRAMES)?;
        Ok(replay)
    }

    fn run(&mut self, frames: u64) -> Result<Duration> {
        let (start, peer) = (ThreadTime::now(), &mut self.manager);
        for frame in self.frame..self.frame + frames {
            if let Some(index) = self.player {
                steer(peer, &self.scene, index, frame);
            }
            peer.update(FRAME)?;
            if self.player.is_some() {
                draw(peer);
            }
        }
        self.frame += frames;
        Ok(start.elapsed())
    }

    fn matched(&self) -> bool {
        let first = self.lobby + WARM_UP_FRAMES;
        self.packet_log.matched(first..first + COUNTED_FRAMES)
    }
}

fn draw(client: &PredictionManager) {
    for prop in client.view::<Prop>() {
        black_box(prop.body.transform().pose());
    }
    for player in client.view::<Player>() {
        black_box(player.body.transform().pose());
    }
}
