//! Limits hold on both ends, and bad bytes give errors.

use prediction::__private::{
    Baselines, BitReader, BitWriter, Data, DecodeError, Trend, decode_flagged, decode_full,
    encode_flagged, encode_full,
};
use prediction::Predicted;
use proptest::collection::vec;
use proptest::prelude::*;

use super::fixtures::*;

fn decode<T: Data>(bytes: &[u8]) -> Result<T, DecodeError> {
    decode_full(&mut BitReader::new(bytes))
}

#[test]
fn damaged_deltas_never_panic() {
    let damage = vec((any::<usize>(), any::<u8>()), 1..4);
    for_all(
        4000,
        (vec(everything(), 4), damage, any::<[u32; 3]>()),
        |(values, damage, [age, newer, older])| {
            let trend = Trend::new(age, newer % 9, older % 9);
            let (base, mut writer) = (last_three(&values, &trend), BitWriter::default());
            encode_flagged(&values[0], base, NONE, &mut writer);
            let mut bytes = bytes_of(&writer);
            let mut target = Everything::blank();
            let cut = BitReader::new(&bytes[..damage[0].0 % bytes.len()]);
            assert!(decode_flagged(&mut target, base, NONE, &mut cut.clone()).is_err());

            let len = bytes.len();
            damage
                .iter()
                .for_each(|&(place, byte)| bytes[place % len] = byte);
            if decode_flagged(&mut target, base, NONE, &mut BitReader::new(&bytes)).is_ok() {
                // What was accepted is safe to use and to send on.
                target.check(NONE).unwrap();
                let _ = target.blend(&values[1], 0.5, NONE);
                target.clean(NONE);
                assert!(round_trip(&target).same(&target));
            }
        },
    );
}

#[derive(Predicted)]
struct Bag {
    #[predicted(max_len = 2)]
    names: Vec<String>,
}

#[derive(Predicted)]
struct Shelf {
    bags: [Bag; 2],
}

#[test]
fn max_len_names_the_field_and_binds_the_receiver() {
    let mut shelf = Shelf::blank();
    shelf.bags[1].names = vec!["longer than two".to_owned(); 2];
    assert_eq!(shelf.check(NONE), Ok(()));
    assert!(round_trip(&shelf).same(&shelf));

    shelf.bags[1].names.push(String::new());
    let message = shelf.check(NONE).unwrap_err().to_string();
    assert!(
        message.starts_with("`bags[1].names` has length 3, over its limit of 2"),
        "{message}"
    );
    assert_eq!(
        decode::<Shelf>(&full(&shelf)).err(),
        Some(DecodeError::TooLarge)
    );
}

#[test]
fn a_claimed_length_is_not_believed() {
    let mut writer = BitWriter::default();
    writer.bit(true);
    writer.signed(1 << 40);
    assert_eq!(
        decode::<Vec<()>>(&bytes_of(&writer)),
        Err(DecodeError::TooLarge)
    );
}

#[derive(Predicted, Clone)]
struct Chain(Option<Box<Chain>>);

fn chain(depth: usize) -> Chain {
    (0..depth).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))))
}

#[test]
fn depth_is_limited_alike_on_both_ends() {
    assert_eq!(chain(64).check(NONE), Ok(()));
    assert!(round_trip(&chain(64)).same(&chain(64)));
    assert!(chain(65).check(NONE).is_err());
    assert_eq!(
        decode::<Chain>(&full(&chain(65))).err(),
        Some(DecodeError::TooLarge)
    );
    assert_eq!(
        decode::<Chain>(&vec![0xff; 100_000]).err(),
        Some(DecodeError::TooLarge)
    );
}

type Page = [u64; 512];

#[test]
fn the_largest_value_that_passes_its_check_decodes() {
    let mut pages = vec![Page::blank(); 1024];
    assert_eq!(pages.check(NONE), Ok(()));
    assert!(round_trip(&pages).same(&pages));
    pages.push(Page::blank());
    assert!(pages.check(NONE).is_err());
}

#[test]
fn deltas_upon_deltas_cannot_grow_a_value_without_bound() {
    let mut held: Vec<Vec<Page>> = Vec::new();
    let error = (0..20).find_map(|_| {
        let (mut grown, mut writer) = (held.clone(), BitWriter::default());
        grown.push(vec![Page::blank(); 256]);
        encode_flagged(&grown, Baselines::single(&held), NONE, &mut writer);
        let bytes = bytes_of(&writer);
        let result = decode_flagged(
            &mut grown,
            Baselines::single(&held),
            NONE,
            &mut BitReader::new(&bytes),
        );
        held = grown;
        result.err()
    });
    assert_eq!(error, Some(DecodeError::TooLarge));
    assert!(held.len() <= 8);
}

#[test]
fn one_reader_cannot_allocate_without_bound_over_many_values() {
    let (mebibyte, mut writer) = (vec![Box::new(Page::blank()); 256], BitWriter::default());
    (0..100).for_each(|_| encode_full(&mebibyte, &mut writer));
    let bytes = bytes_of(&writer);
    let mut reader = BitReader::new(&bytes);
    let next = || {
        reader.begin_value();
        decode_full::<Vec<Box<Page>>>(&mut reader).ok()
    };
    assert_eq!(std::iter::from_fn(next).count(), 63);
}
