//! Every type and option survives chains of deltas in which the receiver has only what it decoded.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::time::Duration;

use prediction::__private::{Baselines, BitReader, BitWriter, Data, Options, Trend};
use prediction::math::*;
use proptest::array::{uniform2, uniform3, uniform4};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;

use super::fixtures::*;

/// What a full encoding delivers.
fn on_wire<T: Data>(value: &T, o: &Options) -> T {
    let (blank, mut received) = (T::blank(), T::blank());
    send(
        value,
        Baselines::single(&blank),
        Baselines::single(&blank),
        o,
        &mut received,
    );
    received
}

/// What arrives must not depend on the baselines, or their errors would add up.
fn chains<T: Data + Debug>(o: Options, exact: bool, chain: impl Strategy<Value = Vec<T>>) {
    let spans = prop_oneof![Just([1, 1, 1]), uniform3(0..20_u32), uniform3(any::<u32>())];
    for_all(400, (chain, spans), |(values, [age, newer, older])| {
        let trend = Trend::new(age, newer, older);
        let (mut sent, mut received) = (vec![T::blank()], vec![T::blank()]);
        for value in &values {
            let mut target = values[0].duplicate();
            send(
                value,
                last_three(&sent, &trend),
                last_three(&received, &trend),
                &o,
                &mut target,
            );
            assert!(
                target.same(&on_wire(value, &o)),
                "{value:?} arrived as {target:?}"
            );
            assert!(
                target.same(&on_wire(&target, &o)),
                "{target:?} changed when sent on"
            );
            assert!(
                value.agrees(&target, &o),
                "{value:?} disagrees with {target:?}"
            );
            assert!(
                !exact || target.same(value),
                "{value:?} arrived as {target:?}"
            );

            let mut clean = value.duplicate();
            clean.clean(&o);
            assert!(
                clean.same(&on_wire(&clean, &o)),
                "the wire changed {clean:?}"
            );
            let mut again = clean.duplicate();
            again.clean(&o);
            assert!(again.same(&clean), "cleaning changed {clean:?} again");

            again.copy_from(value);
            assert!(again.same(value));
            sent.push(again);
            received.push(target);
        }
    });
}

/// Independent values, some of them repeated.
fn jumps<T: Data + Debug>(value: impl Strategy<Value = T>) -> impl Strategy<Value = Vec<T>> {
    vec((value, 1..3_usize), 1..6).prop_map(|values| {
        values
            .iter()
            .flat_map(|(value, times)| (0..*times).map(|_| value.duplicate()))
            .collect()
    })
}

fn exact<T: Data + Debug>(value: impl Strategy<Value = T>) {
    chains(Options::NONE, true, jumps(value));
}

fn line() -> impl Strategy<Value = Vec<f32>> {
    (float(), prop_oneof![float(), -0.1_f32..0.1])
        .prop_map(|(start, step)| (0..8).map(|i| start + step * i as f32).collect())
}

fn mapped<A: Debug, B: Debug>(
    chain: impl Strategy<Value = Vec<A>>,
    map: fn(A) -> B,
) -> impl Strategy<Value = Vec<B>> {
    chain.prop_map(move |values| values.into_iter().map(map).collect())
}

#[test]
fn integers() {
    macro_rules! each {
        ($($int:ty),*) => {$(
            for o in [Options::NONE, Options::NONE.range(-3.0, 100.0), Options::NONE.range(300.0, 300.0)] {
                chains(o, true, jumps(prop_oneof![any::<$int>(), 0..120 as $int, Just(<$int>::MIN), Just(<$int>::MAX)]));
                let line = (any::<$int>(), prop_oneof![any::<$int>(), 0..9 as $int]);
                chains(o, true, line.prop_map(|(start, step)| (0..8).map(|i| start.wrapping_add(step.wrapping_mul(i))).collect()));
            }
        )*};
    }
    each!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);
}

#[test]
fn floats() {
    let none = Options::NONE;
    let all = [
        none,
        none.range(-1.0, 1.0),
        none.precision(0.01),
        none.precision(1e-9),
        none.precision(1e30),
        none.precision(0.01).range(0.204, 1.006),
        none.half(),
        none.half().range(-0.3, 0.7),
    ];
    for (index, o) in all.into_iter().enumerate() {
        let exact = index < 2;
        chains(o, exact, jumps(float()));
        chains(o, exact, line());
        chains(o, exact, jumps(any::<u64>().prop_map(f64::from_bits)));
        chains(o, exact, mapped(line(), |value| f64::from(value) * 1.1));
        chains(o, exact, jumps(vector()));
    }
}

#[test]
fn rotations() {
    let none = Options::NONE;
    let turning = || {
        (rotation(), uniform3(-0.02_f32..0.02)).prop_map(|(start, spin)| {
            (0..8)
                .map(|i| Quat::from_scaled_axis(Vec3::from(spin) * i as f32) * start)
                .collect::<Vec<_>>()
        })
    };
    let by_bits = [2, 6, 9, 12, 16].map(|bits| none.smallest_three(bits));
    let others = [
        none,
        none.half(),
        none.precision(0.001),
        none.precision(0.01),
        none.precision(1e-5),
    ];
    for o in by_bits.into_iter().chain(others) {
        chains(o, o == none, jumps(rotation()));
        chains(o, o == none, turning());
        chains(o, o == none, mapped(turning(), Quat::as_dquat));
    }
}

#[test]
fn other_leaves() {
    exact(Just(()));
    exact(any::<bool>());
    exact(any::<char>());
    exact(any::<Duration>());
    exact(
        vec(proptest::sample::select(&['a', 'ä', 'ö', '€'][..]), 0..12).prop_map(String::from_iter),
    );
    let countdown = (0..100_u64).prop_map(|start| {
        (0..8)
            .map(|i| Duration::from_millis(start.saturating_sub(i * 16)))
            .collect()
    });
    chains(Options::NONE, true, countdown);
}

#[test]
fn vectors_and_tuples() {
    exact((
        uniform2(float()).prop_map(Vec2::from),
        vector().prop_map(Vec3A::from),
        uniform4(float()).prop_map(Vec4::from),
    ));
    exact(
        uniform4(any::<f64>())
            .prop_map(DVec4::from)
            .prop_map(|v| (v, v.xyz(), v.xy())),
    );
    exact(
        uniform4(any::<i32>())
            .prop_map(IVec4::from)
            .prop_map(|v| (v, v.xyz(), v.xy())),
    );
    exact(
        uniform4(any::<u32>())
            .prop_map(UVec4::from)
            .prop_map(|v| (v, v.xyz(), v.xy())),
    );
    exact(any::<(bool,)>());
}

#[test]
fn containers() {
    exact(any::<Option<Option<bool>>>());
    exact(any::<Box<Option<u8>>>());
    exact(any::<([u8; 0], [bool; 1], [i16; 16], [bool; 70])>());
    exact(vec(Just(()), 0..9));
    exact(vec(vec(0..2_u8, 0..9), 0..9));
    exact(btree_set(0..20_u8, 0..12));
    exact(btree_map(0..9_u8, vec(any::<bool>(), 0..2), 0..8));
    let in_list_and_map = |value: f32| {
        (
            vec![value; 3],
            std::collections::BTreeMap::from([(1_u8, Some(value))]),
        )
    };
    chains(
        Options::NONE.precision(0.01),
        false,
        mapped(line(), in_list_and_map),
    );
}

#[test]
fn lists_under_random_edits() {
    let edits = vec(vec((0..3, any::<usize>(), float()), 0..5), 1..6);
    let chain = (vec(float(), 0..40), edits).prop_map(|(start, rounds)| {
        let mut list = VecDeque::from(start);
        let mut chain = vec![list.clone()];
        for round in rounds {
            for (kind, place, value) in round {
                let place = place % (list.len() + 1);
                if kind > 0 {
                    list.remove(place);
                }
                if kind < 2 {
                    list.insert(place, value);
                }
            }
            chain.push(list.clone());
        }
        chain
    });
    chains(Options::NONE, true, chain.clone());
    chains(Options::NONE.precision(0.5), false, chain);
}

#[test]
fn derived_types() {
    chains(Options::NONE, false, jumps(tree()));
    chains(Options::NONE, false, jumps(everything()));
}

macro_rules! many_fields {
    ($($field:ident)*) => {
        #[derive(prediction::Predicted, Debug)]
        struct Wide { $($field: u8,)* }

        #[test]
        fn a_struct_with_more_fields_than_a_word_has_bits() {
            exact(vec(0..2_u8, 66).prop_map(|mut values| Wide { $($field: values.pop().unwrap(),)* }));
        }
    };
}

many_fields!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2
    d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 g0 g1 g2 g3 g4 g5
);

#[test]
fn bit_streams() {
    for_all(500, vec((any::<u64>(), 0..=64_u32), 0..20), |items| {
        let low = |value: u64, count: u32| {
            value
                .checked_shl(64 - count)
                .map_or(0, |high| high >> (64 - count))
        };
        let (mut source, mut copy) = (BitWriter::default(), BitWriter::default());
        for &(value, count) in &items {
            let start = source.len();
            source.bytes(&[0xff; 11]);
            source.truncate(start);
            source.bits(value, count);
            source.varint(low(value, count));
            source.signed(value as i64 >> (count % 64));
            source.bytes(&value.to_le_bytes()[count as usize % 9..]);
            copy.bit(count % 2 == 0);
            copy.append(&source, start..source.len());
        }
        let (bytes, mut read) = (bytes_of(&copy), vec![1]);
        let mut reader = BitReader::new(&bytes);
        for &(value, count) in &items {
            assert_eq!(reader.bit(), Ok(count % 2 == 0));
            assert_eq!(reader.bits(count), Ok(low(value, count)));
            assert_eq!(reader.varint(), Ok(low(value, count)));
            assert_eq!(reader.signed(), Ok(value as i64 >> (count % 64)));
            reader.bytes(8 - count as usize % 9, &mut read).unwrap();
            assert_eq!(read, value.to_le_bytes()[count as usize % 9..]);
        }
        assert!(reader.remaining() < 8);
    });
}
