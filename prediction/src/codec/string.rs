//! Strings, sent as one replaced span of bytes.
//!
//! ```text
//! | bytes kept at the start | bytes kept at the end | new bytes between: count, then each |
//! ```

use super::{
    Accepts, Baselines, BitReader, BitWriter, Budget, Data, DecodeError, LimitError, Options,
    Predicted, Schema,
};

fn common<'a>(left: impl Iterator<Item = &'a u8>, right: impl Iterator<Item = &'a u8>) -> usize {
    left.zip(right)
        .take_while(|(left, right)| left == right)
        .count()
}

impl Predicted for String {}

impl Data for String {
    const HAS_LIMITS: bool = true;
    const ACCEPTS: Accepts = Accepts::LENGTH;

    exact_methods!();
    discrete_methods!();
    check_by_measuring!();

    fn blank() -> Self {
        Self::new()
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        self.clone_from(other);
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn describe(o: &Options, out: &mut Schema) {
        out.leaf::<Self>("String", o);
    }

    #[inline]
    fn measure(&self, o: &Options, budget: &mut Budget) -> Result<(), LimitError> {
        budget.nested::<u8>(self.len(), o, |_| Ok(()))
    }

    fn clean(&mut self, _: &Options) {}

    fn encode(&self, base: Baselines<'_, Self>, _: &Options, w: &mut BitWriter) -> bool {
        let (new, old) = (self.as_bytes(), base.newest.as_bytes());
        if new == old {
            return false;
        }
        let start = common(new.iter(), old.iter());
        let end = common(new[start..].iter().rev(), old[start..].iter().rev());
        let between = &new[start..new.len() - end];
        for count in [start, end, between.len()] {
            w.varint(count as u64);
        }
        w.bytes(between);
        true
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let old = base.newest.as_bytes();
        let start = r.count(old.len())?;
        let end = r.count(old.len() - start)?;
        let between = usize::try_from(r.varint()?).map_err(|_| DecodeError::TooLarge)?;
        r.nested::<u8>(between.saturating_add(start + end), o, |r| {
            let mut bytes = std::mem::take(self).into_bytes();
            bytes.clear();
            bytes.extend_from_slice(&old[..start]);
            r.append_bytes(between, &mut bytes)?;
            bytes.extend_from_slice(&old[old.len() - end..]);
            *self = Self::from_utf8(bytes).map_err(|_| DecodeError::Invalid)?;
            Ok(())
        })
    }

    #[inline]
    fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
        self.clone_from(base.newest);
    }
}
