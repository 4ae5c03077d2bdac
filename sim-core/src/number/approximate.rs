//! The special-function unit's results, as short Taylor series without branches so that lanes vectorise.
//! They are at least as close to the true values as NVIDIA documents, but not equal to its bits.

use crate::isa::Approximation;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

/// Adding this leaves a small number's nearest integer in the low mantissa bits.
const ROUNDER: f32 = (3 << 22) as f32;

#[inline]
pub fn approximate(function: Approximation, x: f32) -> f32 {
    match function {
        Approximation::Rcp => 1.0 / x,
        Approximation::Rsq => 1.0 / x.sqrt(),
        Approximation::Sqrt => x.sqrt(),
        Approximation::Ex2 => exp2(x),
        Approximation::Lg2 => log2(x),
        Approximation::Sin => sin_turns(x),
        Approximation::Cos => cos_turns(x),
        Approximation::Tanh => libm::tanhf(x),
    }
}

#[inline]
fn horner<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    highest_first[1..].iter().fold(highest_first[0], |sum, &coefficient| sum * x + coefficient)
}

#[inline]
fn exp2(x: f32) -> f32 {
    let x = x.clamp(-160.0, 160.0);
    let shifted = x + ROUNDER;
    let whole = shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    let rest = (x - (shifted - ROUNDER)) * LN_2;
    let series = horner(rest, [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    // Two factors, so that the result can overflow or be subnormal.
    let power = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) << 23) as u32);
    series * power(whole >> 1) * power(whole - (whole >> 1))
}

#[inline]
fn log2(x: f32) -> f32 {
    let (scaled, scale) = if x < f32::MIN_POSITIVE { (x * (1 << 24) as f32, 24) } else { (x, 0) };
    let exponent = scaled.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let near_one = f32::from_bits(scaled.to_bits().wrapping_sub((exponent << 23) as u32));
    let t = (near_one - 1.0) / (near_one + 1.0);
    let atanh = t * horner(t * t, [1.0 / 9.0, 1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0]);
    let finite = (exponent - scale) as f32 + 2.0 * LOG2_E * atanh;
    let otherwise = if x == 0.0 { f32::NEG_INFINITY } else { x.sqrt() };
    if (x > 0.0) & (x < f32::INFINITY) { finite } else { otherwise }
}

/// From -1/2 to 1/2.
#[inline]
fn part_turn(turns: f32) -> f32 {
    let rounder = ((1 << 23) as f32).copysign(turns);
    turns - if turns.abs() < rounder.abs() { (turns + rounder) - rounder } else { turns }
}

/// For angles up to a quarter of a turn either way.
#[inline]
fn sin_near_zero(turns: f32) -> f32 {
    const SERIES: [f32; 6] = [-1.0 / 39916800.0, 1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let angle = turns * TAU;
    (angle * horner(angle * angle, SERIES)).clamp(-1.0, 1.0)
}

#[inline]
fn sin_turns(turns: f32) -> f32 {
    let part = part_turn(turns);
    sin_near_zero(if part.abs() > 0.25 { 0.5f32.copysign(part) - part } else { part })
}

#[inline]
fn cos_turns(turns: f32) -> f32 {
    let part = part_turn(turns).abs();
    if part == 0.0 { 1.0 } else { sin_near_zero(0.25 - part) }
}
