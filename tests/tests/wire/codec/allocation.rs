//! Saving and receiving a state of unchanged shape allocates nothing.

use prediction::__private::{
    Baselines, BitReader, BitWriter, Data, decode_flagged, encode_flagged,
};
use prediction_tests::support::heap::{HEAP, is_alone};
use stats_alloc::Region;

use super::fixtures::*;

#[test]
fn a_warm_value_allocates_nothing() {
    if !is_alone() {
        return;
    }
    for_all(200, everything(), |old| {
        let mut new = old.clone();
        new.scores.values_mut().for_each(|score| *score += 1.0);
        new.path
            .iter_mut()
            .flatten()
            .for_each(|point| point.x += 0.5);
        *new.pose.1 += 1.0;
        let (mut saved, mut received, base) = (old.clone(), old.clone(), Baselines::single(&old));
        let (mut writer, mut bytes) = (BitWriter::default(), Vec::with_capacity(4096));
        writer.bytes(&[0; 4096]);
        writer.clear();

        // The test harness may allocate on its own thread, but not every time.
        let allocations = (0..3).map(|_| {
            let region = Region::new(HEAP);
            saved.copy_from(&new);
            assert!(saved.same(&new) && saved.check(NONE).is_ok());
            writer.clear();
            encode_flagged(&new, base, NONE, &mut writer);
            writer.to_bytes(&mut bytes);
            decode_flagged(&mut received, base, NONE, &mut BitReader::new(&bytes)).unwrap();
            saved.adopt(&old, NONE);
            region.change().allocations + region.change().reallocations
        });
        assert_eq!(allocations.min(), Some(0));
    });
}
