//! Floating-point arithmetic. Negation and absolute value are free on an operand.

use super::{Selector, ZERO};
use crate::compile::ir::*;
use crate::compile::machine::Operand;
use crate::isa::{self, Float, Routine};

impl Selector<'_> {
    pub(super) fn float_operand(&self, mut value: Value, format: Float) -> Operand {
        let (mut negate, mut absolute) = (false, false);
        while let Node { op: Op::Float(op @ (Arithmetic::Neg | Arithmetic::Abs), of), args, .. } =
            self.function[value]
            && of == format
        {
            negate ^= op == Arithmetic::Neg && !absolute;
            absolute |= op == Arithmetic::Abs;
            value = args[0];
        }
        Operand { source: self.source(value), negate, absolute }
    }

    pub(super) fn float(&mut self, value: Value, op: Arithmetic, format: Float, args: &[Value]) {
        let mut operands =
            [0, 1, 2].map(|at| args.get(at).map_or(ZERO, |&arg| self.float_operand(arg, format)));
        let double = format == Float::F64;
        operands[1].negate ^= op == Arithmetic::Sub;
        let op = match op {
            Arithmetic::Add | Arithmetic::Sub => isa::Op::Add(format),
            Arithmetic::Mul => isa::Op::Mul(format),
            Arithmetic::Fma => isa::Op::Fma(format),
            Arithmetic::Min | Arithmetic::Max => isa::Op::MinMax { format, max: op == Arithmetic::Max },
            Arithmetic::Div => isa::Op::Call { routine: Routine::Divide, double },
            Arithmetic::Sqrt => isa::Op::Call { routine: Routine::Sqrt, double },
            // Adding -0 changes nothing, not even the sign of a zero.
            Arithmetic::Neg | Arithmetic::Abs => {
                operands = [self.float_operand(value, format), Operand { negate: true, ..ZERO }, ZERO];
                isa::Op::Add(format)
            }
        };
        self.compute(value, op, &operands);
    }
}
