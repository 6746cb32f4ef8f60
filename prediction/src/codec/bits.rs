//! The arithmetic of bit streams, which run least significant bit first.

#[inline]
pub(super) const fn low_bits(count: u32) -> u64 {
    if count >= 64 {
        u64::MAX
    } else {
        (1 << count) - 1
    }
}

/// Folds a signed number so that small magnitudes are small.
#[inline]
pub(super) const fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline]
pub(super) const fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}

#[inline]
pub(super) const fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// The bits that a varint takes.
#[inline]
pub(super) const fn varint_length(value: u64) -> u32 {
    let length = bit_length(value);
    2 * (length + 1).ilog2() + 1 + length.saturating_sub(1)
}
