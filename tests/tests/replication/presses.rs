//! Every edge that a client's tick takes counts once on the server, late if need be.

use prediction_tests::support::modes;

use crate::game::*;

#[derive(Input, Default, Clone, Debug)]
pub struct Button {
    /// The number of the press, from 1.
    #[predicted(edge)]
    pub press: u32,
    pub held: u32,
}

impl Button {
    pub fn press(press: u32) -> Self {
        Self { press, held: 0 }
    }
}

#[predicted]
#[derive(Default)]
pub struct Counter {
    pub presses: Vec<u32>,
    pub held: u32,
    /// Counts the ticks in which `held` went down.
    pub stale: u32,
}

#[identity]
impl PredictedIdentity for Counter {
    type Input = Button;

    fn simulate(&mut self, button: &Button, _: &mut Sim) {
        self.presses.extend(Some(button.press).filter(|it| *it > 0));
        self.stale += u32::from((1..self.held).contains(&button.held));
        self.held = self.held.max(button.held);
    }
}

pub fn counting() -> Game {
    modes::game("counting")
        .identity::<Counter>()
        .on_join(|world, join| {
            world.spawn(Counter::default()).owner(join.player());
        })
}

/// What the server has counted for its first player.
pub fn counted(server: &PredictionManager) -> &[u32] {
    let id = server.ids::<Counter>()[0];
    &server.current::<Counter>(id).unwrap().presses
}

/// Presses once in each render frame that follows one in which a tick took the last press.
#[derive(Default)]
pub struct Masher {
    pub presses: u32,
    pending_since: Option<u64>,
}

impl Masher {
    pub fn press(&mut self, client: &mut PredictionManager) {
        // Two ticks, since one may be catching up with an input that has been taken already.
        let ticks = client.stats().ticks;
        if self.pending_since.is_none_or(|since| ticks > since + 1) {
            (self.presses, self.pending_since) = (self.presses + 1, Some(ticks));
            client.set_input(Button::press(self.presses));
        }
    }

    pub fn all(&self) -> Vec<u32> {
        (1..=self.presses).collect()
    }
}

/// Runs the server for so many ticks while the client has one render frame.
pub fn long_frame(net: &mut TestNet, client: ClientId, ticks: u64) {
    net.set_clock_speed(client, 0.0);
    net.run_ticks(ticks - 1).unwrap();
    net.set_clock_speed(client, ticks as f64);
    net.run_ticks(1).unwrap();
    net.set_clock_speed(client, 1.0);
}

#[test]
fn a_press_in_a_render_frame_of_any_length_counts() {
    for ticks in [1, 2, 3, 4, 6, 15, 20, 45, 120, 360] {
        let (mut net, client) = joined(counting, Link::default());
        for press in 1..=3 {
            net.client_mut(client).set_input(Button::press(press));
            long_frame(&mut net, client, ticks);
            net.run_ticks(180).unwrap();
        }
        assert_eq!(counted(net.server()), [1, 2, 3], "{ticks} ticks");
        converges(&mut net);
    }
}

#[test]
fn a_press_in_one_long_render_frame_is_never_taken_back() {
    for ticks in [3, 4, 6, 10] {
        let (mut net, client) = joined(counting, Link::default().rtt(ms(200)));
        let id = own::<Counter>(net.client(client));
        net.client_mut(client).set_input(Button::press(1));
        long_frame(&mut net, client, ticks);
        for tick in 0..60 {
            let predicted = net.client(client).current::<Counter>(id).unwrap();
            assert_eq!(predicted.presses, [1], "{tick} ticks after {ticks}");
            net.run_ticks(1).unwrap();
        }
    }
}

#[test]
fn presses_count_once_and_in_order_on_a_bad_link() {
    let policies = [
        PredictionPolicy::FullPrediction,
        PredictionPolicy::ServerRelay,
        PredictionPolicy::PredictedIfOwned,
    ];
    for (seed, policy) in (1..).zip(policies) {
        let link = Link::default().rtt(ms(150)).jitter(ms(60)).loss(0.3);
        let (mut net, client) = joined(counting, link.duplication(0.2).seed(seed));
        let (id, mut masher) = (own::<Counter>(net.client(client)), Masher::default());
        server(&mut net, |world| world.set_policy(id, policy));
        for _ in 0..600 {
            masher.press(net.client_mut(client));
            net.run_ticks(1).unwrap();
        }
        converges(&mut net);
        assert!(masher.presses > 250);
        assert_eq!(counted(net.server()), masher.all(), "{policy:?}");
    }
}

#[test]
fn presses_outlast_an_outage_of_a_second_and_bring_no_old_held_values() {
    for outage in [Link::default().loss_up(1.0), Link::default().loss(1.0)] {
        let (mut net, client) = joined(counting, Link::default());
        net.set_link(client, outage).unwrap();
        for tick in 1..=120 {
            let press = if tick <= 60 { tick } else { 0 };
            net.client_mut(client)
                .set_input(Button { press, held: tick });
            net.run_ticks(1).unwrap();
            if tick == 60 {
                net.set_link(client, Link::default()).unwrap();
            }
        }
        converges(&mut net);
        assert_eq!(counted(net.server()), Vec::from_iter(1..=60));
        let id = own::<Counter>(net.client(client));
        assert_eq!(net.server().current::<Counter>(id).unwrap().stale, 0);
    }
}

#[test]
fn a_press_that_is_held_up_for_over_two_seconds_is_dropped() {
    let (mut net, client) = joined(counting, Link::default());
    net.set_link(client, Link::default().loss_up(1.0)).unwrap();
    for (press, wait) in [(1, 90), (2, 45)] {
        net.client_mut(client).set_input(Button::press(press));
        net.run_ticks(wait).unwrap();
    }
    net.set_link(client, Link::default()).unwrap();
    net.run_ticks(60).unwrap();
    assert_eq!(counted(net.server()), [2]);
    assert_eq!(net.server().stats().bad_packets, 0);
}

#[test]
fn presses_count_once_while_the_clock_jumps_both_ways() {
    let (mut net, client) = joined(counting, Link::default());
    let (mut masher, mut set_back) = (Masher::default(), false);
    for (rtt, racing) in [(1400, 0), (20, 0), (100, 9), (300, 12)] {
        net.set_link(client, Link::default().rtt(ms(rtt))).unwrap();
        for tick in 0..240 {
            net.set_clock_speed(client, if tick < racing { 15.0 } else { 1.0 });
            let before = net.client(client).local_tick();
            masher.press(net.client_mut(client));
            net.run_ticks(1).unwrap();
            set_back |= net.client(client).local_tick() < before;
        }
    }
    converges(&mut net);
    assert!(set_back);
    assert_eq!(counted(net.server()), masher.all());
}

#[test]
fn presses_between_two_ticks_merge() {
    let (mut net, client) = joined(counting, Link::default());
    for press in [1, 0, 2, 0] {
        net.client_mut(client).set_input(Button::press(press));
    }
    net.run_ticks(30).unwrap();
    assert_eq!(counted(net.server()), [2]);
}

#[test]
fn a_late_press_of_an_old_owner_does_not_count() {
    let (mut net, client) = joined(counting, Link::default());
    let id = own::<Counter>(net.client(client));
    net.set_link(client, Link::default().loss_up(1.0)).unwrap();
    net.client_mut(client).set_input(Button::press(1));
    net.run_ticks(20).unwrap();
    server(&mut net, |world| world.set_owner(id, None));
    net.set_link(client, Link::default()).unwrap();
    converges(&mut net);
    assert_eq!(counted(net.server()), [0; 0]);
}
