//! 64-bit integer arithmetic, on pairs of words.

use super::flags::{INPUTS, apply};
use super::integer::{ADD, MULTIPLY};
use super::{Selector, ZERO, immediate};
use crate::compile::ir::*;
use crate::compile::machine::{Class, Operand, Reg, Source};
use crate::isa;

impl Selector<'_> {
    /// One word of a value, from wherever it already is.
    pub(super) fn word(&self, value: Value, index: u8) -> Operand {
        match (self.function[value], index) {
            (Node { op: Op::Pack, args, .. }, _) => self.operand(args[usize::from(index)]),
            (Node { op: Op::Extend { bits: 32, .. }, args, .. }, 0) => self.operand(args[0]),
            (Node { op: Op::Extend { signed: false, .. }, .. }, 1) => ZERO,
            _ => self.source(value).word(index).into(),
        }
    }

    pub(super) fn pair(&mut self, low: Source, high: Source) -> Operand {
        let pair = self.code.add_reg(Class::Vector, 2);
        self.copy(pair.word(0), low);
        self.copy(pair.word(1), high);
        pair.into()
    }

    pub(super) fn wide_integer(&mut self, value: Value, op: Integer, a: Value, b: Value) {
        let result = self.define(value);
        let [low, high] = [0, 1].map(|word| Some(result.word(word)));
        let (a_low, a_high) = (self.word(a, 0), self.word(a, 1));
        let mut shift = |left: bool, signed: bool, count: Operand| {
            self.insts.extend([(low, false), (high, true)].map(|(word, high)| {
                let op = isa::Op::Shf { left, high, signed, wide: true };
                crate::compile::machine::Inst::new(op, word, &[a_low, count, a_high], self.span)
            }));
        };
        let count = Operand::from(self.sources[b.index()]);
        match op {
            Integer::Shl { .. } => shift(true, false, count),
            Integer::Shr { signed } => shift(false, signed, count),
            Integer::Mul { .. }
                if let Some(bits) = self.function.bits(b).filter(|bits| bits.is_power_of_two())
                    && !matches!(self.function[a].op, Op::Extend { .. }) =>
            {
                shift(true, false, immediate(bits.ilog2().into()))
            }
            Integer::Mul { .. } => self.multiply_add(result, a, b, ZERO),
            Integer::Add { .. } => self.wide_sum(result, a, b),
            Integer::Sub { .. } => {
                let minus = |word: u8| Operand { negate: true, ..self.word(b, word) };
                self.with_carry(
                    result,
                    [ADD, isa::Op::Iadd3 { carry_in: true }],
                    [&[a_low, minus(0)], &[a_high, minus(1)]],
                );
            }
            Integer::And | Integer::Or | Integer::Xor => (0..2).for_each(|word| {
                self.word_logic(result.word(word), op, [self.word(a, word), self.word(b, word)])
            }),
            _ => unreachable!("division, high products and extremes have been expanded"),
        }
    }

    fn word_logic(&mut self, result: Reg, op: Integer, [a, b]: [Operand; 2]) {
        match op {
            Integer::And if a == ZERO || b == ZERO => self.copy(result, Source::Zero),
            _ if a == ZERO || b == ZERO => self.copy(result, if a == ZERO { b.source } else { a.source }),
            _ => drop(self.push(
                isa::Op::Lop3 { table: apply(op, INPUTS[0], INPUTS[1]) },
                Some(result),
                &[a, b],
            )),
        }
    }

    fn with_carry(&mut self, result: Reg, ops: [isa::Op; 2], operands: [&[Operand]; 2]) {
        let carry = self.new_flag();
        self.push(ops[0], Some(result.word(0)), operands[0]).flag_result = carry.unit;
        self.push(ops[1], Some(result.word(1)), operands[1]).flags[0] = carry;
    }

    /// Two factors as 32-bit operands, and whether they are signed, if both fit one way.
    fn narrow_factors(&self, factors: [Value; 2]) -> Option<([Operand; 2], bool)> {
        let fits = |value: Value, signed: bool| match self.function[value].op {
            Op::Extend { signed: how, .. } => how == signed,
            Op::Constant(bits) => {
                if signed {
                    i32::try_from(bits as i64).is_ok()
                } else {
                    u32::try_from(bits).is_ok()
                }
            }
            _ => false,
        };
        let signed = [true, false].into_iter().find(|&signed| factors.iter().all(|&it| fits(it, signed)))?;
        Some((factors.map(|factor| self.word(factor, 0)), signed))
    }

    fn wide_sum(&mut self, result: Reg, a: Value, b: Value) {
        for (term, other) in [(b, a), (a, b)] {
            let Node { op, args, .. } = self.function[term];
            match op {
                Op::Integer(Integer::Mul { .. }) if self.narrow_factors([args[0], args[1]]).is_some() => {}
                Op::Integer(Integer::Mul { .. })
                    if let Some(shift @ ..32) = self.power_of_two(args[1]).filter(|_| self.is_near(term)) =>
                {
                    let ops = [isa::Op::Lea { shift }, isa::Op::LeaHigh { shift, carry_in: true }];
                    let (low, high) = (self.word(args[0], 0), self.word(args[0], 1));
                    return self.with_carry(
                        result,
                        ops,
                        [&[low, self.word(other, 0)], &[low, self.word(other, 1), high]],
                    );
                }
                Op::Integer(Integer::Mul { .. }) if self.is_private(term) => {}
                _ => continue,
            }
            return self.multiply_add(result, args[0], args[1], self.operand(other));
        }
        let words = [0, 1].map(|word| [self.word(a, word), self.word(b, word)]);
        self.with_carry(result, [ADD, isa::Op::Iadd3 { carry_in: true }], [&words[0], &words[1]]);
    }

    fn multiply_add(&mut self, result: Reg, a: Value, b: Value, addend: Operand) {
        if let Some(([a, b], signed)) = self.narrow_factors([a, b]) {
            self.push(isa::Op::ImadWide { signed }, Some(result), &[a, b, addend]);
            return;
        }
        let product = self.temporary(
            isa::Op::ImadWide { signed: false },
            2,
            &[self.word(a, 0), self.word(b, 0), addend],
        );
        let mut high = product.word(1);
        for cross in [[self.word(a, 0), self.word(b, 1)], [self.word(a, 1), self.word(b, 0)]] {
            if !cross.contains(&ZERO) {
                high = self.temporary(MULTIPLY, 1, &[cross[0], cross[1], high.into()]);
            }
        }
        self.copy(result.word(0), Source::Reg(product.word(0)));
        self.copy(result.word(1), Source::Reg(high));
    }
}
