//! A hundred real connections of each transport, on loopback. They are not among the other workloads, so that
//! a plain build needs no TLS.

// The tests use more of them.
#[allow(dead_code)]
#[path = "../../tests/wire/transports/web/clients/mod.rs"]
mod clients;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use prediction::transport::{
    ConnectionId, Transport, TransportEvent, UdpClient, UdpServer, WebSocketServer,
    WebTransportServer,
};
use prediction_tests::support::net::TICK;
use prediction_tests::workloads::{Figure, best_of};

use self::clients::identity::Identity;
use self::clients::quic::{QuicPipe, request_from};
use self::clients::websocket::WebSocketPipe;
use self::clients::{ORIGIN, WebClient};

const CONNECTIONS: usize = 100;
const TICKS: usize = 300;
const UP_BYTES: usize = 40;
const DOWN_BYTES: usize = 300;

macro_rules! figures {
    ($($name:literal => $start:ident,)*) => {
        &[$(
            Figure {
                key: concat!("transport_", $name, "_us"),
                what: "server µs per tick in the transport, 100 connections",
                target: None,
                measure: || Ok($start()?.measure()?[0]),
            },
            Figure {
                key: concat!("transport_", $name, "_bytes"),
                what: "bytes of overhead per connection and tick, both ways, with IP",
                target: None,
                measure: || Ok($start()?.measure()?[1]),
            },
        )*]
    };
}

pub const FIGURES: &[Figure] = figures! {
    "udp" => udp,
    "quic" => webtransport,
    "wss" => websocket,
};

fn udp() -> Result<Crowd> {
    let server = UdpServer::bind("127.0.0.1:0")?;
    let address = server.local_addr();
    Crowd::gather(server, || Ok(UdpClient::connect(address)?))
}

fn webtransport() -> Result<Crowd> {
    let identity = Identity::new();
    let server = WebTransportServer::bind("127.0.0.1:0", identity.load()?)?;
    let address = server.local_addr();
    Crowd::gather(server, || {
        Ok(WebClient::new(
            QuicPipe::open(address, &identity, request_from(ORIGIN)),
            None,
        ))
    })
}

fn websocket() -> Result<Crowd> {
    let identity = Identity::new();
    let server = WebSocketServer::bind("127.0.0.1:0", Some(identity.load()?))?;
    let address = server.local_addr();
    Crowd::gather(server, || {
        Ok(WebClient::new(
            WebSocketPipe::open(address, Some(&identity), ORIGIN),
            None,
        ))
    })
}

struct Crowd {
    server: Peer,
    clients: Vec<Peer>,
}

struct Peer {
    transport: Box<dyn Transport>,
    connections: Vec<ConnectionId>,
    packet: Vec<u8>,
}

impl Peer {
    fn new(transport: impl Transport) -> Self {
        Self {
            transport: Box::new(transport),
            connections: Vec::new(),
            packet: Vec::new(),
        }
    }

    /// Sends a packet on each connection, and gives how many it received.
    fn update(&mut self, bytes: usize) -> Result<usize> {
        self.transport.advance(TICK)?;
        let mut received = 0;
        while let Some(event) = self.transport.poll(&mut self.packet) {
            match event {
                TransportEvent::Connected(id) => self.connections.push(id),
                TransportEvent::Packet(_) => received += 1,
                other => anyhow::bail!("{other:?}"),
            }
        }
        for &id in &self.connections {
            self.transport.send(id, &[7; DOWN_BYTES][..bytes]);
        }
        Ok(received)
    }
}

impl Crowd {
    fn gather<T: Transport>(
        server: impl Transport,
        connect: impl Fn() -> Result<T>,
    ) -> Result<Self> {
        let mut crowd = Self {
            server: Peer::new(server),
            clients: Vec::new(),
        };
        for tick in 0..CONNECTIONS + TICKS {
            if tick < CONNECTIONS {
                crowd.clients.push(Peer::new(connect()?));
            }
            crowd.tick()?;
        }
        Ok(crowd)
    }

    /// Gives the server's time, and the packets that arrived at either end.
    fn tick(&mut self) -> Result<(Duration, usize)> {
        let down = self
            .clients
            .iter_mut()
            .map(|it| it.update(UP_BYTES))
            .sum::<Result<usize>>()?;
        let start = ThreadTime::now();
        let up = self.server.update(DOWN_BYTES)?;
        Ok((start.elapsed(), up + down))
    }

    fn measure(mut self) -> Result<[f64; 2]> {
        best_of(|| {
            let (before, mut time) = (loopback_bytes()?, Duration::ZERO);
            for _ in 0..TICKS {
                let (spent, packets) = self.tick()?;
                ensure!(
                    packets == 2 * CONNECTIONS,
                    "{packets} packets arrived in a tick"
                );
                time += spent;
            }
            let bytes = (loopback_bytes()? - before) / (TICKS * CONNECTIONS) as f64;
            Ok([
                time.as_secs_f64() * 1e6 / TICKS as f64,
                bytes - (UP_BYTES + DOWN_BYTES) as f64,
            ])
        })
    }
}

fn loopback_bytes() -> Result<f64> {
    let count = std::fs::read_to_string("/sys/class/net/lo/statistics/tx_bytes");
    Ok(count
        .context("only Linux counts the bytes on loopback")?
        .trim()
        .parse()?)
}
