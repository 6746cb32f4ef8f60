//! Random values of every type, and ways to send them through the codec.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt::Debug;
use std::time::Duration;

use prediction::__private::{
    Baselines, BitReader, BitWriter, Data, Options, Trend, decode_flagged, decode_full,
    encode_flagged, encode_full,
};
use prediction::Predicted;
use prediction::math::{Quat, Vec3};
use proptest::collection::{btree_map, btree_set, vec, vec_deque};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

pub const NONE: &Options = &Options::NONE;

pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap();
}

pub fn bytes_of(writer: &BitWriter) -> Vec<u8> {
    let mut bytes = Vec::new();
    writer.to_bytes(&mut bytes);
    bytes
}

pub fn full<T: Data>(value: &T) -> Vec<u8> {
    let mut writer = BitWriter::default();
    encode_full(value, &mut writer);
    bytes_of(&writer)
}

pub fn round_trip<T: Data>(value: &T) -> T {
    decode_full(&mut BitReader::new(&full(value))).unwrap()
}

/// Sends `value` into `target`, each end with its own baselines. Returns the bits that it took.
pub fn send<T: Data>(
    value: &T,
    sender: Baselines<'_, T>,
    receiver: Baselines<'_, T>,
    o: &Options,
    target: &mut T,
) -> usize {
    let mut writer = BitWriter::default();
    let changed = encode_flagged(value, sender, o, &mut writer);
    assert!(changed || writer.len() == 1);
    assert!(!(changed && value.matches_forecast(sender, o)));
    let bytes = bytes_of(&writer);
    let mut reader = BitReader::new(&bytes);
    decode_flagged(target, receiver, o, &mut reader).unwrap();
    assert_eq!(reader.remaining(), bytes.len() * 8 - writer.len());
    writer.len()
}

/// The bits of an exact value's delta against one baseline, with its flag.
pub fn delta_bits<T: Data + Debug>(old: &T, new: &T) -> usize {
    let (base, mut received) = (Baselines::single(old), T::blank());
    let bits = send(new, base, base, NONE, &mut received);
    assert!(received.same(new), "{received:?} is not {new:?}");
    bits
}

/// The last three of `history`, which is not empty.
pub fn last_three<'a, T>(history: &'a [T], trend: &'a Trend) -> Baselines<'a, T> {
    let back = |steps: usize| &history[history.len().saturating_sub(steps)];
    Baselines {
        newest: back(1),
        middle: back(2),
        oldest: back(3),
        trend,
    }
}

/// Any bit pattern, but mostly values of a size that games use.
pub fn float() -> impl Strategy<Value = f32> + Clone {
    prop_oneof![
        1 => any::<u32>().prop_map(f32::from_bits),
        1 => proptest::sample::select(&[0.0, -0.0, 1.0, -1.0, f32::NAN, f32::INFINITY, f32::MAX, 65504.0, 41943.04][..]),
        2 => -1.1_f32..1.1,
        2 => -1e5_f32..1e5,
    ]
}

pub fn vector() -> impl Strategy<Value = Vec3> + Clone {
    [float(), float(), float()].prop_map(Vec3::from_array)
}

/// Rotations, many of them at or near a tie between components, and some non-rotations.
pub fn rotation() -> impl Strategy<Value = Quat> + Clone {
    let unit = |parts: [f32; 4]| Quat::from_array(parts).normalize();
    let near_tie = (-1..=1, prop_oneof![Just(0.0_f32), -0.002_f32..0.002])
        .prop_map(|(whole, off)| whole as f32 + off);
    prop_oneof![
        3 => proptest::array::uniform4(-1.0_f32..1.0).prop_map(unit),
        4 => proptest::array::uniform4(near_tie).prop_map(unit),
        1 => proptest::array::uniform4(float()).prop_map(Quat::from_array),
    ]
}

#[derive(Predicted, Clone, Debug)]
pub enum Tree {
    Leaf,
    Weight(#[predicted(half)] f32),
    Boxed { inner: Box<Tree>, flag: bool },
    Branches(Vec<Tree>),
}

pub fn tree() -> impl Strategy<Value = Tree> + Clone {
    prop_oneof![Just(Tree::Leaf), float().prop_map(Tree::Weight)].prop_recursive(
        4,
        16,
        3,
        |inner| {
            prop_oneof![
                (inner.clone(), any::<bool>()).prop_map(|(inner, flag)| Tree::Boxed {
                    inner: Box::new(inner),
                    flag
                }),
                vec(inner, 0..4).prop_map(Tree::Branches),
            ]
        },
    )
}

/// Every kind of container, with options that pass through them.
#[derive(Predicted, Clone, Debug)]
pub struct Everything {
    #[predicted(range = 0..=1000)]
    pub health: i32,
    #[predicted(precision = 0.01, range = -1.0..=1.0, max_len = 8)]
    pub path: Vec<Option<Vec3>>,
    #[predicted(precision = 0.001)]
    pub pose: (Quat, Box<f32>),
    #[predicted(half)]
    pub scores: BTreeMap<String, f32>,
    pub seen: BTreeSet<(u8, char)>,
    pub queue: VecDeque<Duration>,
    pub grid: [u8; 20],
    pub tree: Tree,
    pub wide: i128,
}

pub fn everything() -> impl Strategy<Value = Everything> {
    let name =
        proptest::sample::select(&["", "ann", "anna", "bö", "bä"][..]).prop_map(str::to_owned);
    (
        -100..1100,
        vec(proptest::option::of(vector()), 0..=8),
        (rotation(), float().prop_map(Box::new)),
        btree_map(name, float(), 0..4),
        btree_set((0..3_u8, proptest::char::range('a', 'c')), 0..5),
        vec_deque(any::<Duration>(), 0..4),
        proptest::array::uniform20(0..3_u8),
        tree(),
        any::<i128>(),
    )
        .prop_map(
            |(health, path, pose, scores, seen, queue, grid, tree, wide)| Everything {
                health,
                path,
                pose,
                scores,
                seen,
                queue,
                grid,
                tree,
                wide,
            },
        )
}
