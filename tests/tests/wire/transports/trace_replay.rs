//! A trace paces packets through a bounded queue.

use std::time::Duration;

use prediction::{
    prelude::*,
    testing::TestNet,
    transport::{Link, LinkClient, LinkServer, Trace, Transport, TransportEvent},
};

const MS: Duration = Duration::from_millis(1);
/// With its headers, a third of a delivery opportunity.
const THIRD: usize = 500 - 47;

fn trace(text: &str) -> Trace {
    text.parse().unwrap()
}

fn down(text: &str) -> Link {
    Link::default().rtt(Duration::ZERO).trace_down(trace(text))
}

struct Pair {
    server: LinkServer,
    client: LinkClient,
    now_ms: u32,
    sent: u8,
    /// When each packet arrived, and its number: at the server, and at the client.
    arrivals: [Vec<(u32, u8)>; 2],
}

impl Pair {
    fn new(link: Link) -> Self {
        let server = LinkServer::new(link).unwrap();
        let client = server.network().connect();
        let mut pair = Self {
            server,
            client,
            now_ms: 0,
            sent: 0,
            arrivals: Default::default(),
        };
        pair.poll();
        pair
    }

    fn poll(&mut self) {
        let ends: [&mut dyn Transport; 2] = [&mut self.server, &mut self.client];
        let mut packet = Vec::new();
        for (end, arrivals) in ends.into_iter().zip(&mut self.arrivals) {
            while let Some(event) = end.poll(&mut packet) {
                if let TransportEvent::Packet(_) = event {
                    arrivals.push((self.now_ms, packet[0]));
                }
            }
        }
    }

    /// Sends each packet both ways.
    fn send(&mut self, count: usize, bytes: usize) -> &mut Self {
        let id = self.client.connection();
        for _ in 0..count {
            self.server.send(id, &vec![self.sent; bytes]);
            self.client.send(id, &vec![self.sent; bytes]);
            self.sent += 1;
        }
        self.poll();
        self
    }

    fn run_to(&mut self, time_ms: u32) -> &mut Self {
        while self.now_ms < time_ms {
            self.now_ms += 1;
            self.server.advance(MS).unwrap();
            self.poll();
        }
        self
    }

    fn set_link(&mut self, link: Link) -> &mut Self {
        self.server
            .network()
            .set_link(self.client.connection(), link)
            .unwrap();
        self
    }

    /// Runs on, and gives the times of arrival up and down.
    fn times(&mut self) -> [Vec<u32>; 2] {
        self.run_to(self.now_ms + 1000);
        self.arrivals
            .each_ref()
            .map(|all| all.iter().map(|it| it.0).collect())
    }
}

#[test]
fn small_packets_share_a_delivery_opportunity_and_large_ones_span_two() {
    assert_eq!(
        Pair::new(down("10")).send(4, THIRD).times()[1],
        [10, 10, 10, 20]
    );
    assert_eq!(
        Pair::new(down("10")).send(3, THIRD + 1).times()[1],
        [10, 10, 20]
    );
    assert_eq!(
        Pair::new(down("10")).send(4, 1000 - 47).times()[1],
        [10, 20, 20, 30]
    );
}

#[test]
fn a_trace_repeats_and_unused_delivery_opportunities_are_lost() {
    let mut pair = Pair::new(down("0\n10\n40\n40"));
    pair.run_to(1).send(1, THIRD).run_to(11).send(1, THIRD);
    // The end of one repeat meets the start of the next: three delivery opportunities.
    pair.run_to(400).send(10, THIRD);
    assert_eq!(pair.times()[1], [&[10, 40][..], &[400; 9], &[410]].concat());
}

#[test]
fn a_full_queue_drops_the_newest_packets() {
    let mut pair = Pair::new(down("100").trace_queue(2));
    pair.send(5, 1).run_to(101).send(1, 1).run_to(300);
    assert_eq!(pair.arrivals[1], [(100, 0), (100, 1), (200, 5)]);
    assert_eq!(pair.arrivals[0].len(), 6);
    for packets in [0, 4097] {
        let error = LinkServer::new(Link::default().trace_queue(packets)).unwrap_err();
        assert!(error.to_string().contains("`trace_queue`"), "{error}");
    }
}

#[test]
fn each_direction_has_its_own_trace_before_the_other_settings() {
    let link = down("100")
        .trace_up(trace("30"))
        .rtt(10 * MS)
        .duplication(1.0);
    assert_eq!(
        Pair::new(link.clone()).run_to(5).send(1, 1).times(),
        [[35, 35], [105, 105]]
    );
    let [up, down] = Pair::new(link.loss_up(1.0)).run_to(5).send(1, 1).times();
    assert_eq!((up.len(), down.len()), (0, 2));
}

#[test]
fn a_new_trace_starts_anew_and_the_same_one_carries_on() {
    let mut pair = Pair::new(down("100"));
    pair.run_to(30).set_link(down("100")).send(1, 1);
    pair.run_to(130).set_link(down("50")).send(1, 1);
    assert_eq!(pair.times()[1], [100, 180]);
}

#[predicted]
struct Counter {
    count: u32,
}

#[derive(Input, Default)]
struct Add {
    amount: u8,
}

#[identity]
impl PredictedIdentity for Counter {
    type Input = Add;

    fn simulate(&mut self, input: &Add, _sim: &mut Sim) {
        self.count += u32::from(input.amount);
    }
}

fn game() -> Game {
    Game::new("counter")
        .identity::<Counter>()
        .on_join(|world, join| {
            world.spawn(Counter { count: 0 }).owner(join.player());
        })
}

#[test]
fn a_game_converges_after_stalls_because_settling_drops_the_trace() {
    // Steady for two seconds, then stalled for three.
    let text: String = (1..=200)
        .chain([500])
        .map(|it| format!("{it}0\n"))
        .collect();
    let link = Link::default()
        .trace_down(trace(&text))
        .trace_up(trace(&text));
    let mut net = TestNet::new(game, link).unwrap();
    let client = net.connect().unwrap();
    for tick in 0..720_u32 {
        net.client_mut(client).set_input(Add {
            amount: (tick % 7) as u8,
        });
        net.run_ticks(1).unwrap();
    }
    net.settle().unwrap();
    net.assert_converged();
    for _ in 0..10 {
        let before = net.client(client).stats().packets_received;
        net.run_ticks(30).unwrap();
        assert!(net.client(client).stats().packets_received > before);
    }
    let id = net.server().ids::<Counter>()[0];
    assert!(net.server().current::<Counter>(id).unwrap().count > 0);
}
