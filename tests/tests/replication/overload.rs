//! A server that is slow or frozen, and a client that stalls.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use prediction::math::Vec3;
use prediction::transport::{ConnectionId, LinkServer, Transport, TransportError, TransportEvent};

use crate::game::*;
use crate::presses::{Button, counted, counting, long_frame};

/// Moves a metre in each tick.
#[predicted]
struct Runner(#[module] PredictedTransform);

#[identity]
impl PredictedIdentity for Runner {
    fn simulate(&mut self, _: &mut Sim) {
        self.0.set_position(self.0.position() + Vec3::X);
    }
}

/// Has a predicted runner and a relayed one.
fn race() -> Game {
    counting().identity::<Runner>().on_start(|world| {
        for policy in [
            PredictionPolicy::FullPrediction,
            PredictionPolicy::ServerRelay,
        ] {
            world
                .spawn(Runner(PredictedTransform::default()))
                .policy(policy);
        }
    })
}

fn drawn(client: &PredictionManager) -> Vec<f32> {
    client
        .view::<Runner>()
        .map(|it| it.0.position().x)
        .collect()
}

/// A link on the test's clock. What the server sends waits until its tick's time has been spent.
#[derive(Clone)]
struct WallClockLink(Arc<Mutex<(LinkServer, Unsent)>>);

type Unsent = VecDeque<(ConnectionId, Vec<u8>)>;

impl Transport for WallClockLink {
    fn advance(&mut self, _: Duration) -> Result<(), TransportError> {
        Ok(())
    }

    fn poll(&mut self, packet: &mut Vec<u8>) -> Option<TransportEvent> {
        self.0.lock().unwrap().0.poll(packet)
    }

    fn send(&mut self, to: ConnectionId, packet: &[u8]) {
        self.0.lock().unwrap().1.push_back((to, packet.to_vec()));
    }

    fn disconnect(&mut self, connection: ConnectionId) {
        self.0.lock().unwrap().0.disconnect(connection);
    }
}

/// What a server's loop passes to `update`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Passes {
    WallTime,
    OneTick,
}

const LOOPS: [Passes; 2] = [Passes::WallTime, Passes::OneTick];
const FRAME_MS: u64 = 16;

/// A server whose ticks take time, and a client at about 60 render frames a second. Times are in ms.
struct Machines {
    server: PredictionManager,
    client: PredictionManager,
    link: WallClockLink,
    passes: Passes,
    tick_cost: u64,
    now: u64,
    /// When the server's last update began and ends, and how many packets it sent.
    began: u64,
    busy_until: u64,
    sent: u64,
    /// When each press was made, and how long those that have counted took.
    pressed: Vec<u64>,
    waits: Vec<u64>,
}

impl Machines {
    fn new(passes: Passes, link: Link) -> Self {
        let link = LinkServer::new(link).unwrap();
        let client = PredictionManager::client(race(), link.network().connect()).unwrap();
        let link = WallClockLink(Arc::new(Mutex::new((link, Unsent::new()))));
        let mut machines = Self {
            server: PredictionManager::server(race(), link.clone()).unwrap(),
            client,
            link,
            passes,
            tick_cost: 0,
            now: 0,
            began: 0,
            busy_until: 0,
            sent: 0,
            pressed: Vec::new(),
            waits: Vec::new(),
        };
        machines.run(3000);
        machines
    }

    fn press(&mut self) {
        self.pressed.push(self.now);
        self.client
            .set_input(Button::press(self.pressed.len() as u32));
    }

    fn run(&mut self, millis: u64) {
        for _ in 0..millis {
            self.now += 1;
            self.carry_packets();
            if self.now >= self.busy_until {
                self.update_server();
            }
            if self.now.is_multiple_of(FRAME_MS) {
                self.client.update(ms(FRAME_MS)).unwrap();
            }
        }
    }

    fn carry_packets(&mut self) {
        let (link, unsent) = &mut *self.link.0.lock().unwrap();
        link.advance(ms(1)).unwrap();
        let left = self.sent * self.busy_until.saturating_sub(self.now);
        let held = left.div_ceil((self.busy_until - self.began).max(1)) as usize;
        for (to, packet) in unsent.drain(..unsent.len().saturating_sub(held)) {
            link.send(to, &packet);
        }
    }

    fn update_server(&mut self) {
        let (before, wall_time) = (self.server.local_tick(), ms(self.now - self.began));
        let elapsed = match self.passes {
            Passes::OneTick if self.tick_cost > 16 => TICK,
            Passes::OneTick => wall_time.min(TICK),
            Passes::WallTime => wall_time,
        };
        self.server.update(elapsed).unwrap();
        let cost = (self.server.local_tick() - before) * self.tick_cost;
        (self.began, self.busy_until) = (self.now, self.now + cost);
        self.sent = self.link.0.lock().unwrap().1.len() as u64;
        if !self.pressed.is_empty() {
            let new = &counted(&self.server)[self.waits.len()..];
            self.waits.extend(
                new.iter()
                    .map(|it| self.now - self.pressed[*it as usize - 1]),
            );
        }
    }

    #[track_caller]
    fn assert_all_counted(&mut self) {
        self.run(1000);
        assert_eq!(
            counted(&self.server),
            Vec::from_iter(1..=self.pressed.len() as u32)
        );
    }
}

#[test]
fn a_slow_server_slows_the_game_evenly() {
    for (passes, cost) in LOOPS
        .into_iter()
        .flat_map(|it| [10, 18, 20, 25, 30].map(|cost| (it, cost)))
    {
        let case = format!("{passes:?} at {cost} ms");
        let mut machines = Machines::new(passes, Link::default().jitter(ms(5)).loss(0.01));
        machines.tick_cost = cost;
        let (rate, mut speeds) = ((1000.0 / cost as f32).min(60.0), Vec::new());
        for frame in 0..1250 {
            if frame % 31 == 0 {
                machines.press();
            }
            let before = drawn(&machines.client);
            machines.run(FRAME_MS);
            let moved = drawn(&machines.client)
                .into_iter()
                .zip(before)
                .map(|(to, from)| to - from);
            let moved: Vec<_> = moved.collect();
            assert!(
                moved[0] > 0.0,
                "{case}: the predicted runner moved {moved:?} in frame {frame}"
            );
            let (lead, most) = (machines.client.lead(), if frame < 500 { 60 } else { 15 });
            assert!(lead <= most, "{case}: a lead of {lead} in frame {frame}");
            if frame >= 500 {
                speeds.extend(moved.iter().map(|it| it * 1000.0 / FRAME_MS as f32 / rate));
            }
        }
        let uneven = speeds.iter().filter(|it| (**it - 1.0).abs() > 0.2).count();
        assert!(
            uneven * 100 <= speeds.len(),
            "{case}: {uneven} uneven steps of {}",
            speeds.len()
        );
        machines.assert_all_counted();
        // Below 40 ticks a second, a press may wait longer until the client has found the new rate.
        let waits = &machines.waits[if cost <= 25 { 0 } else { 8 }..];
        assert!(waits.iter().all(|it| *it < 1000), "{case}: {waits:?}");

        let [server, client] = [&machines.server, &machines.client].map(PredictionManager::stats);
        assert!(
            (client.tick_rate - f64::from(rate)).abs() < 3.0,
            "{case}: {}",
            client.tick_rate
        );
        if passes == Passes::WallTime {
            assert!(
                (server.tick_rate - f64::from(rate)).abs() < 3.0,
                "{case}: {}",
                server.tick_rate
            );
            let lost = 21.0 * (1.0 - rate / 60.0);
            assert!(
                (server.time_skipped.as_secs_f32() - lost).abs() < 0.5,
                "{case}: {server:?}"
            );
        }
    }
}

#[test]
fn a_server_that_recovers_is_followed_back_to_full_speed() {
    for passes in LOOPS {
        let mut machines = Machines::new(passes, Link::default());
        for cost in [25, 5] {
            machines.tick_cost = cost;
            for _ in 0..10 {
                machines.press();
                machines.run(400);
            }
        }
        let before = machines.server.stats();
        machines.assert_all_counted();
        let after = machines.server.stats();
        assert_eq!(
            (after.inputs_missed, after.time_skipped),
            (before.inputs_missed, before.time_skipped)
        );
        assert!(
            machines.client.lead() <= ROUND_TRIP + 5,
            "{}",
            machines.client.lead()
        );
    }
}

#[test]
fn half_a_second_after_a_freeze_of_the_server_inputs_count_again() {
    for (passes, freeze) in LOOPS
        .into_iter()
        .flat_map(|it| [300, 1000, 2000, 5000].map(|ms| (it, ms)))
    {
        let mut machines = Machines::new(passes, Link::default());
        machines.run(20);
        machines.busy_until = machines.now + freeze;
        machines.run(100);
        machines.press();
        machines.run(freeze - 100 + 500);

        let before = machines.server.stats();
        machines.press();
        machines.assert_all_counted();
        let case = format!("{passes:?} for {freeze} ms");
        // After a short freeze the client slows down rather than going back, so its inputs wait.
        assert!(
            machines.waits[1] <= if freeze > 1000 { 150 } else { 700 },
            "{case}: {:?}",
            machines.waits
        );
        assert_eq!(
            machines.server.stats().inputs_missed,
            before.inputs_missed,
            "{case}"
        );
    }
}

#[test]
fn from_a_second_after_a_stall_a_client_draws_the_true_speeds() {
    for stall in [6, 16, 20, 25, 31, 45, 75, 100, 200, 300, 540] {
        for (rtt, tells_the_time) in [(0, true), (100, true), (100, false), (300, true)] {
            let (mut net, client) = joined(race, Link::default().rtt(ms(rtt)));
            if tells_the_time {
                long_frame(&mut net, client, stall);
                let skipped = net.client(client).stats().time_skipped;
                assert!(skipped.abs_diff((TICK * stall as u32).saturating_sub(ms(250))) < ms(1));
            } else {
                net.set_clock_speed(client, 0.0);
                net.run_ticks(stall).unwrap();
                net.set_clock_speed(client, 1.0);
            }
            net.run_ticks(60).unwrap();
            for tick in 0..300 {
                let before = drawn(net.client(client));
                net.run_ticks(1).unwrap();
                for (runner, (to, from)) in drawn(net.client(client)).iter().zip(before).enumerate()
                {
                    let speed = to - from;
                    assert!(
                        (speed - 1.0).abs() <= 0.15,
                        "stall {stall}, {rtt} ms, {tells_the_time}: runner {runner} moved {speed} in tick {tick}"
                    );
                }
            }
        }
    }
}
