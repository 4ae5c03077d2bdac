//! Fused multiply-add for FP32 and narrower formats, without a fused instruction, which WebAssembly lacks.
//!
//! The product of two such numbers is exact in FP64, so only the sum is rounded before the result is.

use super::canonical_f32;
use std::array::from_fn;

/// `a * b + c` on the bits of FP32 lanes, rounded once.
#[inline(never)]
pub fn fma_lanes<const N: usize>(a: &[u32; N], b: &[u32; N], c: &[u32; N], out: &mut [u32; N]) {
    /// The bits of an FP64 mantissa that FP32 drops.
    const DROPPED: u32 = (1 << 29) - 1;
    const HALFWAY: u32 = 1 << 28;
    let wide = |bits: u32| f64::from(f32::from_bits(bits));
    let mut doubtful = false;
    for lane in 0..N {
        let sum = wide(a[lane]) * wide(b[lane]) + wide(c[lane]);
        let rounded = sum as f32;
        out[lane] = rounded.to_bits();
        // Rounding twice can only go wrong from a tie, and a subnormal result has its ties elsewhere.
        let tie = sum.to_bits() as u32 & DROPPED == HALFWAY;
        let ordinary = (rounded.abs() > f32::MIN_POSITIVE) | (rounded == 0.0);
        doubtful |= tie | !ordinary;
    }
    if doubtful {
        *out = from_fn(|lane| canonical_f32(fma_to_odd(wide(a[lane]), wide(b[lane]), wide(c[lane])) as f32));
    }
}

/// `a * b + c` where the product is exact. An inexact sum gets an odd last bit, so that rounding it to a
/// narrower format gives what rounding the exact value would.
#[inline]
pub fn fma_to_odd(a: f64, b: f64, c: f64) -> f64 {
    let product = a * b;
    let sum = product + c;
    let from_c = sum - product;
    let error = (product - (sum - from_c)) + (c - from_c);
    let overshot = (error.to_bits() ^ sum.to_bits()) >> 63;
    if error.abs() > 0.0 { f64::from_bits((sum.to_bits() - overshot) | 1) } else { sum }
}
