//! Bytes that no correct peer sends.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use prediction::transport::MAX_PACKET_BYTES;
use prediction_tests::support::tap::{Pair, Tap};

use crate::game::*;

#[predicted]
struct Journal {
    lines: Vec<String>,
    friend: Option<IdentityId>,
}

#[derive(Predicted)]
struct Note(String);
impl Signal for Note {}

#[identity]
impl PredictedIdentity for Journal {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    #[on]
    fn note(&mut self, note: &Note, sim: &mut Sim) {
        self.lines.truncate(2);
        self.lines.insert(0, note.0.clone());
        sim.emit(Note(note.0.chars().take(5).collect()));
    }
}

/// Uses every part of the wire: handshake, deltas, spawns, modules, messages, events, large states.
fn busy_game() -> Game {
    let game = noisy_game(3)
        .identity::<Journal>()
        .message::<Note>()
        .event::<Note>();
    game.on_join(|world, join| {
        let friend = world.ids::<Pawn>().pop();
        world
            .spawn(Journal {
                lines: Vec::new(),
                friend,
            })
            .owner(join.player());
    })
}

/// Plays one tick, and describes what both ends then hold. Damage may make an update fail.
fn step(pair: &mut Pair, random: &mut Random) -> String {
    pair.client.set_input(Controls::random(random));
    if let Some(id) = pair
        .client
        .ids::<Journal>()
        .pop()
        .filter(|_| random.chance(0.05))
    {
        let len = if random.chance(0.2) { 1500 } else { 10 };
        let text = (0..len)
            .map(|_| char::from(random.range(32..127_u8)))
            .collect();
        let _ = pair.client.send(id, Note(text));
    }
    let results = [pair.server.update(TICK), pair.client.update(TICK)];
    let held = [&pair.server, &pair.client].map(|it| {
        let pawns: Vec<_> = it.view::<Pawn>().map(|pawn| Pawn::clone(&pawn)).collect();
        let lines: Vec<_> = it.view::<Journal>().map(|it| it.lines.clone()).collect();
        let counts = (
            it.local_tick(),
            it.stats().bytes_sent,
            it.events::<Note>().count(),
        );
        (it.connection(), pawns, lines, it.ids::<Shot>(), counts)
    });
    format!("{results:?} {held:?}")
}

/// Puts damaged copies before each packet, and counts them.
fn precede(
    tap: &Tap,
    mut damage: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static,
) -> Arc<AtomicU64> {
    let count = Arc::new(AtomicU64::new(0));
    let counter = count.clone();
    tap.filter_received(move |packet| {
        let mut packets = damage(packet);
        counter.fetch_add(packets.len() as u64, Ordering::Relaxed);
        packets.push(packet.to_vec());
        packets
    });
    count
}

/// Runs a whole session, to a kick, with and without the damaged copies.
fn assert_counted_and_harmless(damage: fn(&[u8], &mut Random) -> Vec<Vec<u8>>) {
    let mut pairs = [0, 1].map(|_| (Pair::new(busy_game, Link::default()), Random::from_seed(1)));
    let counts = [&pairs[1].0.at_server, &pairs[1].0.at_client].map(|tap| {
        let mut random = Random::from_seed(2);
        precede(tap, move |packet| damage(packet, &mut random))
    });
    for tick in 0..600 {
        let [clean, damaged] = pairs.each_mut().map(|(pair, random)| step(pair, random));
        assert_eq!(clean, damaged, "tick {tick}");
    }
    let [(clean, _), (damaged, _)] = &pairs;
    let counted = |pair: &Pair| [&pair.server, &pair.client].map(|it| it.stats().bad_packets);
    assert_eq!(counted(clean), [0, 0]);
    for (counted, made) in counted(damaged).into_iter().zip(counts) {
        // Some are dropped unread, since they belong to a handshake that is over.
        let made = made.load(Ordering::Relaxed);
        assert!(
            (made * 95 / 100..=made).contains(&counted),
            "{counted} of {made}"
        );
    }
    for (pair, _) in &mut pairs {
        let player = pair.client.local_player().unwrap();
        pair.server
            .with_world(|world| world.kick(player, "enough"))
            .unwrap();
        pair.run(30);
        let reason = DisconnectReason::Kicked("enough".into());
        assert_eq!(pair.client.connection(), Connection::Disconnected(reason));
    }
}

#[test]
fn a_truncated_packet_is_counted_and_changes_nothing() {
    assert_counted_and_harmless(|packet, random| {
        let mut any = || random.range(0..packet.len() as u32) as usize;
        let lengths = [packet.len() - 1, any(), any(), any(), 0];
        lengths.map(|len| packet[..len].to_vec()).into()
    });
}

#[test]
fn a_packet_with_bytes_after_its_end_is_counted_and_changes_nothing() {
    assert_counted_and_harmless(|packet, _| {
        [1, MAX_PACKET_BYTES]
            .map(|extra| [packet, &vec![b'!'; extra]].concat())
            .into()
    });
}

/// Damages a share of what one end receives, in many short sessions. Gives the bad packets counted.
fn survive(damage: fn(&mut Vec<u8>, &mut Random)) -> [u64; 2] {
    let mut counted = [0; 2];
    for seed in 0..400 {
        let mut pair = Pair::new(busy_game, Link::default().rtt(ms(30)).seed(seed));
        let (mut random, mut dice) = (Random::from_seed(seed), Random::from_seed(!seed));
        let end = seed as usize % 2;
        for _ in 0..seed % 5 * 10 {
            step(&mut pair, &mut random);
        }
        [&pair.at_server, &pair.at_client][end].filter_received(move |packet| {
            let mut packet = packet.to_vec();
            if dice.chance(0.5) {
                damage(&mut packet, &mut dice);
            }
            vec![packet]
        });
        for _ in 0..100 {
            step(&mut pair, &mut random);
        }
        counted[end] += [&pair.server, &pair.client][end].stats().bad_packets;
    }
    counted
}

#[test]
fn flipped_bits_cause_no_panic_or_hang() {
    let counted = survive(|packet, random| {
        for _ in 0..random.range(1..=3_u32) {
            let bit = random.range(0..packet.len() as u32 * 8);
            packet[bit as usize / 8] ^= 1 << (bit % 8);
        }
    });
    assert!(counted.iter().all(|count| *count > 500), "{counted:?}");
}

#[test]
fn random_bytes_cause_no_panic_or_hang() {
    let counted = survive(|packet, random| {
        packet.truncate(random.range(0..packet.len() as u32) as usize);
        let len = if random.chance(0.1) { 1300 } else { 40_u32 };
        packet.extend((0..random.range(0..len)).map(|_| random.u64() as u8));
    });
    assert!(counted.iter().all(|count| *count > 5000), "{counted:?}");
}

#[test]
fn a_flood_is_cut_off_at_128_packets_a_tick() {
    let mut pair = Pair::new(game, Link::default());
    pair.run(60);
    pair.at_server
        .filter_received(|packet| vec![packet.to_vec(); 1000]);
    pair.client.set_input(Controls::JUMP);
    pair.run(20);
    assert_eq!(pair.server.stats().bad_packets, 20 * (1000 - 128));
    let pawn = own::<Pawn>(&pair.client);
    assert_eq!(pair.server.current::<Pawn>(pawn).unwrap().jumps, 1);
}

#[test]
fn a_connection_that_never_finishes_its_handshake_is_dropped() {
    let mut pair = Pair::new(|| game().timeout(ms(1000)), Link::default());
    pair.at_server.filter_received(|_| vec![vec![0xff; 20]]);
    for _ in 0..120 {
        pair.server.update(TICK).unwrap();
        // On so slow a clock, the client can't be the one that gives up.
        pair.client.update(TICK / 4).unwrap();
    }
    assert_eq!(
        pair.client.connection(),
        Connection::Disconnected(DisconnectReason::TimedOut)
    );
    assert!(pair.server.ids::<Pawn>().is_empty());
}
