//! A binary arithmetic coder whose odds follow what it has coded. Files depend on every step of it.
//!
//! Writer and reader run the same code: each call takes the value to write, which a reader ignores, and
//! gives the value that was written or read.

const CONTEXT_BITS: u32 = 16;
/// Odds settle at following about this many bits.
const MOST_SEEN: u8 = 60;

/// Names a kind of decision. Unrelated kinds may share their odds, which costs only bits.
#[derive(Clone, Copy)]
pub(super) struct BitContext(pub u32);

impl BitContext {
    #[inline]
    pub fn with(self, part: u32) -> Self {
        let mixed = (self.0 ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b1);
        Self(mixed ^ mixed >> 15)
    }
}

#[derive(Clone, Copy)]
struct Odds {
    /// Of a one, in 65,536.
    one: u16,
    seen: u8,
    /// Not of bits: whether a number's trend has lately forecast it better than its last value.
    trend: i8,
}

impl Odds {
    const EVEN: Self = Self {
        one: 1 << 15,
        seen: 0,
        trend: 0,
    };
}

pub(super) struct Model(Box<[Odds]>);

impl Model {
    pub fn new() -> Self {
        Self(vec![Odds::EVEN; 1 << CONTEXT_BITS].into())
    }

    pub fn reset(&mut self) {
        self.0.fill(Odds::EVEN);
    }

    #[inline]
    fn odds(&mut self, context: BitContext) -> &mut Odds {
        &mut self.0[(context.0 >> (32 - CONTEXT_BITS)) as usize]
    }

    #[inline]
    pub fn trend(&mut self, context: BitContext) -> &mut i8 {
        &mut self.odds(context).trend
    }

    #[inline]
    pub fn bit(&mut self, coder: &mut impl RangeCoder, context: BitContext, bit: bool) -> bool {
        let odds = self.odds(context);
        let bit = coder.code(bit, odds.one);
        let (one, target) = (i32::from(odds.one), if bit { 0xffff } else { 0 });
        odds.one = (one + (target - one) / (i32::from(odds.seen) + 2)) as u16;
        odds.seen = MOST_SEEN.min(odds.seen + 1);
        bit
    }

    fn tree(
        &mut self,
        coder: &mut impl RangeCoder,
        context: BitContext,
        bits: u32,
        value: u32,
    ) -> u32 {
        let descend = |node, place: u32| {
            node << 1 | u32::from(self.bit(coder, context.with(node), value >> place & 1 == 1))
        };
        (0..bits).rev().fold(1, descend) - (1 << bits)
    }

    /// Its length in bits, its second bit, and the rest at even odds.
    pub fn number(&mut self, coder: &mut impl RangeCoder, context: BitContext, value: u64) -> u64 {
        let length = u64::BITS - value.leading_zeros();
        let length = match self.tree(coder, context, 3, length.min(7)) {
            7 => (7 + self.tree(coder, context.with(8), 6, length.saturating_sub(7))).min(64),
            short => short,
        };
        let Some(second) = length.checked_sub(2) else {
            return length.into();
        };
        let top =
            2 | u64::from(self.bit(coder, context.with(16 + length), value >> second & 1 == 1));
        let append = |so_far: u64, place: u32| {
            so_far << 1 | u64::from(coder.code(value >> place & 1 == 1, 1 << 15))
        };
        (0..second).rev().fold(top, append)
    }

    pub fn signed(&mut self, coder: &mut impl RangeCoder, context: BitContext, value: i64) -> i64 {
        let size = self.number(coder, context, value.unsigned_abs()) as i64;
        match size != 0 && self.bit(coder, context.with(9), value < 0) {
            true => size.wrapping_neg(),
            false => size,
        }
    }
}

pub(super) trait RangeCoder {
    const WRITES: bool;

    fn code(&mut self, bit: bool, odds_of_one: u16) -> bool;

    /// If so, what a reader has given since the end of its bytes is arbitrary.
    fn is_past_end(&self) -> bool {
        false
    }
}

/// The codes that are still possible, both ends included.
struct Interval(u32, u32);

impl Interval {
    const WHOLE: Self = Self(0, u32::MAX);

    /// The last code that means a one.
    #[inline]
    fn split(&self, odds_of_one: u16) -> u32 {
        self.0 + ((u64::from(self.1 - self.0) * u64::from(odds_of_one)) >> 16) as u32
    }

    /// Passes on each leading byte that no later bit can change.
    #[inline]
    fn narrow(&mut self, split: u32, bit: bool, mut settled: impl FnMut(u8)) {
        *self = if bit {
            Self(self.0, split)
        } else {
            Self(split + 1, self.1)
        };
        while (self.0 ^ self.1) >> 24 == 0 {
            settled((self.0 >> 24) as u8);
            *self = Self(self.0 << 8, self.1 << 8 | 0xff);
        }
    }
}

pub(super) struct RangeWriter {
    interval: Interval,
    pub bytes: Vec<u8>,
}

impl RangeWriter {
    pub fn new() -> Self {
        let (interval, bytes) = (Interval::WHOLE, Vec::new());
        Self { interval, bytes }
    }

    /// Completes the bytes. It starts anew once they are taken.
    pub fn finish(&mut self) {
        self.bytes.extend(self.interval.0.to_be_bytes());
        self.interval = Interval::WHOLE;
    }
}

impl RangeCoder for RangeWriter {
    const WRITES: bool = true;

    #[inline]
    fn code(&mut self, bit: bool, odds_of_one: u16) -> bool {
        let split = self.interval.split(odds_of_one);
        self.interval.narrow(split, bit, |it| self.bytes.push(it));
        bit
    }
}

pub(super) struct RangeReader {
    interval: Interval,
    code: u32,
    pub bytes: Vec<u8>,
    next: usize,
}

impl RangeReader {
    pub fn new() -> Self {
        Self {
            interval: Interval::WHOLE,
            code: 0,
            bytes: Vec::new(),
            next: 0,
        }
    }

    pub fn start_at(&mut self, start: usize) {
        let first = self.bytes.get(start..).and_then(<[u8]>::first_chunk);
        self.code = u32::from_be_bytes(first.copied().unwrap_or_default());
        (self.interval, self.next) = (Interval::WHOLE, start + 4);
    }
}

impl RangeCoder for RangeReader {
    const WRITES: bool = false;

    #[inline]
    fn is_past_end(&self) -> bool {
        self.next > self.bytes.len()
    }

    #[inline]
    fn code(&mut self, _: bool, odds_of_one: u16) -> bool {
        let split = self.interval.split(odds_of_one);
        let bit = self.code <= split;
        self.interval.narrow(split, bit, |_| {
            self.code = self.code << 8 | u32::from(self.bytes.get(self.next).copied().unwrap_or(0));
            self.next += 1;
        });
        bit
    }
}
