//! Operations and jumps. What is constant folds here, and nothing is written outside [`Mode::Emit`].

use super::types::{Number, Type};
use super::{Form, Lowered, Lowering, Mode, Operand};
use crate::compile::ir::{self, BlockId, Edge, Op, Terminator, Value};
use crate::compile::parse::ast::Expr;
use crate::isa;
use crate::source::{Diagnostic, Span};

/// A place in the code that paths are waiting to reach. It becomes a block only if several do.
#[derive(Default)]
pub struct Label {
    arrivals: Vec<Arrival>,
}

struct Arrival {
    from: BlockId,
    value: Option<Value>,
    span: Span,
}

impl Lowering<'_> {
    pub fn is_emitting(&self) -> bool {
        self.mode == Mode::Emit && self.reachable
    }

    /// Whether an effect is to be written. An evaluation fails at one.
    pub fn allows_effect(&mut self) -> bool {
        if self.mode == Mode::Evaluate && self.reachable {
            self.not_constant.get_or_insert(self.builder.span);
        }
        self.is_emitting()
    }

    /// Stands for a value in code that is not written.
    pub fn placeholder(&mut self, ty: ir::Type) -> Value {
        self.builder.function.add(Op::Parameter, &[], ty, Span::default())
    }

    pub fn emit(&mut self, op: Op, args: &[Value], ty: ir::Type) -> Value {
        if let Some(folded) = self.fold(op, args, ty) {
            return folded;
        }
        if !self.allows_effect() {
            return self.placeholder(ty);
        }
        let args: Vec<_> = args.iter().map(|&arg| self.at_run_time(arg)).collect();
        self.builder.emit(op, &args, ty)
    }

    fn fold(&mut self, op: Op, args: &[Value], ty: ir::Type) -> Option<Value> {
        let function = &self.builder.function;
        let known: Option<Vec<_>> =
            args.iter().map(|&arg| Some((function.bits(arg)?, function[arg].ty))).collect();
        let bits = ir::fold(op, &known.filter(|_| op.is_pure())?, ty)?;
        Some(self.builder.constant(ty, bits))
    }

    pub fn native(&mut self, op: isa::Op, args: &[Value], ty: ir::Type) -> Value {
        self.emit(Op::Native(op), args, ty)
    }

    pub fn emit_integer(&mut self, op: ir::Integer, a: Value, b: Value) -> Value {
        self.emit(Op::Integer(op), &[a, b], self.builder.ty(a))
    }

    pub fn bits(&self, value: Value) -> Option<u64> {
        self.builder.function.bits(value)
    }

    /// A constant of a type that is held as an integer.
    pub fn integer(&mut self, ty: Type, value: i64) -> Operand {
        let number = ty.scalar().unwrap_or(Number::Int);
        let spare = 64 - 8 * number.bytes();
        let bits = match number {
            Number::Bool => (value != 0).into(),
            _ if number.is_signed() => (value << spare >> spare) as u64,
            _ => (value as u64) << spare >> spare,
        };
        let constant = self.builder.constant(number.width(), bits);
        self.rvalue(ty, constant)
    }

    pub fn known_integer(&self, operand: Operand) -> Option<i64> {
        let (Form::Value(value), number) = (operand.form, operand.ty.scalar()?) else { return None };
        let bits = self.bits(value).filter(|_| number.is_integer())?;
        Some(if number.is_signed() { number.width().sign_extend(bits) } else { bits as i64 })
    }

    pub fn in_mode(
        &mut self,
        mode: Mode,
        work: &mut dyn FnMut(&mut Self) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        let outer = (self.mode, self.reachable, self.not_constant.take());
        (self.mode, self.reachable) = (mode, true);
        let result = work(self);
        let obstacle = self.not_constant;
        (self.mode, self.reachable, self.not_constant) = outer;
        match obstacle {
            Some(span) if !self.stopped => Err(not_constant(span)),
            _ => result,
        }
    }

    /// Finds an expression's type, without running it.
    pub fn inspect(&mut self, expression: &Expr) -> Lowered<Operand> {
        self.in_mode(Mode::Inspect, &mut |lowering| lowering.expression(expression))
    }

    /// A scalar, or a function, that must be known now.
    pub fn constant_expression(&mut self, expression: &Expr) -> Lowered<Operand> {
        self.in_mode(Mode::Evaluate, &mut |lowering| {
            let operand = lowering.expression(expression)?;
            if lowering.is_callable(operand.ty) {
                return Ok(operand);
            }
            let (ty, value) = lowering.scalar(operand)?;
            if lowering.bits(value).is_none() {
                lowering.not_constant.get_or_insert(operand.span);
            }
            Ok(lowering.rvalue(ty, value))
        })
    }

    pub fn constant_integer(&mut self, expression: &Expr) -> Lowered<i64> {
        let operand = self.constant_expression(expression)?;
        self.known_integer(operand).ok_or_else(|| {
            self.point_at(expression.span);
            self.type_error("a whole number is needed here, not a {}", &[operand.ty])
        })
    }

    /// Ends this path at a label, carrying a value there.
    pub fn leave(&mut self, label: &mut Label, value: Option<Value>) {
        if std::mem::take(&mut self.reachable) {
            label.arrivals.push(Arrival {
                from: self.builder.current_block().unwrap_or_default(),
                value,
                span: self.builder.span,
            });
        }
    }

    pub fn branch(&mut self, condition: Value, yes: &mut Label, no: &mut Label) {
        if let Some(bits) = self.bits(condition) {
            return self.leave(if bits != 0 { yes } else { no }, None);
        }
        let mut blocks = [BlockId::default(); 2];
        if self.allows_effect() {
            blocks = blocks.map(|_| self.builder.new_block());
            self.builder.branch(condition, blocks[0], blocks[1]);
        }
        if std::mem::take(&mut self.reachable) && self.mode != Mode::Evaluate {
            for (label, from) in [yes, no].into_iter().zip(blocks) {
                label.arrivals.push(Arrival { from, value: None, span: self.builder.span });
            }
        }
    }

    /// Goes on from a label, which this path also runs into. Gives the value that the paths carry.
    pub fn arrive(&mut self, mut label: Label) -> Option<Value> {
        self.leave(&mut label, None);
        self.reachable = !label.arrivals.is_empty();
        let carried = label.arrivals.iter().find_map(|arrival| arrival.value);
        let ty = carried.map(|value| self.builder.ty(value));
        match &label.arrivals[..] {
            [] => None,
            [only] => {
                if self.mode == Mode::Emit {
                    self.builder.switch_to(only.from);
                }
                carried
            }
            _ if self.mode != Mode::Emit => ty.map(|ty| self.placeholder(ty)),
            several => {
                let block = self.builder.new_block();
                for arrival in several {
                    self.builder.switch_to(arrival.from);
                    // A function may run off its end without returning anything.
                    let value = ty.map(|ty| arrival.value.unwrap_or_else(|| self.builder.constant(ty, 0)));
                    let args = value.map(|value| self.at_run_time(value)).into_iter().collect();
                    let from = &mut self.builder.function[arrival.from];
                    (from.terminator, from.span) = (Terminator::Jump(Edge { to: block, args }), arrival.span);
                }
                self.builder.switch_to(block);
                ty.map(|ty| self.builder.function.add_parameter(block, ty))
            }
        }
    }
}

pub fn not_constant(span: Span) -> Box<Diagnostic> {
    let message = "this is known only at run time, but a constant is needed here: use `constexpr`, a macro or a template parameter";
    Diagnostic::new(span, message).into()
}
