//! Comparisons, logic on their results, and choices between values.

use super::{Selector, ZERO};
use crate::compile::ir::*;
use crate::compile::machine::{Flag, Inst, Source};
use crate::isa::{self, Combine, Compare, Predicate};

/// The truth tables of a three-input logic operation's own inputs.
pub const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

pub fn apply(op: Integer, a: u8, b: u8) -> u8 {
    match op {
        Integer::And => a & b,
        Integer::Or => a | b,
        _ => a ^ b,
    }
}

impl Selector<'_> {
    pub(super) fn compare(&mut self, value: Value) {
        let Node { op, args, .. } = self.function[value];
        match op {
            Op::Compare { compare, signed } if self.function[args[0]].ty == Type::B64 => {
                let low = self.new_flag();
                let [lows, highs] = [0, 1].map(|word| [self.word(args[0], word), self.word(args[1], word)]);
                self.push(isa::Op::Isetp { compare, signed: false, combine: Combine::And }, None, &lows)
                    .flag_result = low.unit;
                self.compute(value, isa::Op::IsetpHigh { compare, signed }, &highs).flags[0] = low;
            }
            Op::Compare { compare: Compare::Eq, .. } if let Some(logic) = self.logic_tested(&args) => {
                let nonzero = self.new_flag();
                self.insts.push(Inst { result: None, flag_result: nonzero.unit, ..logic });
                self.flags[value.index()] = nonzero.negated_if(true);
            }
            _ => self.test(value, value, false, Combine::And, Flag::TRUE),
        }
    }

    /// `LOP3` says itself whether its result is zero. nvcc does not use that for the lowest bit alone.
    fn logic_tested(&self, args: &[Value]) -> Option<Inst> {
        let logic = self.recent(args[0]).filter(|inst| matches!(inst.op, isa::Op::Lop3 { .. }))?;
        let is_lowest_bit = logic.sources[1].source == Source::immediate(1, 1);
        (self.function.bits(args[1]) == Some(0) && !is_lowest_bit).then_some(logic)
    }

    /// The one instruction that computes a word which has no other use.
    fn recent(&self, value: Value) -> Option<Inst> {
        let is_own =
            !matches!(self.function[value].op, Op::Word(_) | Op::Parameter) && self.is_private(value);
        let reg = self.source(value).reg().filter(|reg| is_own && reg.words == 1)?;
        let inst = self.insts.iter().rev().take(32).find(|inst| inst.result == Some(reg))?;
        (inst.guard == Flag::TRUE && inst.memory.is_none() && !inst.op.has_effect()).then_some(*inst)
    }

    /// `value = (comparison, or its inverse) combine with`.
    fn test(&mut self, value: Value, comparison: Value, inverted: bool, combine: Combine, with: Flag) {
        let Node { op, args, .. } = self.function[comparison];
        let invert = |compare: Compare| if inverted { compare.inverse() } else { compare };
        let (op, operands) = match op {
            Op::FloatCompare { format, compare, unordered } => (
                isa::Op::Setp { format, compare: invert(compare), unordered: unordered != inverted, combine },
                [0, 1].map(|at| self.float_operand(args[at], format)),
            ),
            Op::Compare { compare, signed } => {
                let signed = signed || matches!(compare, Compare::Eq | Compare::Ne);
                (
                    isa::Op::Isetp { compare: invert(compare), signed, combine },
                    [0, 1].map(|at| self.operand(args[at])),
                )
            }
            _ => unreachable!("only comparisons are tested"),
        };
        self.compute(value, op, &operands).flags[0] = with;
    }

    pub(super) fn logic_of_flags(&mut self, value: Value, op: Integer, a: Value, b: Value) {
        if let (inner, true) = self.function.split_not(value) {
            self.flags[value.index()] = self.flag(inner).negated_if(true);
            return;
        }
        let foldable = |(side, other): (Value, Value)| {
            let (comparison, inverted) = self.function.split_not(side);
            let node = &self.function[comparison];
            let is_single = match node.op {
                Op::Compare { .. } => self.function[node.args[0]].ty == Type::B32,
                op => matches!(op, Op::FloatCompare { .. }),
            };
            (is_single && self.is_near(comparison) && op != Integer::Xor)
                .then_some((comparison, inverted, other))
        };
        let candidates = [(b, a), (a, b)].into_iter().filter_map(foldable);
        if let Some((comparison, inverted, other)) = candidates.min_by_key(|it| self.uses[it.0.index()]) {
            let combine = if op == Integer::And { Combine::And } else { Combine::Or };
            return self.test(value, comparison, inverted, combine, self.flag(other));
        }
        self.flags_by_table(value, apply(op, INPUTS[0], INPUTS[1]), [self.flag(a), self.flag(b), Flag::TRUE]);
    }

    fn flags_by_table(&mut self, value: Value, table: u8, flags: [Flag; 3]) {
        self.compute(value, isa::Op::Plop3 { table, others: [Predicate::TRUE; 2] }, &[]).flags = flags;
    }

    pub(super) fn choose(&mut self, value: Value, condition: Value, yes: Value, no: Value) {
        let flag = self.flag(condition);
        if self.function[value].ty == Type::Bool {
            let table = INPUTS[0] & INPUTS[1] | !INPUTS[0] & INPUTS[2];
            return self.flags_by_table(value, table, [flag, self.flag(yes), self.flag(no)]);
        }
        let result = self.define(value);
        // Where one side updates the other, or may overwrite it, that instruction can be guarded instead.
        for (updated, kept, guard) in [(yes, no, flag), (no, yes, flag.negated_if(true))] {
            let old = self.source(kept);
            let is_spent = self.recent(kept).is_some();
            let reads_old = |inst: &Inst| {
                is_spent || old.reg().is_some() && inst.sources.iter().any(|it| it.source == old)
            };
            if let Some(mut update) = self.recent(updated).filter(reads_old) {
                // The copy will be done away with, and the lanes that are not updated keep what it copies.
                if let Some(local) = self.function[value].local.filter(|_| is_spent)
                    && let Some(made) = self.insts.iter_mut().rfind(|inst| inst.result == old.reg())
                {
                    made.assigns = Some(isa::Assigned { local, word: 0 });
                }
                self.copy(result, old);
                update
                    .sources
                    .iter_mut()
                    .filter(|it| it.source == old)
                    .for_each(|it| it.source = Source::Reg(result));
                return self.insts.push(Inst {
                    result: Some(result),
                    flag_result: 0,
                    guard,
                    merges: 1,
                    ..update
                });
            }
        }
        for word in 0..result.words {
            let operands = [self.word(yes, word), self.word(no, word), ZERO];
            self.push(isa::Op::Sel, Some(result.word(word)), &operands).flags[0] = flag;
        }
    }
}
