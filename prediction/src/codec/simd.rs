//! SIMD on up to four `f32` at once, without a branch.

use wide::f32x4;

/// Three parts overlap in the middle, so that each half is one load.
#[inline(always)]
pub(super) fn spread<T: Copy, const N: usize>(parts: [T; N]) -> [T; 4] {
    [parts[0], parts[1], parts[N - 2], parts[N - 1]]
}

#[inline(always)]
pub(super) fn to_lanes<const N: usize>(parts: [f32; N]) -> f32x4 {
    f32x4::from_array(spread(parts))
}

#[inline(always)]
pub(super) fn from_lanes<const N: usize>(lanes: f32x4) -> [f32; N] {
    parts_of(lanes.to_array())
}

#[inline(always)]
pub(super) fn parts_of<T: Copy, const N: usize>(lanes: [T; 4]) -> [T; N] {
    std::array::from_fn(|i| lanes[if i < 2 { i } else { i + 4 - N }])
}

/// Equality by bits.
#[inline(always)]
pub(super) fn same_lanes(a: f32x4, b: f32x4) -> bool {
    a.to_bits().simd_eq(b.to_bits()).all()
}

/// A lane whose distance to `next` is not finite snaps to `next`.
#[inline(always)]
pub(super) fn blend_lanes(from: f32x4, next: f32x4, t: f32) -> f32x4 {
    let delta = next - from;
    let finite = delta.abs().simd_lt(f32x4::splat(f32::INFINITY));
    finite.select(from + delta * t, next)
}
