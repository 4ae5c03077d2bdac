//! FP16 and BF16 for many lanes at once. It agrees with [`Format`], but has no branches, so that it vectorises.

use super::Format;
use std::array::from_fn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Ieee,
    Brain,
}

/// FP16's exponent field is this much less than FP32's.
const REBIAS: u32 = 127 - 15;
/// FP16's smallest step is 1 over this.
const STEPS_IN_ONE: f32 = (1 << 24) as f32;

impl Half {
    /// The values in the low halves of the words.
    pub fn widen<const N: usize>(self, words: &[u32; N]) -> [f32; N] {
        if self == Self::Brain {
            return from_fn(|lane| f32::from_bits(words[lane] << 16));
        }
        from_fn(|lane| {
            let magnitude = (words[lane] & 0x7fff) as i32;
            let normal =
                ((magnitude as u32) << 13) + (if magnitude >= 0x7c00 { 2 * REBIAS } else { REBIAS } << 23);
            let subnormal = (magnitude as f32 / STEPS_IN_ONE).to_bits();
            f32::from_bits(if magnitude < 0x400 { subnormal } else { normal } | (words[lane] & 0x8000) << 16)
        })
    }

    /// Rounds to nearest.
    pub fn narrow<const N: usize>(self, values: &[f64; N]) -> [u32; N] {
        let format = if self == Self::Brain { Format::BF16 } else { Format::F16 };
        let smallest_normal = format.decode(1 << format.mantissa_bits);
        let scale = (1u64 << (Format::F64.mantissa_bits - format.mantissa_bits)) as f64;
        let rounded: [f32; N] = from_fn(|lane| {
            let size = values[lane].abs();
            let power = f64::from_bits(size.to_bits() & f64::INFINITY.to_bits());
            // The sum's last bit has the weight of the narrow format's, so the processor does the rounding.
            let rounder = power.clamp(smallest_normal, f32::MAX.into()) * scale;
            ((size + rounder) - rounder).copysign(values[lane]) as f32
        });
        from_fn(|lane| {
            let (size, sign) = (rounded[lane].abs(), rounded[lane].to_bits() >> 16 & 0x8000);
            let normal = ((size.to_bits() >> 13) as i32 - (REBIAS << 10) as i32).min(0x7c00) as u32;
            let subnormal = (size + 0.5).to_bits() & 0x3ff;
            let ieee = if size < smallest_normal as f32 { subnormal } else { normal };
            if size.is_nan() {
                0x7fff
            } else {
                sign | if self == Self::Brain { size.to_bits() >> 16 } else { ieee }
            }
        })
    }
}
