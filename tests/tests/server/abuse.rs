//! A modified client's forged and excess packets harm no other player.

use prediction::prelude::*;
use prediction::{ClientLimits, Error, Random};
use prediction_tests::support::heap::HEAP;

use crate::game::*;
use crate::suspect::Table;

/// What the honest player lives through in ten seconds, and by how much the heap grows in the second
/// half of them.
fn experience(
    table: &mut Table,
    mut mischief: impl FnMut(&mut Table),
) -> (Vec<(u64, f32, u32)>, isize) {
    let ([pawn, _], mut trace) = (table.pawns(), Vec::with_capacity(600));
    let mut region = stats_alloc::Region::new(HEAP);
    for tick in 0..600 {
        let step = (tick % 7) as i8 - 3;
        table.honest.set_input(Controls {
            step,
            ..Controls::default()
        });
        mischief(table);
        table.run(1);
        let state = table.honest.verified::<Pawn>(pawn).unwrap();
        trace.push((
            table.honest.local_tick(),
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

fn assert_harmless(suspects_game: Game, mischief: impl FnMut(&mut Table)) -> Table {
    let (expected, _) = experience(&mut Table::new(game, game()), |_| {});
    let mut table = Table::new(game, suspects_game);
    let (trace, growth) = experience(&mut table, mischief);
    assert_eq!(trace, expected);
    assert!(growth < 256 * 1024, "the heap grew by {growth} bytes");
    table
}

fn forging(forge: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) -> impl FnMut(&mut Table) {
    let mut forge = Some(forge);
    move |table| {
        if let Some(forge) = forge.take() {
            table.tap.filter_sent(forge);
        }
    }
}

#[test]
fn inputs_and_messages_for_anothers_identity_do_nothing() {
    let mut sent = 0;
    let table = assert_harmless(game().resource(Greedy(true)), |table| {
        let [victim, _] = table.pawns();
        table.suspect.set_input_for(
            victim,
            Controls {
                step: 100,
                ..Controls::default()
            },
        );
        sent += u32::from(table.suspect.send(victim, Gift(vec![1])).is_ok());
    });
    assert!(sent > 500, "the modified client did send: {sent}");
    let [victim, _] = table.pawns();
    let [believed, real] =
        [&table.suspect, &table.server].map(|it| it.current::<Pawn>(victim).unwrap());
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
        let table = assert_harmless(
            game(),
            forging(move |packet| {
                bit = (bit + 1) % 64;
                vec![shifted(packet, 2 + bit, by), packet.to_vec()]
            }),
        );
        assert!(table.server.stats().bad_packets > 50);
    }
}

#[test]
fn a_client_whose_clock_races_gains_no_ticks() {
    let table = assert_harmless(game(), |table| {
        table.suspect.set_input(Controls {
            step: 1,
            ..Controls::default()
        });
        table
            .suspect
            .update(std::time::Duration::from_millis(250))
            .unwrap();
    });
    let [_, own] = table.pawns();
    assert!(
        table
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
    let table = assert_harmless(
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
    assert!(table.server.stats().bad_packets > 590 * (500 - 128));
}

#[test]
fn a_flood_of_messages_is_delivered_at_the_limit_and_then_refused_to_its_sender() {
    let mut refused = 0;
    let table = assert_harmless(game(), |table| {
        let [_, own] = table.pawns();
        refused += (0..200)
            .filter(|_| table.suspect.send(own, Gift(vec![7])).is_err())
            .count();
    });
    let gifts = table
        .server
        .current::<Pawn>(table.pawns()[1])
        .unwrap()
        .gifts;
    assert!(
        refused > 0 && gifts > 5000 && gifts <= 600 * 64,
        "{refused} {gifts}"
    );
}

#[test]
fn lists_beyond_the_limits_never_reach_the_game() {
    let lax = game().client_limits(ClientLimits::default().message_bytes(256 * 1024));
    let mut table = assert_harmless(lax, |table| {
        // Zeros pack into almost nothing.
        let [_, own] = table.pawns();
        table.suspect.set_input(Controls {
            orders: vec![0; 5000],
            ..Controls::default()
        });
        if table.server.local_tick().is_multiple_of(20) {
            table.suspect.send(own, Gift(vec![0; 20_000])).unwrap();
        }
    });
    let [honest, own] = table.pawns();
    let pawn = table.server.current::<Pawn>(own).unwrap();
    assert_eq!((pawn.orders, pawn.gifts), (0, 0));
    assert!(table.server.stats().bad_packets > 500);

    let error = table
        .honest
        .send(honest, Gift(vec![0; 20_000]))
        .unwrap_err();
    assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("message_bytes"));
}
