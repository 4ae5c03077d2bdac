//! Floating-point operations and conversions.

use crate::execute::decode::{Rows, Slot};
use crate::execute::lanes::{Row, each, fill, fill_wide, mask_where};
use crate::isa::{Approximation, Compare, Float, LaneMask, Rounding, Routine};
use crate::launch::Element;
use crate::number::{self, Format, canonical_f32, canonical_f64, fma_lanes, fma_to_odd, half_to_f32};

#[inline(always)]
fn singles<'a>(rows: Rows<'a>, slot: Slot) -> impl Fn(usize) -> f32 + use<'a> {
    let row = rows.row(slot);
    move |lane| f32::from_bits(row[lane])
}

#[inline(always)]
fn doubles<'a>(rows: Rows<'a>, slot: Slot) -> impl Fn(usize) -> f64 + use<'a> {
    let bits = rows.wide(slot);
    move |lane| f64::from_bits(bits(lane))
}

/// The value in the low half of a packed word.
#[inline(always)]
pub fn unpack(brain: bool, bits: u32) -> f32 {
    if brain { f32::from_bits(bits << 16) } else { half_to_f32(bits) }
}

pub fn pack(brain: bool, value: f64) -> u32 {
    (if brain {
        Format::BF16.encode(value, Rounding::Nearest)
    } else {
        Format::F16.encode(value, Rounding::Nearest)
    }) as u32
}

/// For what is too slow to compute in lanes that are switched off.
#[inline(always)]
fn fill_lanes(lanes: LaneMask, out: &mut [Row; 4], value: impl Fn(usize) -> u64) {
    for lane in each(lanes) {
        let bits = value(lane);
        (out[0][lane], out[1][lane]) = (bits as u32, (bits >> 32) as u32);
    }
}

/// Works on both halves in FP64, which is wide enough that rounding again does no harm.
fn packed(
    format: Float,
    rows: Rows,
    slots: [Slot; 3],
    lanes: LaneMask,
    out: &mut Row,
    f: fn(f64, f64, f64) -> f64,
) {
    let (brain, operands) = (format == Float::Bf16x2, slots.map(|slot| rows.row(slot)));
    for lane in each(lanes) {
        let half = |shift: u32| {
            let [a, b, c] = operands.map(|row| f64::from(unpack(brain, row[lane] >> shift)));
            pack(brain, f(a, b, c)) << shift
        };
        out[lane] = half(0) | half(16);
    }
}

pub fn add(format: Float, rows: Rows, [a, b]: [Slot; 2], lanes: LaneMask, out: &mut [Row; 4]) {
    match format {
        Float::F32 => {
            let (a, b) = (singles(rows, a), singles(rows, b));
            fill(&mut out[0], |lane| canonical_f32(a(lane) + b(lane)));
        }
        Float::F64 => {
            let (a, b) = (doubles(rows, a), doubles(rows, b));
            fill_wide(out, |lane| canonical_f64(a(lane) + b(lane)));
        }
        _ => packed(format, rows, [a, b, Slot::ZERO], lanes, &mut out[0], |a, b, _| a + b),
    }
}

pub fn multiply(format: Float, rows: Rows, [a, b]: [Slot; 2], lanes: LaneMask, out: &mut [Row; 4]) {
    match format {
        Float::F32 => {
            let (a, b) = (singles(rows, a), singles(rows, b));
            fill(&mut out[0], |lane| canonical_f32(a(lane) * b(lane)));
        }
        Float::F64 => {
            let (a, b) = (doubles(rows, a), doubles(rows, b));
            fill_wide(out, |lane| canonical_f64(a(lane) * b(lane)));
        }
        _ => packed(format, rows, [a, b, Slot::ZERO], lanes, &mut out[0], |a, b, _| a * b),
    }
}

pub fn fused(format: Float, rows: Rows, [a, b, c]: [Slot; 3], lanes: LaneMask, out: &mut [Row; 4]) {
    match format {
        Float::F32 => fma_lanes(rows.row(a), rows.row(b), rows.row(c), &mut out[0]),
        Float::F64 => {
            let (a, b, c) = (doubles(rows, a), doubles(rows, b), doubles(rows, c));
            fill_lanes(lanes, out, |lane| canonical_f64(libm::fma(a(lane), b(lane), c(lane))));
        }
        _ => packed(format, rows, [a, b, c], lanes, &mut out[0], fma_to_odd),
    }
}

/// A number wins over a NaN, and -0 is less than +0.
macro_rules! extreme {
    ($float:ty, $max:expr, $a:expr, $b:expr) => {{
        let (a, b): ($float, $float) = ($a, $b);
        let tied =
            <$float>::from_bits(if $max { a.to_bits() & b.to_bits() } else { a.to_bits() | b.to_bits() });
        let untied = if b.is_nan() | if $max { a > b } else { a < b } { a } else { b };
        if a == b { tied } else { untied }
    }};
}

pub fn min_max(format: Float, max: bool, rows: Rows, [a, b]: [Slot; 2], lanes: LaneMask, out: &mut [Row; 4]) {
    let wide: fn(f64, f64, f64) -> f64 =
        if max { |a, b, _| extreme!(f64, true, a, b) } else { |a, b, _| extreme!(f64, false, a, b) };
    match format {
        Float::F32 => {
            let (a, b) = (singles(rows, a), singles(rows, b));
            fill(&mut out[0], |lane| canonical_f32(extreme!(f32, max, a(lane), b(lane))));
        }
        Float::F64 => {
            let (a, b) = (doubles(rows, a), doubles(rows, b));
            fill_lanes(lanes, out, |lane| canonical_f64(wide(a(lane), b(lane), 0.0)));
        }
        _ => packed(format, rows, [a, b, Slot::ZERO], lanes, &mut out[0], wide),
    }
}

pub fn compare(format: Float, compare: Compare, unordered: bool, rows: Rows, [a, b]: [Slot; 2]) -> LaneMask {
    // An unordered comparison is the negation of the opposite ordered one.
    let compare = match compare {
        _ if !unordered => compare,
        Compare::Eq => Compare::Ne,
        Compare::Ne => Compare::Eq,
        Compare::Lt => Compare::Ge,
        Compare::Le => Compare::Gt,
        Compare::Gt => Compare::Le,
        Compare::Ge => Compare::Lt,
    };
    let (a, b) = if matches!(compare, Compare::Gt | Compare::Ge) { (b, a) } else { (a, b) };
    let holds = match format {
        Float::F32 => ordered(compare, singles(rows, a), singles(rows, b)),
        Float::F64 => ordered(compare, doubles(rows, a), doubles(rows, b)),
        _ => {
            let (brain, a, b) = (format == Float::Bf16x2, rows.row(a), rows.row(b));
            ordered(compare, |lane| unpack(brain, a[lane]), |lane| unpack(brain, b[lane]))
        }
    };
    if unordered { !holds } else { holds }
}

/// The operands of a "greater" comparison are already swapped.
fn ordered<T: PartialOrd>(compare: Compare, a: impl Fn(usize) -> T, b: impl Fn(usize) -> T) -> LaneMask {
    match compare {
        Compare::Eq => mask_where(|lane| a(lane) == b(lane)),
        Compare::Ne => mask_where(|lane| a(lane).lt(&b(lane)) | a(lane).gt(&b(lane))),
        Compare::Lt | Compare::Gt => mask_where(|lane| a(lane) < b(lane)),
        Compare::Le | Compare::Ge => mask_where(|lane| a(lane) <= b(lane)),
    }
}

/// The short sequence needs a normal reciprocal, quotient and remainder.
pub fn needs_slow_division(a: &Row, b: &Row) -> LaneMask {
    mask_where(|lane| {
        let [a, b] = [a[lane], b[lane]].map(|bits| (bits >> 23 & 0xff) as i32 - 127);
        !((-100..=126).contains(&a) & (-124..=124).contains(&b) & (-124..=124).contains(&(a - b)))
    })
}

pub fn approximate(function: Approximation, a: &Row, out: &mut Row) {
    // A loop for each function, so that the choice is not made inside it.
    macro_rules! loops {
        ($($name:ident)*) => {
            match function {
                $(Approximation::$name => fill(out, |lane| {
                    canonical_f32(number::approximate(Approximation::$name, f32::from_bits(a[lane])))
                }),)*
            }
        };
    }
    loops!(Rcp Rsq Sqrt Ex2 Lg2 Sin Cos Tanh);
}

pub fn convert(
    from: Element,
    to: Element,
    rounding: Rounding,
    rows: Rows,
    a: Slot,
    lanes: LaneMask,
    out: &mut [Row; 4],
) {
    use Element::{F16, F32, F64, I32, U32};
    use Rounding::{Nearest, Zero};
    let (low, single) = (rows.row(a), singles(rows, a));
    // The processor's own conversions, where they round alike.
    match (from, to, rounding) {
        (I32, F32, Nearest) => fill(&mut out[0], |lane| (low[lane] as i32 as f32).to_bits()),
        (U32, F32, Nearest) => fill(&mut out[0], |lane| (low[lane] as f32).to_bits()),
        (F32, I32, Zero) => fill(&mut out[0], |lane| single(lane) as i32 as u32),
        (F32, U32, Zero) => fill(&mut out[0], |lane| single(lane) as u32),
        (F16, F32, _) => fill(&mut out[0], |lane| canonical_f32(half_to_f32(low[lane]))),
        (F32, F64, _) => fill_wide(out, |lane| canonical_f64(single(lane).into())),
        (F64, F32, Nearest) => {
            let double = doubles(rows, a);
            fill(&mut out[0], |lane| canonical_f32(double(lane) as f32));
        }
        _ => {
            let bits = rows.wide(if from.bytes() == 8 { a } else { Slot::ZERO });
            fill_lanes(lanes, out, |lane| {
                number::convert(bits(lane) | u64::from(low[lane]), from, to, rounding)
            });
        }
    }
}

pub fn call(
    routine: Routine,
    double: bool,
    rows: Rows,
    [a, b]: [Slot; 2],
    lanes: LaneMask,
    out: &mut [Row; 4],
) {
    if double {
        let (a, b) = (doubles(rows, a), doubles(rows, b));
        return fill_lanes(lanes, out, |lane| canonical_f64(routine.evaluate(a(lane), b(lane))));
    }
    let (a, b) = (singles(rows, a), singles(rows, b));
    match routine {
        Routine::Divide => fill(&mut out[0], |lane| canonical_f32(a(lane) / b(lane))),
        _ => fill_lanes(lanes, out, |lane| {
            canonical_f32(routine.evaluate(a(lane).into(), b(lane).into()) as f32).into()
        }),
    }
}
