//! Everything fits the connection's packet size, even as that changes.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction::{Random, Replication};
use prediction_tests::support::net::{assert_names, converges, joined, own, server, within};

use super::game::*;

#[derive(Input, Default)]
struct Bytes(Vec<u8>);

impl Signal for Bytes {}

#[predicted]
#[derive(Default)]
struct Jar {
    input: Vec<u8>,
    message: Vec<u8>,
}

#[identity]
impl PredictedIdentity for Jar {
    type Input = Bytes;

    fn simulate(&mut self, input: &Bytes, _: &mut Sim) {
        self.input.clone_from(&input.0);
    }

    #[on]
    fn fill(&mut self, message: &Bytes, _: &mut Sim) {
        self.message.clone_from(&message.0);
    }
}

fn jars(mode: Replication) -> Game {
    let game = noisy(300)
        .replication(mode)
        .identity::<Jar>()
        .message::<Bytes>();
    game.on_join(|world, join| _ = world.spawn(Jar::default()).owner(join.player()))
}

fn random_bytes(len: usize) -> Vec<u8> {
    let mut random = Random::from_seed(len as u64);
    (0..len).map(|_| random.u64() as u8).collect()
}

#[test]
fn the_largest_input_message_state_and_reason_fit_any_size() {
    for (size, mode) in [256, 600, 1024]
        .into_iter()
        .flat_map(|it| MODES.map(|mode| (it, mode)))
    {
        let (mut net, client) = joined(
            move || jars(mode),
            Link::default().max_packet_bytes(size).loss(0.02),
        );
        let (jar, input, message) = (
            own::<Jar>(net.client(client)),
            random_bytes(985),
            random_bytes(9000),
        );
        net.client_mut(client).set_input(Bytes(input.clone()));
        net.client_mut(client)
            .send(jar, Bytes(message.clone()))
            .unwrap();
        within(&mut net, 240, |net| {
            let jar = net.client(client).verified::<Jar>(jar).unwrap();
            jar.input == input && jar.message == message
        });
        converges(&mut net);
        let (player, reason) = (net.client(client).local_player().unwrap(), "x".repeat(1000));
        server(&mut net, |world| world.kick(player, reason.clone()));
        let kicked = Connection::Disconnected(DisconnectReason::Kicked(reason));
        within(&mut net, 30, |net| {
            net.client(client).connection() == kicked
        });
        assert!(
            net.traffic(client).largest_packet <= size as u64,
            "{size}, {mode:?}"
        );
        assert_eq!(
            net.server().stats().bad_packets + net.client(client).stats().bad_packets,
            0
        );
    }
}

#[test]
fn packets_follow_a_size_that_changes() {
    let (mut net, client) = joined(|| noisy(1000), Link::default());
    let ids = net.server().ids::<Noise<0>>();
    for size in [1024, 500, 1200] {
        net.set_link(client, Link::default().max_packet_bytes(size))
            .unwrap();
        let before = net.traffic(client);
        for _ in 0..60 {
            net.run_ticks(1).unwrap();
            assert!(oldest_age(&net, client, &ids) <= 4, "at {size}");
        }
        let after = net.traffic(client);
        let mean =
            (after.down_bytes - before.down_bytes) / (after.down_packets - before.down_packets);
        assert!(
            (size * 8 / 10..=size).contains(&(mean as usize)),
            "{mean} of {size}"
        );
    }
}

#[test]
fn an_impossible_size_names_the_setting() {
    for size in [255, 1201] {
        let error = TestNet::new(|| noisy(0), Link::default().max_packet_bytes(size)).unwrap_err();
        assert_names(error, &["max_packet_bytes", "256 to 1200"]);
    }
}
