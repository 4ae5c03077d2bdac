//! 32-bit integer arithmetic, folded into the three-input instructions where it can be.

use super::flags::{INPUTS, apply};
use super::{Selector, ZERO, immediate};
use crate::compile::ir::*;
use crate::compile::machine::{Operand, Source};
use crate::isa;

pub const ADD: isa::Op = isa::Op::Iadd3 { carry_in: false };
pub const MULTIPLY: isa::Op = isa::Op::Imad { carry_in: false };
const SHIFT_LEFT: isa::Op = isa::Op::Shf { left: true, high: false, signed: false, wide: false };

pub fn shift_right(signed: bool) -> isa::Op {
    isa::Op::Shf { left: false, high: true, signed, wide: false }
}

fn negated_if(operand: Operand, negate: bool) -> Operand {
    match operand.source {
        _ if !negate => operand,
        Source::Zero => operand,
        Source::Immediate { bits, .. } => immediate(bits.wrapping_neg()),
        _ => Operand { negate: !operand.negate, ..operand },
    }
}

impl Selector<'_> {
    pub(super) fn integer(&mut self, value: Value, op: Integer, a: Value, b: Value) {
        let (left, right) = (self.operand(a), self.operand(b));
        let (op, operands) = match op {
            Integer::Add { .. } => self.sum([(a, false), (b, false)]),
            Integer::Sub { .. } => self.sum([(a, false), (b, true)]),
            Integer::Mul { .. } => match self.power_of_two(b) {
                Some(shift) => (SHIFT_LEFT, [left, immediate(shift.into()), ZERO]),
                None => (MULTIPLY, [left, right, ZERO]),
            },
            Integer::MulHigh { signed } => (isa::Op::ImadHigh { signed }, [left, right, ZERO]),
            Integer::And | Integer::Or | Integer::Xor => self.logic(op, a, b),
            Integer::Shl { .. } => (SHIFT_LEFT, [left, right, ZERO]),
            Integer::Shr { signed } => (shift_right(signed), [ZERO, right, left]),
            Integer::Min { signed } => (isa::Op::Imnmx { max: false, signed }, [left, right, ZERO]),
            Integer::Max { signed } => (isa::Op::Imnmx { max: true, signed }, [left, right, ZERO]),
            Integer::Div { .. } | Integer::Rem { .. } => unreachable!("division has been expanded"),
        };
        self.compute(value, op, &operands);
    }

    pub(super) fn power_of_two(&self, value: Value) -> Option<u8> {
        self.function.bits(value).filter(|bits| bits.is_power_of_two()).map(|bits| bits.ilog2() as u8)
    }

    /// Of two values, each perhaps negated.
    fn sum(&mut self, terms: [(Value, bool); 2]) -> (isa::Op, [Operand; 3]) {
        let operand = |this: &Self, (value, negate): (Value, bool)| negated_if(this.operand(value), negate);
        // The term with fewer users is the likelier to vanish.
        let first = usize::from(self.uses[terms[1].0.index()] <= self.uses[terms[0].0.index()]);
        let sides = [first, 1 - first].map(|side| (terms[side], operand(self, terms[1 - side])));
        for ((term, negate), other) in sides {
            let Node { op: Op::Integer(op), args, .. } = self.function[term] else { continue };
            let (x, constant) = (self.operand(args[0]), self.function.bits(args[1]));
            let is_private = self.is_private(term);
            match op {
                _ if !self.is_near(term) => {}
                Integer::Mul { .. }
                    if let Some(shift) = self.power_of_two(args[1]).filter(|_| !negate && !other.negate) =>
                {
                    return (isa::Op::Lea { shift }, [x, other, ZERO]);
                }
                Integer::Mul { .. } if !negate || constant.is_some() => {
                    return (MULTIPLY, [x, operand(self, (args[1], negate)), other]);
                }
                Integer::Shr { signed: false }
                    if let Some(shift @ 1..32) =
                        constant.filter(|_| is_private && !negate && !other.negate) =>
                {
                    return (isa::Op::LeaHigh { shift: 32 - shift as u8, carry_in: false }, [x, other, ZERO]);
                }
                Integer::MulHigh { signed } if is_private && !negate && !other.negate => {
                    let pair = self.pair(Source::Zero, other.source);
                    return (isa::Op::ImadHigh { signed }, [x, self.operand(args[1]), pair]);
                }
                _ => {}
            }
        }
        for ((term, negate), other) in sides {
            let Node { op: Op::Integer(op @ (Integer::Add { .. } | Integer::Sub { .. })), args, .. } =
                self.function[term]
            else {
                continue;
            };
            let subtracts = matches!(op, Integer::Sub { .. });
            let three =
                [operand(self, (args[0], negate)), operand(self, (args[1], negate != subtracts)), other];
            let is_product = |arg: &Value| {
                matches!(self.function[*arg].op, Op::Integer(Integer::Mul { .. })) && self.is_private(*arg)
            };
            let immediates = three.iter().filter(|it| matches!(it.source, Source::Immediate { .. })).count();
            if self.is_private(term)
                && immediates <= 1
                && !args.iter().any(is_product)
                && !three.iter().all(|it| it.negate)
            {
                return (ADD, three);
            }
        }
        (ADD, [operand(self, terms[0]), operand(self, terms[1]), ZERO])
    }

    /// Takes in as much of a tree of logic as three inputs allow.
    fn logic(&self, op: Integer, a: Value, b: Value) -> (isa::Op, [Operand; 3]) {
        let attempt = |depths: [u32; 2]| {
            let mut inputs = Vec::new();
            let table =
                apply(op, self.table(a, depths[0], &mut inputs)?, self.table(b, depths[1], &mut inputs)?);
            let immediates = inputs.iter().filter(|&&input| self.function.bits(input).is_some()).count();
            let operands = [0, 1, 2].map(|at| inputs.get(at).map_or(ZERO, |&input| self.operand(input)));
            (immediates <= 1).then_some((isa::Op::Lop3 { table }, operands))
        };
        let plain = (
            isa::Op::Lop3 { table: apply(op, INPUTS[0], INPUTS[1]) },
            [self.operand(a), self.operand(b), ZERO],
        );
        [[2, 2], [1, 1], [1, 0], [0, 1], [0, 0]].into_iter().find_map(attempt).unwrap_or(plain)
    }

    fn table(&self, value: Value, depth: u32, inputs: &mut Vec<Value>) -> Option<u8> {
        match self.function[value] {
            Node { op: Op::Constant(0xffff_ffff), .. } => Some(0xff),
            Node { op: Op::Integer(op @ (Integer::And | Integer::Or | Integer::Xor)), args, .. }
                if depth > 0 && self.is_private(value) =>
            {
                Some(apply(
                    op,
                    self.table(args[0], depth - 1, inputs)?,
                    self.table(args[1], depth - 1, inputs)?,
                ))
            }
            _ => {
                let at = inputs.iter().position(|&input| input == value).unwrap_or(inputs.len());
                inputs.extend((at == inputs.len()).then_some(value));
                INPUTS.get(at).copied()
            }
        }
    }

    pub(super) fn extend(&mut self, value: Value, bits: u8, signed: bool, narrow: Value) {
        let (result, source) = (self.define(value), self.operand(narrow));
        let low = result.word(0);
        match (bits, signed) {
            (32, _) => self.copy(low, source.source),
            (_, true) => drop(self.push(
                isa::Op::Prmt,
                Some(low),
                &[source, immediate(if bits == 8 { 0x8880 } else { 0x9910 })],
            )),
            (_, false) => drop(self.push(
                isa::Op::Lop3 { table: INPUTS[0] & INPUTS[1] },
                Some(low),
                &[source, immediate((1 << bits) - 1)],
            )),
        }
        match (result.words, signed) {
            (1, _) => {}
            (_, true) => drop(self.push(
                shift_right(true),
                Some(result.word(1)),
                &[ZERO, immediate(31), if bits == 32 { source } else { low.into() }],
            )),
            (_, false) => self.copy(result.word(1), Source::Zero),
        }
    }
}
