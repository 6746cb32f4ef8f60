//! Transports that a game writes itself.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prediction::Error;
use prediction::prelude::*;
use prediction::transport::{CloseReason, ConnectionId, MAX_PACKET_BYTES, Transport, TransportError, TransportEvent};

use super::support::{Outcome, ms, play_race_between, race};

const ID: ConnectionId = ConnectionId::new(7);

type Queue = Arc<Mutex<VecDeque<(TransportEvent, Vec<u8>)>>>;

/// One end of a connection in memory. It has only the required methods.
struct Pipe {
    inbox: Queue,
    outbox: Queue,
}

fn pipes() -> (Pipe, Pipe) {
    let [up, down] = [(); 2].map(|()| Queue::new(Mutex::new([(TransportEvent::Connected(ID), Vec::new())].into())));
    (Pipe { inbox: up.clone(), outbox: down.clone() }, Pipe { inbox: down, outbox: up })
}

impl Transport for Pipe {
    fn advance(&mut self, _: Duration) -> Result<(), TransportError> {
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        let event;
        (event, *packet) = self.inbox.lock().unwrap().pop_front()?;
        Some(event)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        assert!(to.get() == 7 && packet.len() <= MAX_PACKET_BYTES && packet.len() <= 1200);
        self.outbox.lock().unwrap().push_back((TransportEvent::Packet(to), packet.to_vec()));
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        let event = TransportEvent::Disconnected(connection, CloseReason::ClosedByPeer);
        self.outbox.lock().unwrap().push_back((event, Vec::new()));
    }
}

/// Wraps another transport, knows accounts, and fails after a long frame.
struct Gateway(Box<dyn Transport>);

impl Transport for Gateway {
    fn advance(&mut self, elapsed: Duration) -> Result<(), TransportError> {
        if elapsed > ms(100) {
            return Err(TransportError::other("the cable is out"));
        }
        self.0.advance(elapsed)
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        self.0.poll(packet)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        self.0.send(to, packet);
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.disconnect(connection);
    }

    fn account(&self, connection: ConnectionId) -> Option<u64> {
        self.0.account(connection).or(Some(99))
    }
}

/// A state that takes many packets.
#[predicted]
struct Map(Vec<u64>);

#[identity]
impl PredictedIdentity for Map {}

fn game() -> Game {
    race().identity::<Map>().on_join(|world, join| {
        assert_eq!(join.account(), Some(99));
        let mut random = world.random();
        world.spawn(Map((0..1000).map(|_| random.u64()).collect()));
    })
}

#[test]
fn a_game_plays_over_its_own_transport() -> Outcome {
    let (near, far) = pipes();
    let mut server = PredictionManager::server(game(), Gateway(Box::new(near)))?;
    let mut client = PredictionManager::client(game(), Box::new(far) as Box<dyn Transport>)?;
    play_race_between(&mut server, &mut client, || ())?;
    let id = server.ids::<Map>()[0];
    assert_eq!(client.verified::<Map>(id)?.0, server.current::<Map>(id)?.0);

    drop(client);
    (0..30).try_for_each(|_| server.update(ms(16)))?;
    assert!(server.players().is_empty());
    assert!(matches!(server.update(ms(200)), Err(Error::Transport(TransportError::Other(_)))));
    Ok(())
}

#[test]
fn a_transports_failure_to_connect_becomes_the_reason() -> Outcome {
    for (close, reason) in [
        (CloseReason::Unreachable, DisconnectReason::Unreachable),
        (CloseReason::Refused, DisconnectReason::Refused),
        (CloseReason::TimedOut, DisconnectReason::TimedOut),
    ] {
        let (pipe, _) = pipes();
        pipe.inbox.lock().unwrap()[0].0 = TransportEvent::Disconnected(ID, close);
        let mut client = PredictionManager::client(race(), pipe)?;
        client.update(ms(16))?;
        assert_eq!(client.connection(), Connection::Disconnected(reason));
    }
    Ok(())
}
