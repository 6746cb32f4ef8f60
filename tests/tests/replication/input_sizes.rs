//! An input or message within its size gets through, and a larger one is an error for its sender.

use prediction::ClientLimits;
use prediction_tests::support::modes;

use crate::game::*;
use crate::presses::long_frame;

#[derive(Input, Default, Clone)]
struct Canvas {
    bytes: Vec<u8>,
    #[predicted(edge)]
    stamp: bool,
}

#[derive(Predicted)]
struct Upload(Vec<u8>);
impl Signal for Upload {}

#[derive(Predicted)]
struct Key([u8; 512]);
impl Signal for Key {}

#[predicted]
#[derive(Default)]
struct Painter {
    /// The lengths of its last input and its last message.
    input: u32,
    message: u32,
    stamps: u32,
}

#[identity]
impl PredictedIdentity for Painter {
    type Input = Canvas;

    fn simulate(&mut self, canvas: &Canvas, _: &mut Sim) {
        self.input = canvas.bytes.len() as u32;
        self.stamps += u32::from(canvas.stamp);
    }

    #[on]
    fn upload(&mut self, upload: &Upload, _: &mut Sim) {
        self.message = upload.0.len() as u32;
    }
}

fn studio(painters: usize) -> Game {
    let game = modes::game("studio").identity::<Painter>();
    game.message::<Upload>()
        .message::<Key>()
        .on_join(move |world, join| {
            for _ in 0..painters {
                let painter = world.spawn(Painter::default()).owner(join.player());
                painter.policy(PredictionPolicy::ServerRelay);
            }
        })
}

fn noise(len: usize, random: &mut Random) -> Vec<u8> {
    (0..len).map(|_| random.u64() as u8).collect()
}

fn canvas(bytes: Vec<u8>) -> Canvas {
    Canvas {
        bytes,
        stamp: false,
    }
}

fn painter(net: &TestNet) -> &Painter {
    let id = *net.server().ids::<Painter>().last().unwrap();
    net.server().current(id).unwrap()
}

#[track_caller]
fn assert_unharmed(net: &TestNet, client: ClientId) {
    assert_eq!(net.client(client).connection(), Connection::Connected);
    assert_eq!(net.server().stats().bad_packets, 0);
}

#[test]
fn an_input_whose_repeats_would_exceed_a_packets_limits_gets_through_with_them() {
    let (mut random, zeros) = (Random::from_seed(1), || vec![0; 5000]);
    for is_noise in [false, true] {
        let (mut net, client) = joined(|| studio(1), Link::default().jitter(ms(30)).loss_up(0.1));
        let mut missed = 0;
        for tick in 0..660 {
            let bytes = if is_noise {
                noise(1000, &mut random)
            } else {
                zeros()
            };
            net.client_mut(client).set_input(canvas(bytes));
            net.run_ticks(1).unwrap();
            if tick == 60 {
                missed = net.server().stats().inputs_missed;
            }
        }
        assert_eq!(painter(&net).input, if is_noise { 1000 } else { 5000 });
        assert!(net.server().stats().inputs_missed - missed < 15);
        assert_unharmed(&net, client);
    }
}

#[test]
fn the_largest_input_and_its_edge_get_through_in_a_long_render_frame() {
    let (mut net, client) = joined(|| studio(1), Link::default());
    let (bytes, stamp) = (noise(1000, &mut Random::from_seed(2)), true);
    net.client_mut(client).set_input(Canvas { bytes, stamp });
    long_frame(&mut net, client, 15);
    net.run_ticks(30).unwrap();
    assert_eq!((painter(&net).input, painter(&net).stamps), (1000, 1));
    assert_unharmed(&net, client);
}

#[test]
fn many_inputs_give_up_repeats_to_fit_in_an_updates_packets() {
    let (mut net, client) = joined(|| studio(100), Link::default());
    let mut random = Random::from_seed(3);
    for _ in 0..20 {
        net.client_mut(client)
            .set_input(canvas(noise(100, &mut random)));
        net.run_ticks(1).unwrap();
    }
    assert_eq!(painter(&net).input, 100);
    assert_unharmed(&net, client);
}

#[test]
fn a_larger_input_is_an_error_and_the_next_counts() {
    let tight = || studio(1).client_limits(ClientLimits::default().input_bytes(2000));
    let large = [
        (vec![0; 2001], "input_bytes"),
        (noise(1100, &mut Random::from_seed(4)), "1000 bytes"),
    ];
    for (bytes, limit) in large {
        let (mut net, client) = joined(tight, Link::default());
        net.client_mut(client).set_input(canvas(bytes));
        for _ in 0..660 {
            assert_names(net.run_ticks(1).unwrap_err(), &["Painter", limit]);
        }
        net.client_mut(client).set_input(canvas(vec![0; 2000]));
        net.run_ticks(30).unwrap();
        assert_eq!(painter(&net).input, 2000);
        assert_unharmed(&net, client);
    }
}

#[test]
fn edges_that_unpack_beyond_their_shared_limit_are_an_error_and_never_count() {
    for (painters, fits) in [(12, true), (17, false)] {
        let tight =
            move || studio(painters).client_limits(ClientLimits::default().input_bytes(2000));
        let (mut net, client) = joined(tight, Link::default());
        let (bytes, stamp) = (vec![0; 2000], true);
        net.client_mut(client).set_input(Canvas { bytes, stamp });
        let sent = net.run_ticks(1);
        assert_eq!(sent.is_ok(), fits, "{sent:?}");
        net.client_mut(client).set_input(Canvas::default());
        net.run_ticks(30).unwrap();
        assert_eq!(painter(&net).stamps, u32::from(fits));
        assert_unharmed(&net, client);
    }
}

#[test]
fn a_message_of_as_many_random_bytes_as_its_limit_gets_through() {
    let (mut net, client) = joined(|| studio(1), Link::default());
    let (id, mut random) = (own::<Painter>(net.client(client)), Random::from_seed(5));
    let mut send = |net: &mut TestNet, len| {
        net.client_mut(client)
            .send(id, Upload(noise(len, &mut random)))
    };
    assert_names(send(&mut net, 16_500).unwrap_err(), &["message_bytes"]);
    send(&mut net, 16_384).unwrap();
    within(&mut net, 30, |net| painter(net).message == 16_384);
    assert_unharmed(&net, client);
}

#[test]
fn an_array_of_random_bytes_costs_a_byte_each() {
    let tight = || studio(1).client_limits(ClientLimits::default().message_bytes(512));
    let (mut net, client) = joined(tight, Link::default());
    let key = Key(noise(512, &mut Random::from_seed(6)).try_into().unwrap());
    let id = own::<Painter>(net.client(client));
    net.client_mut(client).send(id, key).unwrap();
    net.run_ticks(30).unwrap();
    assert_unharmed(&net, client);
}
