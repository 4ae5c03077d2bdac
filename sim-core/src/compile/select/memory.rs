//! Loads, stores and atomics, with what their addresses can absorb.

use super::{Selector, ZERO};
use crate::compile::ir::*;
use crate::compile::machine::{Operand, Source};
use crate::isa::{self, Access, Space};

/// Where the constant bank has the descriptor that global accesses name from sm_80 on.
const DESCRIPTOR: Source = Source::Constant { offset: 0x208, words: 2 };
const OFFSET_BITS: u32 = 24;

impl Selector<'_> {
    pub(super) fn access(&mut self, value: Value, memory: Memory) {
        let Node { op, args, .. } = self.function[value];
        let fits = |(_, offset): &(Value, i64)| offset.unsigned_abs() < 1 << (OFFSET_BITS - 1);
        let (base, mut offset) =
            Some(self.function.split_offset(args[0])).filter(fits).unwrap_or((args[0], 0));
        let is_short = self.function[base].ty == Type::B32;
        let mut operands = [self.operand(base), ZERO, ZERO, ZERO];
        if is_short {
            if let Some(terms) = self.uniform_base(base) {
                operands[..2].copy_from_slice(&terms);
            }
            for operand in &mut operands[..2] {
                if let Source::Immediate { bits, .. } = operand.source {
                    (offset, *operand) = (offset + bits as i64, ZERO);
                }
            }
        }
        for (operand, &arg) in operands[2..].iter_mut().zip(&args[1..]) {
            *operand = self.stored(arg, memory.bytes, matches!(op, Op::Store { .. }));
        }
        let access = Access {
            space: memory.space,
            bytes: memory.bytes,
            offset: offset as i32,
            volatile: memory.volatile,
        };
        let op = match op {
            Op::Load { signed, .. } => isa::Op::Load { access, signed },
            Op::Atomic { operation, element, .. } => isa::Op::Atomic { access, operation, element },
            _ => isa::Op::Store { access },
        };
        let names_descriptor =
            matches!(memory.space, Space::Global | Space::Generic) && self.options.compute_capability >= 80;
        if names_descriptor && !matches!(op, isa::Op::Atomic { .. }) {
            operands[3] = DESCRIPTOR.into();
        }
        self.compute(value, op, &operands).memory = Some((memory, base));
    }

    /// A sum whose second term is the start of a variable, where the first needs no scaling that `LEA` would do.
    fn uniform_base(&self, address: Value) -> Option<[Operand; 2]> {
        let Node { op: Op::Integer(Integer::Add { .. }), args, .. } = self.function[address] else {
            return None;
        };
        let is_start = |arg: &Value| {
            matches!(self.function[*arg].op, Op::Variable(_) | Op::Slot(_) | Op::Native(isa::Op::Lea { .. }))
        };
        let start = args.iter().position(is_start)?;
        let is_scaled = matches!(self.function[args[1 - start]].op, Op::Integer(Integer::Mul { .. }));
        (!is_scaled).then(|| [self.operand(args[1 - start]), self.operand(args[start])])
    }

    /// A narrow store ignores high bits, so it need not wait for them to be tidied.
    fn stored(&self, value: Value, bytes: u8, truncates: bool) -> Operand {
        let Node { op, args, .. } = self.function[value];
        let only_tidies = truncates
            && bytes < 4
            && match op {
                Op::Extend { bits, .. } => bits >= 8 * bytes,
                Op::Integer(Integer::And) => self
                    .function
                    .bits(args[1])
                    .is_some_and(|mask| mask.trailing_ones() >= 8 * u32::from(bytes)),
                _ => false,
            };
        self.operand(if only_tidies { args[0] } else { value })
    }
}
