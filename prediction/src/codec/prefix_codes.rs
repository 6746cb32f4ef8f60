//! Canonical prefix codes for an alphabet of 16 symbols, one code for each context.

use super::code_lengths::CODE_LENGTHS;

pub const SYMBOLS: usize = 16;
pub const MAX_CODE_BITS: u32 = 8;
pub const CONTEXTS: usize = CODE_LENGTHS.len();

/// For each symbol, its code above its length in the low byte.
static CODES: [[u16; SYMBOLS]; CONTEXTS] = codes();
/// For any next `MAX_CODE_BITS` bits, the symbol above its length in the low four bits.
static LOOKUP: [[u8; 1 << MAX_CODE_BITS]; CONTEXTS] = lookup();

/// A symbol's code, and its length.
#[inline(always)]
pub(super) fn code_of(context: usize, symbol: u32) -> (u64, u32) {
    let entry = CODES[context][symbol as usize % SYMBOLS];
    ((entry >> 8).into(), (entry & 0xff).into())
}

/// The symbol that some bits start with, and its length. Every code is complete, so there is one.
#[inline(always)]
pub(super) fn symbol_at(context: usize, bits: u64) -> (u32, u32) {
    let entry = LOOKUP[context][usize::from(bits as u8)];
    ((entry >> 4).into(), (entry & 0xf).into())
}

const fn codes() -> [[u16; SYMBOLS]; CONTEXTS] {
    let (mut codes, mut context) = ([[0; SYMBOLS]; CONTEXTS], 0);
    while context < CONTEXTS {
        // The share of all bit strings that shorter codes have taken, in 256ths.
        let (mut taken, mut turn) = (0_u16, 0);
        while turn < SYMBOLS * MAX_CODE_BITS as usize {
            let (length, symbol) = (1 + (turn / SYMBOLS) as u16, turn % SYMBOLS);
            if (CODE_LENGTHS[context] >> (60 - 4 * symbol) & 0xf) as u16 == length {
                codes[context][symbol] = taken.reverse_bits() | length;
                taken += 256 >> length;
            }
            turn += 1;
        }
        assert!(taken == 256, "a code must be complete");
        context += 1;
    }
    codes
}

const fn lookup() -> [[u8; 1 << MAX_CODE_BITS]; CONTEXTS] {
    let (codes, mut lookup, mut turn) = (codes(), [[0; 1 << MAX_CODE_BITS]; CONTEXTS], 0);
    while turn < CONTEXTS * SYMBOLS {
        let (context, symbol) = (turn / SYMBOLS, turn % SYMBOLS);
        let (mut bits, length) = (codes[context][symbol] >> 8, codes[context][symbol] as u8);
        while bits < 256 {
            lookup[context][bits as usize] = (symbol as u8) << 4 | length;
            bits += 1 << length;
        }
        turn += 1;
    }
    lookup
}
