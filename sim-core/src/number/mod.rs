//! Number formats and arithmetic that give the same bits on every target.

mod approximate;
mod convert;
mod format;
mod fused;
mod half;
#[cfg(test)]
mod tests;

pub use approximate::approximate;
pub use convert::{convert, from_f64, to_f64};
pub use format::{Format, Specials};
pub use fused::{fma_lanes, fma_to_odd};
pub use half::Half;

/// The bits of an FP32 result. Processors disagree on a NaN's sign and payload, so all become NVIDIA's.
#[inline]
pub fn canonical_f32(value: f32) -> u32 {
    if value.is_nan() { Format::F32.nan() as u32 } else { value.to_bits() }
}

#[inline]
pub fn canonical_f64(value: f64) -> u64 {
    if value.is_nan() { Format::F64.nan() } else { value.to_bits() }
}
