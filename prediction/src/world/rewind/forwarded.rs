//! A delay on its way to other clients.
//!
//! Unless the frame rate is the tick rate, the predicted delay jumps about from tick to tick, but
//! within narrow bounds. So it travels as a place in a band, not as a change.

use super::ViewDelay;
use crate::codec::{
    Baselines, BitReader, BitWriter, Correction, Data, DecodeError, Differ, LayoutId, Layouts,
    LimitError, LoadError, Options, Precision, Predicted, Schema, StoreReader, StoreWriter, Stored,
    blend_discrete, correct_discrete, decode_flagged, encode_flagged,
};

/// Consecutive numbers, of which one is sent.
#[derive(Clone, Copy)]
struct Band {
    first: i16,
    bits: u32,
}

const fn band(first: i16, bits: u32) -> Band {
    Band { first, bits }
}

impl Band {
    fn holds(self, value: i16) -> bool {
        (self.first..self.first + (1 << self.bits)).contains(&value)
    }

    fn write(self, value: i16, w: &mut BitWriter) {
        w.bits((value - self.first) as u64, self.bits);
    }

    fn read(self, r: &mut BitReader<'_>) -> Result<i16, DecodeError> {
        Ok(self.first + r.bits(self.bits)? as i16)
    }
}

/// Bands for `predicted` and for the change in `further`. A bit before each pair says whether it is
/// the one. If none is, an ordinary delta follows.
const CODES: [[Band; 2]; 3] = [
    // From one tick to two: any frame rate from the tick rate up.
    [band(16, 4), band(0, 0)],
    // The second tick of a render frame.
    [band(32, 4), band(0, 0)],
    // Either, while a clock is being steered.
    [band(16, 5), band(-8, 4)],
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ForwardedDelay(pub ViewDelay);

impl Stored for ForwardedDelay {
    fn __layout(precision: Precision, out: &mut Layouts) -> LayoutId {
        ViewDelay::__layout(precision, out)
    }

    fn __store(&self, w: &mut StoreWriter) {
        ViewDelay::__store(&self.0, w);
    }

    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError> {
        self.0.__load(r)
    }
}

impl Predicted for ForwardedDelay {}

impl Data for ForwardedDelay {
    const HAS_LIMITS: bool = false;

    fn encode(&self, base: Baselines<'_, Self>, o: &Options, w: &mut BitWriter) -> bool {
        let (new, old) = (self.0, base.newest.0);
        if new == old {
            return false;
        }
        let change = new.further.wrapping_sub(old.further);
        for [predicted, further] in CODES {
            let fits = predicted.holds(new.predicted) && further.holds(change);
            w.bit(fits);
            if fits {
                predicted.write(new.predicted, w);
                further.write(change, w);
                return true;
            }
        }
        encode_flagged(&new, Baselines::single(&old), o, w)
    }

    fn decode(
        &mut self,
        base: Baselines<'_, Self>,
        o: &Options,
        r: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        for [predicted, further] in CODES {
            if r.bit()? {
                self.0 = ViewDelay {
                    predicted: predicted.read(r)?,
                    further: base.newest.0.further.wrapping_add(further.read(r)?),
                };
                return Ok(());
            }
        }
        decode_flagged(&mut self.0, Baselines::single(&base.newest.0), o, r)
    }

    fn forecast(&mut self, base: Baselines<'_, Self>, _: &Options) {
        *self = *base.newest;
    }

    fn blank() -> Self {
        Self::default()
    }

    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    fn duplicate(&self) -> Self {
        *self
    }

    fn same(&self, other: &Self) -> bool {
        self == other
    }

    fn agrees(&self, sent: &Self, _: &Options) -> bool {
        self == sent
    }

    fn adopt(&mut self, sent: &Self, _: &Options) {
        *self = *sent;
    }

    fn blend(&self, next: &Self, t: f32, _: &Options) -> Self {
        blend_discrete(self, next, t)
    }

    fn correct(&mut self, predicted: &Self, verified: &Self, _: Correction, o: &Options) {
        correct_discrete(self, predicted, verified, o);
    }

    fn diff(&self, other: &Self, o: &Options, out: &mut Differ) {
        self.0.diff(&other.0, o, out);
    }

    fn describe(o: &Options, out: &mut Schema) {
        ViewDelay::describe(o, out);
    }

    fn check(&self, _: &Options) -> Result<(), LimitError> {
        Ok(())
    }

    fn clean(&mut self, _: &Options) {}
}
