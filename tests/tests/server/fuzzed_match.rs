//! Plays a short match in which a string of bytes decides what happens to each packet. The fuzzer
//! and the tests share it. Damage to real packets reaches further into the decoders than noise does.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prediction::Replication;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::transport::{ConnectionId, Transport, TransportError, TransportEvent};

#[derive(Predicted)]
enum Item {
    Coin(u8),
    Bag(Vec<Item>),
    Label(String, Option<Box<Item>>),
}
impl Signal for Item {}

#[derive(Input, Default)]
struct Controls {
    #[predicted(precision = 0.01, range = -1.0..=1.0)]
    steer: f32,
    aim: Quat,
    #[predicted(edge, max_len = 4)]
    picks: Vec<u16>,
}

#[predicted]
#[derive(Default)]
struct Pawn {
    #[module]
    transform: PredictedTransform,
    #[module]
    hittable: prediction::__private::ColliderRollback,
    items: VecDeque<Item>,
    friends: BTreeMap<IdentityId, Duration>,
    blob: Vec<u64>,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Controls;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        self.transform
            .set_position(self.transform.position() + Vec3::X * input.steer);
        if let Some(pick) = input.picks.first() {
            let policy = [
                PredictionPolicy::ServerRelay,
                PredictionPolicy::SoftCorrection,
            ];
            let transform = self
                .transform
                .relative()
                .with_accuracy(FloatAccuracy::Medium);
            let child = sim.spawn(Pawn {
                transform,
                ..Pawn::default()
            });
            let child = child
                .parent(sim.id())
                .policy(policy[usize::from(pick % 2)])
                .id();
            self.friends
                .insert(child, Duration::from_millis(sim.tick()));
            sim.add_module(Fuse(TimerModule::started(0.1)));
            sim.emit(Item::Bag(vec![Item::Coin(*pick as u8)]));
        }
        if self.friends.len() > 1
            && let Some((oldest, _)) = self.friends.pop_first()
        {
            sim.despawn(oldest);
        }
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        // Once, it outgrows a packet.
        if sim.tick() == 20 && sim.owner().is_some() {
            self.blob = (0..150).map(|_| sim.random().u64()).collect();
        }
    }

    #[on]
    fn take(&mut self, item: &Item, _: &mut Sim) {
        self.items.truncate(3);
        self.items.push_front(match item {
            Item::Label(text, _) => Item::Label(text.clone(), Some(Box::new(Item::Coin(1)))),
            _ => Item::Bag(Vec::new()),
        });
    }
}

#[predicted]
struct Fuse(#[module] TimerModule);

#[module(dynamic)]
impl PredictedModule for Fuse {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.0.just_ended() {
            sim.dispose_this_module();
        }
    }

    fn on_disposed(&self, _: &mut View) {}

    fn update_view(&self, _: Option<&Self>, _: &mut View) {}
}

#[derive(Default)]
struct Wire {
    script: VecDeque<u8>,
    queues: [VecDeque<Vec<u8>>; 2],
}

struct End {
    wire: Arc<Mutex<Wire>>,
    side: usize,
    connected: bool,
}

impl Transport for End {
    fn advance(&mut self, _: Duration) -> Result<(), TransportError> {
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        if !std::mem::replace(&mut self.connected, true) {
            return Some(TransportEvent::Connected(ConnectionId::new(0)));
        }
        *packet = self.wire.lock().unwrap().queues[self.side].pop_front()?;
        Some(TransportEvent::Packet(ConnectionId::new(0)))
    }

    fn send(&mut self, _: ConnectionId, packet: &[u8]) {
        let Wire { script, queues } = &mut *self.wire.lock().unwrap();
        let mut next = || script.pop_front().unwrap_or(0);
        let mut packet = packet.to_vec();
        loop {
            let (action, len) = (next(), packet.len());
            let mut place =
                || (usize::from(next()) | usize::from(action >> 4 & 3) << 8) % len.max(1);
            match action & 15 {
                9 => return,
                10 => queues[1 - self.side].push_back(packet.clone()),
                11 => packet.truncate(place()),
                12 | 13 if len > 0 => {
                    let at = place();
                    packet[at] ^= next();
                }
                14 | 15 => {
                    packet.truncate(place());
                    let count = next() % 64;
                    packet.extend((0..count).map(|_| next()));
                }
                _ => return queues[1 - self.side].push_back(packet),
            }
        }
    }

    fn disconnect(&mut self, _: ConnectionId) {}
}

/// Gives the number of bad packets that the two ends counted.
pub fn run(script: &[u8]) -> u64 {
    let (mode, script) = script.split_first().unwrap_or((&0, &[]));
    let replication = [Replication::State, Replication::Deterministic][usize::from(mode % 2)];
    let game = || {
        let game = Game::new("fuzz")
            .replication(replication)
            .identity::<Pawn>();
        let game = game
            .dynamic_module::<Fuse>()
            .event::<Item>()
            .message::<Item>();
        game.on_join(|world, join| {
            world.spawn(Pawn::default()).owner(join.player());
        })
    };
    let wire = Arc::new(Mutex::new(Wire::default()));
    let end = |side| End {
        wire: Arc::clone(&wire),
        side,
        connected: false,
    };
    let mut server = PredictionManager::server(game(), end(0)).unwrap();
    let mut client = PredictionManager::client(game(), end(1)).unwrap();
    for tick in 0..40 {
        if tick == mode / 2 % 32 {
            wire.lock().unwrap().script.extend(script);
        }
        let picks = (tick % 5 == 0)
            .then_some(u16::from(tick))
            .into_iter()
            .collect();
        client.set_input(Controls {
            steer: f32::from(tick) / 50.0,
            aim: Quat::IDENTITY,
            picks,
        });
        // Errors are in order here. Only a panic, a hang or a huge allocation is a finding.
        if let Some(pawn) = client.ids::<Pawn>().first().filter(|_| tick % 8 == 0) {
            let _ = client.send(*pawn, Item::Label("note".into(), None));
        }
        for peer in [&mut server, &mut client] {
            let _ = peer.update(Duration::from_nanos(16_666_667));
            std::hint::black_box(peer.view::<Pawn>().count());
        }
    }
    server.stats().bad_packets + client.stats().bad_packets
}
