//! Conversions between the scalar types, as the GPU's conversion instructions make them.

use super::Format;
use crate::isa::Rounding;
use crate::launch::Element;

impl Element {
    pub const fn format(self) -> Option<Format> {
        match self {
            Self::F16 => Some(Format::F16),
            Self::Bf16 => Some(Format::BF16),
            Self::F32 => Some(Format::F32),
            Self::F64 => Some(Format::F64),
            _ => None,
        }
    }

    /// This integer type's low bits of `bits`, extended by sign or by zeros.
    pub fn extend(self, bits: u64) -> u64 {
        let spare = 64 - 8 * self.bytes();
        if self.is_signed() { ((bits << spare) as i64 >> spare) as u64 } else { bits << spare >> spare }
    }
}

/// Integers wrap and come back extended to 64 bits. Floating point saturates to an integer, a NaN giving 0,
/// and rounds to a whole number when `from` and `to` are one format.
pub fn convert(bits: u64, from: Element, to: Element, rounding: Rounding) -> u64 {
    match (from.format(), to.format()) {
        (None, None) => to.extend(from.extend(bits)),
        (None, Some(format)) => {
            let value = from.extend(bits);
            let negative = from.is_signed() && (value as i64) < 0;
            format.round(negative, if negative { value.wrapping_neg() } else { value }, 0, rounding)
        }
        (Some(format), None) => saturate(whole(format.decode(bits), rounding), to),
        (Some(format), Some(_)) if from == to => {
            format.encode(whole(format.decode(bits), rounding), rounding)
        }
        (Some(source), Some(format)) => format.encode(source.decode(bits), rounding),
    }
}

pub fn to_f64(bits: u64, element: Element) -> f64 {
    match element {
        Element::F32 => f64::from(f32::from_bits(bits as u32)),
        Element::F64 => f64::from_bits(bits),
        Element::F16 => Format::F16.decode(bits),
        Element::Bf16 => Format::BF16.decode(bits),
        Element::U64 => bits as f64,
        _ => element.extend(bits) as i64 as f64,
    }
}

/// As a C cast does it: to nearest for floating point, towards zero for integers.
pub fn from_f64(value: f64, element: Element) -> u64 {
    match element.format() {
        Some(format) => format.encode(value, Rounding::Nearest),
        None => saturate(value, element),
    }
}

fn whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => libm::rint(value),
        Rounding::Zero => libm::trunc(value),
        Rounding::Down => libm::floor(value),
        Rounding::Up => libm::ceil(value),
    }
}

fn saturate(value: f64, to: Element) -> u64 {
    let spare = 64 - 8 * to.bytes();
    if to.is_signed() {
        (value as i64).clamp(i64::MIN >> spare, i64::MAX >> spare) as u64
    } else {
        (value as u64).min(u64::MAX >> spare)
    }
}
