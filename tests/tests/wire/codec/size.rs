//! What a change costs on the wire.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::FRAC_PI_2;
use std::hint::black_box;
use std::time::Instant;

use prediction::__private::{Baselines, BitReader, BitWriter, Data, Options, Trend};
use prediction::math::{Quat, Vec3};
use prediction::{PredictedModule, module, predicted};

use super::fixtures::*;

#[predicted]
#[derive(Clone, Debug)]
struct Inventory {
    items: Vec<u32>,
    name: String,
    weight: f32,
}

#[module]
impl PredictedModule for Inventory {}

#[predicted]
#[derive(Clone, Debug)]
struct Player {
    #[module]
    inventory: Inventory,
    hits: u32,
}

#[test]
fn an_unchanged_module_costs_one_bit() {
    let inventory = Inventory {
        items: vec![7; 100],
        name: "bag".to_owned(),
        weight: 3.0,
    };
    let old = Player { inventory, hits: 1 };
    assert_eq!(delta_bits(&old, &old), 1);
    // The flags of the player and of the module, and what `hits` costs alone.
    assert_eq!(
        delta_bits(
            &old,
            &Player {
                hits: 2,
                ..old.clone()
            }
        ),
        2 + delta_bits(&1_u32, &2)
    );
}

#[test]
fn one_edit_of_a_long_collection_costs_about_one_item() {
    // An item takes up to 44 bits, and a place among a thousand 17.
    const ONE: usize = 100;
    let scattered = |i: u32| i.wrapping_mul(2_654_435_761);
    let list: VecDeque<u32> = (0..1000).map(scattered).collect();
    let cost = |edit: fn(&mut VecDeque<u32>)| {
        let mut edited = list.clone();
        edit(&mut edited);
        delta_bits(&list, &edited)
    };
    assert!(cost(|list| list[500] = 1) <= ONE);
    assert!(cost(|list| list.push_back(u32::MAX / 3)) <= ONE);
    assert!(cost(|list| list.insert(300, u32::MAX / 3)) <= ONE);
    assert!(cost(|list| drop(list.drain(..7))) <= ONE / 2);
    assert!(cost(|list| drop(list.drain(500..501))) <= ONE / 2);
    assert!(cost(|list| list.rotate_left(1)) <= ONE);
    assert!(cost(|list| list.retain(|item| item % 200 != 0)) <= 3 * ONE);

    let mut grid = [0_u8; 4096];
    grid[2000] = 9;
    assert!(delta_bits(&[0; 4096], &grid) <= ONE);

    let map: BTreeMap<u32, u32> = (0..1000).map(|i| (i, scattered(i))).collect();
    let mut edited = map.clone();
    edited.insert(500, 1);
    edited.remove(&20);
    assert!(delta_bits(&map, &edited) <= ONE + ONE / 2);

    let text = "abcdefghij".repeat(100);
    assert!(delta_bits(&text, &format!("{}!{}", &text[..500], &text[500..])) <= ONE);
}

#[test]
fn a_sliding_window_costs_its_new_items() {
    let window = |start: u32| {
        (start..start + 200)
            .map(|i| (i as f32 * 0.01).sin())
            .collect::<Vec<_>>()
    };
    let (history, trend) = ([window(0), window(2), window(4)], Trend::new(2, 2, 2));
    let base = last_three(&history, &trend);
    assert!(send(&window(6), base, base, NONE, &mut Vec::new()) < 130);
}

#[test]
fn only_a_steady_change_is_extrapolated() {
    let trend = Trend::new(7, 6, 6);
    let cost = |history: [u32; 3], now| {
        let base = last_three(&history, &trend);
        send(&now, base, base, NONE, &mut 0)
    };
    assert_eq!(cost([1000, 1600, 2200], 2900), 1);
    assert_eq!(cost([1000, 1000, 2200], 2200), 1);
}

#[test]
fn a_quarter_turn_is_not_sent_whole() {
    for bits in 8..=16 {
        let o = Options::NONE.smallest_three(bits);
        let (turn, base) = (
            Quat::from_rotation_y(FRAC_PI_2),
            Baselines::single(&Quat::IDENTITY),
        );
        assert!(send(&turn, base, base, &o, &mut Quat::default()) < 40);
    }
}

#[predicted]
#[derive(Clone, Copy)]
struct Mover {
    index: u32,
    position: Vec3,
    velocity: Vec3,
    health: u16,
}

/// A thousand bouncing points at each tick.
fn movers(ticks: u32) -> Vec<Vec<Mover>> {
    let start = |i: u32| Mover {
        index: i,
        position: Vec3::new(
            (i % 32 * 3) as f32 - 48.0,
            0.0,
            (i / 32 % 32 * 3) as f32 - 48.0,
        ),
        velocity: Vec3::new((i * 7 % 11) as f32 - 5.0, 0.0, (i * 13 % 11) as f32 - 5.0),
        health: 100,
    };
    let mut movers: Vec<_> = (0..1000).map(start).collect();
    let step = |tick: u32| {
        for mover in &mut movers {
            mover.position += mover.velocity / 60.0;
            let outside = mover.position.abs().cmpgt(Vec3::splat(50.0));
            mover.velocity = Vec3::select(outside, -mover.velocity, mover.velocity);
            if (tick + mover.index).is_multiple_of(60) {
                mover.health = mover.health % 100 + 1;
            }
        }
        movers.clone()
    };
    (0..ticks).map(step).collect()
}

const TREND: Trend = Trend::new(7, 6, 6);

fn baselines(history: &[Vec<Mover>], tick: usize) -> impl Iterator<Item = Baselines<'_, Mover>> {
    let [newest, middle, oldest] = [7, 13, 19].map(|age| &history[tick - age]);
    let all = newest.iter().zip(middle).zip(oldest);
    all.map(|((newest, middle), oldest)| Baselines {
        newest,
        middle,
        oldest,
        trend: &TREND,
    })
}

/// The deltas, and apart from them the gaps between the movers that have one.
fn encode_server_frame(
    history: &[Vec<Mover>],
    tick: usize,
    gaps: &mut BitWriter,
    deltas: &mut BitWriter,
) {
    gaps.clear();
    deltas.clear();
    let mut gap = 0;
    for (mover, base) in history[tick].iter().zip(baselines(history, tick)) {
        if mover.encode(base, NONE, deltas) {
            gaps.varint(std::mem::take(&mut gap));
        } else {
            gap += 1;
        }
    }
    gaps.varint(gap);
}

fn decode_server_frame(
    history: &[Vec<Mover>],
    tick: usize,
    [gaps, deltas]: &[Vec<u8>; 2],
    movers: &mut [Mover],
) {
    let (mut gaps, mut deltas) = (BitReader::new(gaps), BitReader::new(deltas));
    let mut gap = gaps.varint().unwrap();
    for (mover, base) in movers.iter_mut().zip(baselines(history, tick)) {
        if gap == 0 {
            mover.decode(base, NONE, &mut deltas).unwrap();
            gap = gaps.varint().unwrap();
        } else {
            mover.forecast(base, NONE);
            gap -= 1;
        }
    }
}

/// Prints the times too, which mean something with `--release -- --nocapture`.
#[test]
fn a_thousand_movers_fit_in_a_thousand_bytes() {
    let history = movers(1300);
    let (mut gaps, mut deltas) = (BitWriter::default(), BitWriter::default());
    let mut received = vec![Mover::blank(); 1000];
    let (mut sizes, mut encoding, mut decoding) = (Vec::new(), Vec::new(), Vec::new());
    for tick in 100..history.len() {
        let start = Instant::now();
        encode_server_frame(black_box(&history), tick, &mut gaps, &mut deltas);
        encoding.push(start.elapsed());
        let frame = [bytes_of(&gaps), bytes_of(&deltas)];
        let start = Instant::now();
        decode_server_frame(black_box(&history), tick, &frame, &mut received);
        decoding.push(start.elapsed());
        assert!(received.same(&history[tick]));
        sizes.push((gaps.len() + deltas.len()).div_ceil(8));
    }
    let (mean, largest) = (
        sizes.iter().sum::<usize>() / sizes.len(),
        *sizes.iter().max().unwrap(),
    );
    let [encode, decode] = [encoding, decoding].map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    });
    println!(
        "bytes a server frame: mean {mean}, largest {largest}; a mover: encode {encode:.1} ns, decode {decode:.1} ns"
    );
    assert!(largest < 1000);
}
