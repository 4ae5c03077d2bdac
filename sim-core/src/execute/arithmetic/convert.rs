//! Conversions. [`number::convert`] defines them all; the common ones also have loops that vectorise.

use super::Alu;
use super::float::doubles;
use crate::execute::lanes::{Row, join, row, wide_rows};
use crate::isa::Rounding;
use crate::launch::Element;
use crate::number::{self, Half, canonical_f32, canonical_f64};

pub fn convert(alu: &mut Alu, from: Element, to: Element, rounding: Rounding) {
    let low = alu.source(0);
    let wide = match (from, to, rounding) {
        (Element::F32, Element::F64, _) => wide_rows(|lane| canonical_f64(f32::from_bits(low[lane]).into())),
        (Element::I32, Element::F64, _) => wide_rows(|lane| f64::from(low[lane] as i32).to_bits()),
        (Element::F64, Element::F32, Rounding::Nearest) => {
            let double = doubles(alu, 0);
            let result = row(move |lane| canonical_f32(double(lane) as f32));
            return alu.put(result);
        }
        _ if let Some(result) = within_a_word(low, from, to, rounding) => return alu.put(result),
        _ => {
            let high = alu.word(0, usize::from(from.bytes() == 8));
            alu.lane_by_lane(|lane| number::convert(join(low[lane], high[lane]), from, to, rounding))
        }
    };
    alu.put_wide(wide);
}

#[inline(always)]
fn within_a_word(bits: &Row, from: Element, to: Element, rounding: Rounding) -> Option<Row> {
    use Element::{Bf16, F16, F32, I32, U32};
    let half = |element| if element == Bf16 { Half::Brain } else { Half::Ieee };
    Some(match (from, to, rounding) {
        (I32, F32, Rounding::Nearest) => row(|lane| (bits[lane] as i32 as f32).to_bits()),
        (I32 | U32, F32, _) => from_integers(bits, from == I32, rounding),
        (F32, F32, _) => whole(bits, rounding).map(canonical_f32),
        (F32, I32, _) => whole(bits, rounding).map(|value| value as i32 as u32),
        (F32, U32, _) => whole(bits, rounding).map(|value| value as u32),
        (F16 | Bf16, F32, _) => half(from).widen(bits).map(canonical_f32),
        (F32, F16 | Bf16, Rounding::Nearest) => {
            half(to).narrow(&bits.map(|word| f32::from_bits(word).into()))
        }
        _ => return None,
    })
}

/// Whether a magnitude that was rounded to nearest must instead be the next one up, or the next one down.
#[inline(always)]
fn correction(rounding: Rounding, negative: bool, rounded_up: bool, rounded_down: bool) -> [bool; 2] {
    let outwards = ((rounding == Rounding::Up) & !negative) | ((rounding == Rounding::Down) & negative);
    [outwards & rounded_down, !outwards & (rounding != Rounding::Nearest) & rounded_up]
}

fn from_integers(bits: &Row, signed: bool, rounding: Rounding) -> Row {
    row(|lane| {
        let negative = signed & ((bits[lane] as i32) < 0);
        let size = if negative { bits[lane].wrapping_neg() } else { bits[lane] };
        // Both parts are exact, so their sum rounds once and the error is exact too.
        let (high, low) = ((size >> 16) as i32 as f32 * 65536.0, (size & 0xffff) as i32 as f32);
        let nearest = high + low;
        let [up, down] = correction(rounding, negative, nearest - high > low, nearest - high < low);
        (nearest.to_bits() + u32::from(up) - u32::from(down)) | u32::from(negative) << 31
    })
}

fn whole(bits: &Row, rounding: Rounding) -> [f32; 32] {
    /// Numbers from here up are whole.
    const COARSE: f32 = (1 << 23) as f32;
    std::array::from_fn(|lane| {
        let value = f32::from_bits(bits[lane]);
        let size = value.abs();
        let nearest = if size < COARSE { (size + COARSE) - COARSE } else { size };
        let [up, down] = correction(rounding, value < 0.0, nearest > size, nearest < size);
        (nearest + if up { 1.0 } else { 0.0 } - if down { 1.0 } else { 0.0 }).copysign(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_quick_conversions_agree_with_the_general_one(
            random: [u32; 32],
            (keep, set) in prop::sample::select(vec![(!0u32, 0u32), (0x8fff_f000, 0x3000_0000), (0x8ff0_0000, 0x4000_0000), (0x80c0_8000, 0x7f00_0000), (0x80ff_8000, 0)]),
        ) {
            use Element::*;
            let bits = random.map(|word| word & keep | set);
            let pairs = [(I32, F32), (U32, F32), (F32, F32), (F32, I32), (F32, U32), (F16, F32), (Bf16, F32), (F32, F16), (F32, Bf16)];
            for (from, to) in pairs {
                for rounding in [Rounding::Nearest, Rounding::Zero, Rounding::Down, Rounding::Up] {
                    let general = bits.map(|word| number::convert(word.into(), from, to, rounding) as u32);
                    let quick = within_a_word(&bits, from, to, rounding).unwrap_or(general);
                    prop_assert_eq!(quick, general, "{:?} to {:?}, {:?}", from, to, rounding);
                }
            }
        }
    }
}
