//! The built-in operators on numbers and pointers.

use super::types::{Number, Type};
use super::{Form, Lowered, Lowering, Mode, Operand};
use crate::compile::ir::{self, Arithmetic, Integer, Op, Value};
use crate::compile::parse::ast::{BinaryOp, UnaryOp};
use crate::isa::Compare;

fn comparison(op: BinaryOp) -> Option<Compare> {
    Some(match op {
        BinaryOp::Less => Compare::Lt,
        BinaryOp::LessEqual => Compare::Le,
        BinaryOp::Greater => Compare::Gt,
        BinaryOp::GreaterEqual => Compare::Ge,
        BinaryOp::Equal => Compare::Eq,
        BinaryOp::NotEqual => Compare::Ne,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub fn arithmetic(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Lowered<Operand> {
        let result = match self.has_scalar_value(left) && self.has_scalar_value(right) {
            true => {
                let ((left_type, a), (right_type, b)) = (self.scalar(left)?, self.scalar(right)?);
                match (left_type.number(), right_type.number()) {
                    (Some(left), Some(right)) if self.divides_constant_by_zero(op, left.common(right), b) => {
                        return self.fail("this constant expression divides by zero");
                    }
                    (Some(left), Some(right)) => self.on_numbers(op, (left, a), (right, b)),
                    _ => self.on_pointers(op, (left_type, a), (right_type, b))?,
                }
            }
            false => None,
        };
        result.ok_or_else(|| {
            let is_float = |operand: Operand| operand.ty.number().is_some_and(|number| !number.is_integer());
            let advice = match op {
                BinaryOp::Remainder if is_float(left) || is_float(right) => ": use `fmodf`",
                _ if left.ty.record().or(right.ty.record()).is_some() => {
                    ": work on its members one by one, or define the operator"
                }
                _ => "",
            };
            let message = format!("`{}` does not work on {{}} and {{}}{advice}", op.spelling());
            self.type_error(&message, &[left.ty, right.ty])
        })
    }

    fn divides_constant_by_zero(&self, op: BinaryOp, number: Number, divisor: Value) -> bool {
        let divides = matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && number.is_integer();
        divides && self.mode == Mode::Evaluate && self.reachable && self.bits(divisor) == Some(0)
    }

    fn on_numbers(
        &mut self,
        op: BinaryOp,
        (left, a): (Number, Value),
        (right, b): (Number, Value),
    ) -> Option<Operand> {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let number = if is_shift { left.promoted() } else { left.common(right) };
        if (is_shift && !right.is_integer()) || ((left.is_packed() || right.is_packed()) && left != right) {
            return None;
        }
        let a = self.convert_number(a, left, number);
        let b = self.convert_number(b, right, if is_shift { Number::Unsigned } else { number });
        if let Some(compare) = comparison(op) {
            let verdict = self.compare(compare, number, a, b);
            return Some(self.rvalue(Number::Bool.into(), verdict));
        }
        let (signed, exact) = (number.is_signed(), number.is_signed());
        let value = match op {
            _ if !number.is_integer() => self.on_floats(op, number, a, b)?,
            BinaryOp::Add => self.emit_integer(Integer::Add { exact }, a, b),
            BinaryOp::Subtract => self.emit_integer(Integer::Sub { exact }, a, b),
            BinaryOp::Multiply => self.emit_integer(Integer::Mul { exact }, a, b),
            BinaryOp::Divide => self.emit_integer(Integer::Div { signed }, a, b),
            BinaryOp::Remainder => self.emit_integer(Integer::Rem { signed }, a, b),
            BinaryOp::ShiftLeft => self.emit_integer(Integer::Shl { exact: false }, a, b),
            BinaryOp::ShiftRight => self.emit_integer(Integer::Shr { signed }, a, b),
            BinaryOp::And => self.emit_integer(Integer::And, a, b),
            BinaryOp::Or => self.emit_integer(Integer::Or, a, b),
            BinaryOp::Xor => self.emit_integer(Integer::Xor, a, b),
            _ => return None,
        };
        Some(self.rvalue(number.into(), value))
    }

    fn on_floats(&mut self, op: BinaryOp, number: Number, a: Value, b: Value) -> Option<Value> {
        let arithmetic = match op {
            BinaryOp::Add => Arithmetic::Add,
            BinaryOp::Subtract => Arithmetic::Sub,
            BinaryOp::Multiply => Arithmetic::Mul,
            BinaryOp::Divide if number >= Number::Float => Arithmetic::Div,
            BinaryOp::Divide if !number.is_packed() => {
                let [a, b] = [a, b].map(|value| self.convert_number(value, number, Number::Float));
                let quotient = self.on_floats(op, Number::Float, a, b)?;
                return Some(self.convert_number(quotient, Number::Float, number));
            }
            _ => return None,
        };
        Some(self.emit(Op::Float(arithmetic, number.format()?), &[a, b], number.width()))
    }

    pub fn compare(&mut self, compare: Compare, number: Number, a: Value, b: Value) -> Value {
        let op = match number.format() {
            Some(format) => Op::FloatCompare { format, compare, unordered: compare == Compare::Ne },
            None => Op::Compare { compare, signed: number.promoted().is_signed() },
        };
        self.emit(op, &[a, b], ir::Type::Bool)
    }

    fn on_pointers(
        &mut self,
        op: BinaryOp,
        (left, a): (Type, Value),
        (right, b): (Type, Value),
    ) -> Lowered<Option<Operand>> {
        if let Some(compare) = comparison(op) {
            let mut address = |ty: Type, value| match ty.number() {
                Some(_) => (self.bits(value) == Some(0)).then(|| self.builder.constant(ir::Type::B64, 0)),
                None => Some(value),
            };
            let (Some(a), Some(b)) = (address(left, a), address(right, b)) else { return Ok(None) };
            let verdict = self.compare(compare, Number::UnsignedLong, a, b);
            return Ok(Some(self.rvalue(Number::Bool.into(), verdict)));
        }
        let is_index = right.number().is_some_and(Number::is_integer);
        Ok(Some(match (op, self.types.pointee(left), self.types.pointee(right)) {
            (BinaryOp::Add, None, Some(_)) => return self.on_pointers(op, (right, b), (left, a)),
            (BinaryOp::Add | BinaryOp::Subtract, Some(element), None) if is_index => {
                let stride = self.size(element)?.0;
                let mut bytes = self.scaled_index(self.operand(right, Form::Value(b)), stride)?;
                if op == BinaryOp::Subtract {
                    bytes = self.negate_integer(bytes, false);
                }
                let address = self.advance(a, bytes);
                self.rvalue(left, address)
            }
            (BinaryOp::Subtract, Some(element), Some(other)) if self.types.alike(element, other) => {
                let (stride, bytes) =
                    (self.size(element)?.0, self.emit_integer(Integer::Sub { exact: false }, a, b));
                let (op, by) = match stride.is_power_of_two() {
                    true => (
                        Integer::Shr { signed: true },
                        self.builder.constant(ir::Type::B32, stride.ilog2().into()),
                    ),
                    false => {
                        (Integer::Div { signed: true }, self.builder.constant(ir::Type::B64, stride.into()))
                    }
                };
                let count = self.emit_integer(op, bytes, by);
                self.rvalue(Number::Long.into(), count)
            }
            _ => return Ok(None),
        }))
    }

    pub fn negate_integer(&mut self, value: Value, exact: bool) -> Value {
        let zero = self.builder.constant(self.builder.ty(value), 0);
        self.emit_integer(Integer::Sub { exact }, zero, value)
    }

    pub fn complement(&mut self, value: Value) -> Value {
        let ones = self.builder.constant(self.builder.ty(value), u64::MAX);
        self.emit_integer(Integer::Xor, value, ones)
    }

    pub fn unary_arithmetic(&mut self, op: UnaryOp, spelling: &str, operand: Operand) -> Lowered<Operand> {
        if op == UnaryOp::Not {
            let truth = self.truth(operand)?;
            let opposite = self.complement(truth);
            return Ok(self.rvalue(Number::Bool.into(), opposite));
        }
        let scalar = self.has_scalar_value(operand).then(|| self.scalar(operand)).transpose()?;
        let number = scalar.and_then(|(ty, value)| Some((ty.number()?, value)));
        let Some((own, value)) =
            number.filter(|(number, _)| number.is_integer() || op != UnaryOp::Complement)
        else {
            return Err(self.type_error(&format!("`{spelling}` does not work on a {{}}"), &[operand.ty]));
        };
        let number = own.promoted();
        let value = self.convert_number(value, own, number);
        let result = match (op, number.format()) {
            (UnaryOp::Negate, Some(format)) => {
                self.emit(Op::Float(Arithmetic::Neg, format), &[value], number.width())
            }
            (UnaryOp::Negate, None) => self.negate_integer(value, number.is_signed()),
            (UnaryOp::Complement, _) => self.complement(value),
            _ => value,
        };
        Ok(self.rvalue(number.into(), result))
    }

    /// An operand as the condition of an `if`.
    pub fn truth(&mut self, operand: Operand) -> Lowered<Value> {
        self.convert(operand, Number::Bool.into(), true)
    }
}
