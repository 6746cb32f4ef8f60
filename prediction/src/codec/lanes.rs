//! Up to four `f32` at once, without a branch.

use wide::f32x4;

#[inline(always)]
pub(super) fn to_lanes<const N: usize>(parts: [f32; N]) -> f32x4 {
    f32x4::from_array(std::array::from_fn(|i| if i < N { parts[i] } else { 0.0 }))
}

/// Equality by bits.
#[inline(always)]
pub(super) fn same_lanes(a: f32x4, b: f32x4) -> bool {
    a.to_bits().simd_eq(b.to_bits()).all()
}

/// A lane that has no finite way to `next` is there at once.
#[inline(always)]
pub(super) fn blend_lanes(from: f32x4, next: f32x4, t: f32) -> [f32; 4] {
    let way = next - from;
    let finite = way.abs().simd_lt(f32x4::splat(f32::INFINITY));
    finite.select(from + way * t, next).to_array()
}
