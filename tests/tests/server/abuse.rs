//! A modified client's forged and excess packets harm no other player.

use prediction::prelude::*;
use prediction::{ClientLimits, Error, Random};
use prediction_tests::support::heap::HEAP;

use crate::game::*;
use crate::suspect::SuspectMatch;

/// What the honest player lives through in ten seconds, and by how much the heap grows in the second
/// half of them.
fn experience(
    peers: &mut SuspectMatch,
    mut mischief: impl FnMut(&mut SuspectMatch),
) -> (Vec<(u64, f32, u32)>, isize) {
    let ([pawn, _], mut trace) = (peers.pawns(), Vec::with_capacity(600));
    let mut region = stats_alloc::Region::new(HEAP);
    for tick in 0..600 {
        let step = (tick % 7) as i8 - 3;
        peers.honest.set_input(Controls {
            step,
            ..Controls::default()
        });
        mischief(peers);
        peers.run(1);
        let state = peers.honest.verified::<Pawn>(pawn).unwrap();
        trace.push((
            peers.honest.local_tick(),
            state.transform.position().x,
            state.gifts,
        ));
        if tick == 300 {
            region.reset();
        }
    }
    let change = region.change();
    (
        trace,
        change.bytes_allocated as isize - change.bytes_deallocated as isize,
    )
}

fn assert_harmless(suspects_game: Game, mischief: impl FnMut(&mut SuspectMatch)) -> SuspectMatch {
    let (expected, _) = experience(&mut SuspectMatch::new(game, game()), |_| {});
    let mut peers = SuspectMatch::new(game, suspects_game);
    let (trace, growth) = experience(&mut peers, mischief);
    assert_eq!(trace, expected);
    assert!(growth < 256 * 1024, "the heap grew by {growth} bytes");
    peers
}

fn forging(
    forge: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static,
) -> impl FnMut(&mut SuspectMatch) {
    let mut forge = Some(forge);
    move |peers| {
        if let Some(forge) = forge.take() {
            peers.tap.filter_sent(forge);
        }
    }
}

#[test]
fn inputs_and_messages_for_anothers_identity_do_nothing() {
    let mut sent = 0;
    let peers = assert_harmless(game().resource(Greedy(true)), |peers| {
        let [victim, _] = peers.pawns();
        peers.suspect.set_input_for(
            victim,
            Controls {
                step: 100,
                ..Controls::default()
            },
        );
        sent += u32::from(peers.suspect.send(victim, Gift(vec![1])).is_ok());
    });
    assert!(sent > 500, "the modified client did send: {sent}");
    let [victim, _] = peers.pawns();
    let [believed, real] =
        [&peers.suspect, &peers.server].map(|it| it.current::<Pawn>(victim).unwrap());
    assert!(believed.transform.position().x > real.transform.position().x + 100.0);
}

/// Adds to a 16-bit field that starts at a bit of a packet.
fn shifted(packet: &[u8], bit: usize, by: u16) -> Vec<u8> {
    let mut packet = packet.to_vec();
    packet.resize(packet.len().max(bit / 8 + 4), 0);
    let bytes = packet[bit / 8..].first_chunk_mut().unwrap();
    let (word, shift) = (u32::from_le_bytes(*bytes), bit % 8);
    let field = ((word >> shift) as u16).wrapping_add(by);
    *bytes = (word & !(0xffff << shift) | u32::from(field) << shift).to_le_bytes();
    packet
}

#[test]
fn false_acknowledgements_and_far_ticks_harm_only_their_sender() {
    // Sliding over the header reaches its sequence, its acknowledgements and its tick.
    for by in [3, 5000, 60_000] {
        let mut bit = 0;
        let peers = assert_harmless(
            game(),
            forging(move |packet| {
                bit = (bit + 1) % 64;
                vec![shifted(packet, 2 + bit, by), packet.to_vec()]
            }),
        );
        assert!(peers.server.stats().bad_packets > 50);
    }
}

#[test]
fn a_client_whose_clock_races_gains_no_ticks() {
    let peers = assert_harmless(game(), |peers| {
        peers.suspect.set_input(Controls {
            step: 1,
            ..Controls::default()
        });
        peers
            .suspect
            .update(std::time::Duration::from_millis(250))
            .unwrap();
    });
    let [_, own] = peers.pawns();
    assert!(
        peers
            .server
            .current::<Pawn>(own)
            .unwrap()
            .transform
            .position()
            .x
            <= 600.0
    );
}

#[test]
fn a_flood_of_packets_is_dropped_and_counted() {
    let mut random = Random::from_seed(1);
    let peers = assert_harmless(
        game(),
        forging(move |packet| {
            let mut noise = || {
                (0..random.range(0..200))
                    .map(|_| random.u64() as u8 | 3)
                    .collect()
            };
            (0..500)
                .map(|n| if n % 2 == 0 { packet.to_vec() } else { noise() })
                .collect()
        }),
    );
    assert!(peers.server.stats().bad_packets > 590 * (500 - 128));
}

#[test]
fn a_flood_of_messages_is_delivered_at_the_limit_and_then_refused_to_its_sender() {
    let mut refused = 0;
    let peers = assert_harmless(game(), |peers| {
        let [_, own] = peers.pawns();
        refused += (0..1000)
            .filter(|_| peers.suspect.send(own, Gift(vec![7])).is_err())
            .count();
    });
    let gifts = peers
        .server
        .current::<Pawn>(peers.pawns()[1])
        .unwrap()
        .gifts;
    assert!(
        refused > 0 && gifts > 5000 && gifts <= 600 * 64,
        "{refused} {gifts}"
    );
}

#[test]
fn lists_beyond_the_limits_never_reach_the_game() {
    let lax = ClientLimits::default().message_bytes(256 * 1024);
    let lax = game().client_limits(lax.input_bytes(1 << 20));
    let mut peers = assert_harmless(lax, |peers| {
        // Zeros pack into almost nothing.
        let [_, own] = peers.pawns();
        peers.suspect.set_input(Controls {
            orders: vec![0; 5000],
            ..Controls::default()
        });
        if peers.server.local_tick().is_multiple_of(20) {
            peers.suspect.send(own, Gift(vec![0; 20_000])).unwrap();
        }
    });
    let [honest, own] = peers.pawns();
    let pawn = peers.server.current::<Pawn>(own).unwrap();
    assert_eq!((pawn.orders, pawn.gifts), (0, 0));
    assert!(peers.server.stats().bad_packets > 500);

    let error = peers
        .honest
        .send(honest, Gift(vec![0; 20_000]))
        .unwrap_err();
    assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("message_bytes"));
}
