//! Floating-point arithmetic and comparisons.

use super::{Alu, Operation};
use crate::execute::lanes::{Row, ZERO, join, mask_where, row, wide_rows};
use crate::isa::{Approximation, Compare, Float, LaneMask, Op, Routine, WARP_SIZE};
use crate::number::{Half, approximate, canonical_f32, canonical_f64, fma_lanes, fma_to_odd};

#[inline(always)]
pub fn singles(alu: &Alu, source: usize) -> impl Fn(usize) -> f32 {
    let row = alu.source(source);
    move |lane| f32::from_bits(row[lane])
}

#[inline(always)]
pub fn doubles(alu: &Alu, source: usize) -> impl Fn(usize) -> f64 {
    let bits = alu.wide(source);
    move |lane| f64::from_bits(bits(lane))
}

#[inline(always)]
pub fn single(alu: &mut Alu, function: impl Fn(f32, f32) -> f32) {
    let (a, b) = (singles(alu, 0), singles(alu, 1));
    let result = row(move |lane| canonical_f32(function(a(lane), b(lane))));
    alu.put(result);
}

#[inline(always)]
pub fn double(alu: &mut Alu, function: impl Fn(f64, f64) -> f64) {
    let (a, b) = (doubles(alu, 0), doubles(alu, 1));
    let result = wide_rows(move |lane| canonical_f64(function(a(lane), b(lane))));
    alu.put_wide(result);
}

pub fn fused_single(alu: &mut Alu) {
    let mut result = ZERO;
    fma_lanes(alu.source(0), alu.source(1), alu.source(2), &mut result);
    alu.put(result);
}

pub fn fused_double(alu: &mut Alu) {
    let [mut a, b, c] = [0, 1, 2].map(|source| join_doubles(alu.source(source), alu.word(source, 1)));
    a.iter_mut().zip(&b).zip(&c).for_each(|((a, &b), &c)| *a = libm::fma(*a, b, c));
    alu.put_wide(wide_rows(|lane| canonical_f64(a[lane])));
}

#[inline(never)]
fn join_doubles(low: &Row, high: &Row) -> [f64; WARP_SIZE] {
    std::array::from_fn(|lane| f64::from_bits(join(low[lane], high[lane])))
}

/// A number wins over a NaN, and -0 is less than +0.
macro_rules! extreme {
    ($float:ty, $max:expr, $a:ident, $b:ident) => {{
        let tied = if $max { $a.to_bits() & $b.to_bits() } else { $a.to_bits() | $b.to_bits() };
        let untied = if $b.is_nan() | if $max { $a > $b } else { $a < $b } { $a } else { $b };
        if $a == $b { <$float>::from_bits(tied) } else { untied }
    }};
}

#[inline(always)]
pub fn extreme<const MAX: bool>(a: f32, b: f32) -> f32 {
    extreme!(f32, MAX, a, b)
}

pub fn extreme_double(alu: &mut Alu, max: bool) {
    double(alu, |a, b| extreme!(f64, max, a, b));
}

fn half_of(format: Float) -> Half {
    if format == Float::Bf16x2 { Half::Brain } else { Half::Ieee }
}

/// Works on each half in FP64, which is wide enough that rounding again does no harm.
pub fn packed(alu: &mut Alu) {
    let op = alu.decoded.op;
    let (Op::Add(format) | Op::Mul(format) | Op::Fma(format) | Op::MinMax { format, .. }) = op else {
        return;
    };
    let (half, mut result) = (half_of(format), ZERO);
    for shift in [0, 16] {
        let [a, b, c] = [0, 1, 2].map(|source| half.widen(&row(|lane| alu.source(source)[lane] >> shift)));
        let bits: Row = half.narrow(&match op {
            Op::Add(_) => std::array::from_fn(|lane| f64::from(a[lane]) + f64::from(b[lane])),
            Op::Mul(_) => std::array::from_fn(|lane| f64::from(a[lane]) * f64::from(b[lane])),
            Op::MinMax { max, .. } => std::array::from_fn(|lane| {
                let (a, b) = (a[lane], b[lane]);
                extreme!(f32, max, a, b).into()
            }),
            _ => std::array::from_fn(|lane| fma_to_odd(a[lane].into(), b[lane].into(), c[lane].into())),
        });
        result = row(|lane| result[lane] | bits[lane] << shift);
    }
    alu.put(result);
}

pub fn compare(alu: &Alu, format: Float, compare: Compare, unordered: bool) -> LaneMask {
    // An unordered comparison is the negation of the opposite ordered one.
    let compare = if unordered { compare.inverse() } else { compare };
    let (a, b) = if matches!(compare, Compare::Gt | Compare::Ge) { (1, 0) } else { (0, 1) };
    let holds = match format {
        Float::F32 => ordered(compare, singles(alu, a), singles(alu, b)),
        Float::F64 => ordered(compare, doubles(alu, a), doubles(alu, b)),
        _ => {
            let [a, b] = [a, b].map(|source| half_of(format).widen(alu.source(source)));
            ordered(compare, |lane| a[lane], |lane| b[lane])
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
pub fn needs_slow_division(alu: &mut Alu) {
    let (a, b) = (alu.source(0), alu.source(1));
    alu.put_verdict(mask_where(|lane| {
        let [a, b] = [a[lane], b[lane]].map(|bits| (bits >> 23 & 0xff) as i32 - 127);
        !((-100..=126).contains(&a) & (-124..=124).contains(&b) & (-124..=124).contains(&(a - b)))
    }));
}

pub fn approximation(function: Approximation) -> Operation {
    macro_rules! one_for_each {
        ($($name:ident)*) => {
            match function {
                $(Approximation::$name => |alu| single(alu, |x, _| approximate(Approximation::$name, x)),)*
            }
        };
    }
    one_for_each!(Rcp Rsq Sqrt Ex2 Lg2 Sin Cos Tanh)
}

pub fn call(alu: &mut Alu, routine: Routine, double: bool) {
    let result = if double {
        let (a, b) = (doubles(alu, 0), doubles(alu, 1));
        alu.lane_by_lane(|lane| canonical_f64(routine.evaluate(a(lane), b(lane))))
    } else {
        let (a, b) = (singles(alu, 0), singles(alu, 1));
        alu.lane_by_lane(|lane| canonical_f32(routine.evaluate(a(lane).into(), b(lane).into()) as f32).into())
    };
    alu.put_wide(result);
}
