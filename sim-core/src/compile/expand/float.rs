//! FP32 division and square root: an approximation and Newton's steps, or a call near the ends of the range.

use super::choose;
use crate::compile::ir::*;
use crate::isa::{self, Approximation, Compare, Float, Routine};

fn number(b: &mut Builder, value: f32) -> Value {
    b.constant(Type::B32, value.to_bits().into())
}

fn fused(b: &mut Builder, args: [Value; 3]) -> Value {
    b.float(Arithmetic::Fma, Float::F32, &args)
}

fn call(b: &mut Builder, routine: Routine, args: &[Value]) -> Value {
    b.native(isa::Op::Call { routine, double: false }, args, Type::B32)
}

pub fn divide(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let (zero, one) = (number(b, 0.0), number(b, 1.0));
    let rough = b.native(isa::Op::Mufu(Approximation::Rcp), &[divisor], Type::B32);
    let extreme = b.native(isa::Op::Fchk, &[dividend, divisor], Type::Bool);
    let minus = b.float(Arithmetic::Neg, Float::F32, &[divisor]);
    let error = fused(b, [minus, rough, one]);
    let reciprocal = fused(b, [rough, error, rough]);
    let estimate = fused(b, [reciprocal, dividend, zero]);
    let remainder = fused(b, [minus, estimate, dividend]);
    let quotient = fused(b, [reciprocal, remainder, estimate]);
    choose(b, extreme, [&|b| call(b, Routine::Divide, &[dividend, divisor]), &|_| quotient])
}

pub fn square_root(b: &mut Builder, square: Value) -> Value {
    // The bits of 2^-101, below which the remainder could be subnormal.
    const LEAST: u64 = 0x0d00_0000;
    let rough = b.native(isa::Op::Mufu(Approximation::Rsq), &[square], Type::B32);
    let above = b.immediate(Integer::ADD, square, LEAST.wrapping_neg());
    let range = b.constant(Type::B32, u64::from(f32::MAX.to_bits()) - LEAST);
    let extreme = b.compare(Compare::Gt, false, above, range);
    let refine = |b: &mut Builder| {
        let half = number(b, 0.5);
        let root = b.float(Arithmetic::Mul, Float::F32, &[square, rough]);
        let slope = b.float(Arithmetic::Mul, Float::F32, &[rough, half]);
        let minus = b.float(Arithmetic::Neg, Float::F32, &[root]);
        let remainder = fused(b, [minus, root, square]);
        fused(b, [remainder, slope, root])
    };
    choose(b, extreme, [&|b| call(b, Routine::Sqrt, &[square]), &refine])
}
