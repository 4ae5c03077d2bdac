//! Integer division, and the 64-bit operations that are not a pair of 32-bit ones.

use super::choose;
use crate::compile::ir::Integer::*;
use crate::compile::ir::*;
use crate::isa::{self, Approximation, Compare, Rounding};
use crate::launch::Element;

/// `None` for what needs no expanding, and for 64-bit division by a variable, which branches.
pub fn straight(b: &mut Builder, op: Integer, x: Value, y: Value) -> Option<Value> {
    let wide = b.ty(x) == Type::B64;
    Some(match op {
        Div { signed } | Rem { signed } => match b.function.bits(y).filter(|&bits| bits != 0) {
            Some(bits) => by_constant(b, op, signed, x, bits),
            None if wide => return None,
            None => by_variable(b, op, x, y),
        },
        MulHigh { signed } if wide => multiply_high(b, signed, x, y),
        Min { signed } | Max { signed } if wide => {
            let less = b.compare(Compare::Lt, signed, x, y);
            if op == (Min { signed }) { b.select(less, x, y) } else { b.select(less, y, x) }
        }
        _ => return None,
    })
}

/// Uses the 32-bit sequence where both values fit.
pub fn divide_wide(b: &mut Builder, op: Integer, args: &[Value]) -> Value {
    let highs = [b.word(args[0], 1), b.word(args[1], 1)];
    let (high, zero) = (b.integer(Or, highs[0], highs[1]), b.constant(Type::B32, 0));
    let is_long = b.compare(Compare::Ne, false, high, zero);
    let short = |b: &mut Builder| {
        let lows = [b.word(args[0], 0), b.word(args[1], 0)];
        let op = if matches!(op, Div { .. }) { Div { signed: false } } else { Rem { signed: false } };
        let result = by_variable(b, op, lows[0], lows[1]);
        b.extend(result, 32, false, Type::B64)
    };
    choose(b, is_long, [&|b| by_variable(b, op, args[0], args[1]), &short])
}

fn negate(b: &mut Builder, value: Value) -> Value {
    let zero = b.constant(b.ty(value), 0);
    b.integer(Integer::SUB, zero, value)
}

/// `-value` where `sign` is negative.
fn negate_by(b: &mut Builder, value: Value, sign: Value) -> Value {
    let zero = b.constant(b.ty(sign), 0);
    let (negative, negated) = (b.compare(Compare::Lt, true, sign, zero), negate(b, value));
    b.select(negative, negated, value)
}

fn multiply_high(b: &mut Builder, signed: bool, x: Value, y: Value) -> Value {
    if b.ty(x) == Type::B32 {
        return b.integer(MulHigh { signed }, x, y);
    }
    let word = |b: &mut Builder, value: Value, index: u8| {
        let word = b.word(value, index);
        b.extend(word, 32, false, Type::B64)
    };
    let product = |b: &mut Builder, i: u8, j: u8, plus: Value| {
        let factors = [word(b, x, i), word(b, y, j)];
        let product = b.integer(Integer::MUL, factors[0], factors[1]);
        b.integer(Integer::ADD, product, plus)
    };
    let mut carry = b.constant(Type::B64, 0);
    let lowest = product(b, 0, 0, carry);
    carry = word(b, lowest, 1);
    let middle = product(b, 1, 0, carry);
    carry = word(b, middle, 0);
    let other = product(b, 0, 1, carry);
    let carries = [word(b, middle, 1), word(b, other, 1)];
    let highest = product(b, 1, 1, carries[0]);
    let mut high = b.integer(Integer::ADD, highest, carries[1]);
    for (sign, other) in [(x, y), (y, x)].into_iter().filter(|_| signed) {
        let mask = b.immediate(Shr { signed }, sign, 63);
        let excess = b.integer(And, mask, other);
        high = b.integer(Integer::SUB, high, excess);
    }
    high
}

/// Multiplies by a reciprocal from the special-function unit, and corrects twice. Zero gives all ones.
fn by_variable(b: &mut Builder, op: Integer, x: Value, y: Value) -> Value {
    let (ty, signed) = (b.ty(x), matches!(op, Div { signed: true } | Rem { signed: true }));
    let [dividend, divisor] = [x, y].map(|value| match ty {
        _ if !signed => value,
        Type::B32 => b.native(isa::Op::Iabs, &[value], ty),
        _ => negate_by(b, value, value),
    });
    let reciprocal = reciprocal(b, divisor);
    let mut quotient = multiply_high(b, false, reciprocal, dividend);
    let minus = negate(b, if signed { divisor } else { quotient });
    let product = b.integer(Integer::MUL, minus, if signed { quotient } else { divisor });
    let mut remainder = b.integer(Integer::ADD, product, dividend);
    for _ in 0..2 {
        let short = b.compare(Compare::Ge, false, remainder, divisor);
        let (less, more) =
            (b.integer(Integer::SUB, remainder, divisor), b.immediate(Integer::ADD, quotient, 1));
        (remainder, quotient) = (b.select(short, less, remainder), b.select(short, more, quotient));
    }
    let result = match op {
        Div { signed: true } => {
            let sign = b.integer(Xor, x, y);
            negate_by(b, quotient, sign)
        }
        Rem { signed: true } => negate_by(b, remainder, x),
        Div { .. } => quotient,
        _ => remainder,
    };
    let [zero, ones] = [0, u64::MAX].map(|bits| b.constant(ty, bits));
    let by_zero = b.compare(Compare::Eq, false, y, zero);
    b.select(by_zero, ones, result)
}

/// Just under `2^width / divisor`.
fn reciprocal(b: &mut Builder, divisor: Value) -> Value {
    let ty = b.ty(divisor);
    let element = if ty == Type::B32 { Element::U32 } else { Element::U64 };
    let float = b.convert(divisor, element, Element::F32, Rounding::Up);
    let rough = b.native(isa::Op::Mufu(Approximation::Rcp), &[float], Type::B32);
    // Adds the width to the exponent, and steps down two places so that the estimate is never too large.
    let scaled = b.immediate(Integer::ADD, rough, (u64::from(ty.bits()) << 23) - 2);
    let mut estimate = b.convert(scaled, Element::F32, element, Rounding::Zero);
    for _ in 0..ty.words() {
        let minus = negate(b, estimate);
        let error = b.integer(Integer::MUL, minus, divisor);
        let more = multiply_high(b, false, estimate, error);
        estimate = b.integer(Integer::ADD, more, estimate);
    }
    estimate
}

fn by_constant(b: &mut Builder, op: Integer, signed: bool, x: Value, bits: u64) -> Value {
    let ty = b.ty(x);
    let (width, negative) = (u64::from(ty.bits()), signed && ty.sign_extend(bits) < 0);
    let divisor = if negative { bits.wrapping_neg() & ty.mask() } else { bits };
    let quotient = if divisor == 1 {
        x
    } else if !divisor.is_power_of_two() {
        by_reciprocal(b, signed, x, divisor)
    } else if signed {
        // Negative values get `divisor - 1` added, so that the shift rounds towards zero.
        let sign = if divisor == 2 { x } else { b.immediate(Shr { signed }, x, width - 1) };
        let bias = b.immediate(Shr { signed: false }, sign, width - u64::from(divisor.ilog2()));
        let biased = b.integer(Integer::ADD, x, bias);
        if let Rem { .. } = op {
            let multiple = b.immediate(And, biased, divisor.wrapping_neg());
            return b.integer(Integer::SUB, x, multiple);
        }
        b.immediate(Shr { signed }, biased, divisor.ilog2().into())
    } else {
        b.immediate(Shr { signed }, x, divisor.ilog2().into())
    };
    match op {
        Div { .. } if negative => negate(b, quotient),
        Div { .. } => quotient,
        _ => {
            let multiple = b.immediate(Integer::MUL, quotient, divisor.wrapping_neg());
            b.integer(Integer::ADD, multiple, x)
        }
    }
}

/// Granlund and Montgomery's method, for a divisor that is not a power of two.
fn by_reciprocal(b: &mut Builder, signed: bool, x: Value, divisor: u64) -> Value {
    let (ty, places, divisor) = (b.ty(x), divisor.ilog2(), u128::from(divisor));
    let width = ty.bits();
    let factor = |shift: u32| (u128::MAX >> (128 - width - shift)) / divisor + 1;
    // The rounding error, times the largest dividend, must stay under one.
    let is_exact =
        |&shift: &u32| factor(shift) * divisor - (1 << (width + shift)) <= 1 << (shift + u32::from(signed));
    let shift = (0..=places).find(is_exact);
    let factor = factor(shift.unwrap_or(places + 1)) as u64 & ty.mask();
    let constant = b.constant(ty, factor);
    let mut high = multiply_high(b, signed, x, constant);
    if shift.is_none() {
        // The factor has one bit too many, which is added by halves so as not to overflow.
        let rest = b.integer(Integer::SUB, x, high);
        let half = b.immediate(Shr { signed }, rest, 1);
        high = b.integer(Integer::ADD, half, high);
    } else if signed && ty.sign_extend(factor) < 0 {
        high = b.integer(Integer::ADD, high, x);
    }
    let floor = b.immediate(Shr { signed }, high, shift.unwrap_or(places).into());
    if !signed {
        return floor;
    }
    let is_negative = b.immediate(Shr { signed: false }, high, u64::from(width) - 1);
    b.integer(Integer::ADD, is_negative, floor)
}
