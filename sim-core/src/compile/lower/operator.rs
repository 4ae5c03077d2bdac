//! Operators: the order of their operands, overloading, and assignment.

use super::initialize::Start;
use super::overload::{Call, add_new};
use super::resolve::callees;
use super::types::{Number, Shape};
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::parse::ast::*;

impl Lowering<'_> {
    /// Reads a scalar now, before later operands can change it.
    pub fn settled(&mut self, operand: Operand) -> Lowered<Operand> {
        if operand.ty.scalar().is_none() {
            return Ok(operand);
        }
        let (ty, value) = self.scalar(operand)?;
        Ok(Operand { ty, form: Form::Value(value), ..operand })
    }

    /// Walks `a + b + c + ...` with a loop, as it can be very long.
    #[inline(never)]
    pub fn binary_chain(&mut self, expression: &Expr) -> Lowered<Operand> {
        let (mut first, mut links) = (expression, Vec::new());
        while let ExprKind::Binary(op, left, right) = &first.kind
            && !matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
        {
            links.push((*op, right, first.span));
            first = left;
        }
        let mut left = self.expression(first)?;
        for (op, right, span) in links.into_iter().rev() {
            if op == BinaryOp::Comma {
                left = self.expression(right)?;
                continue;
            }
            left = self.settled(left)?;
            let right = self.expression(right)?;
            self.point_at(span);
            left = self.binary(op, left, right)?;
        }
        Ok(left)
    }

    #[inline(never)]
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Lowered<Operand> {
        match self.overloaded_operator(op.spelling(), &[left, right])? {
            Some(result) => Ok(result),
            None => self.arithmetic(op, left, right),
        }
    }

    /// Calls the reader's or the library's `operator`, if one fits.
    #[inline(never)]
    pub fn overloaded_operator(&mut self, operator: &str, operands: &[Operand]) -> Lowered<Option<Operand>> {
        if !operands.iter().any(|operand| matches!(operand.ty.shape, Shape::Record(_) | Shape::Enum(..))) {
            return Ok(None);
        }
        let name = format!("operator{operator}");
        let methods = self.methods(operands[0], &name)?;
        let namespace =
            self.outwards(self.scope).find(|&scope| self.scope(scope).is_namespace).unwrap_or(self.scope);
        let mut functions = callees(self.lookup(namespace, &name));
        add_new(&mut functions, self.associated_functions(&name, operands));
        let as_method = Call { object: Some(operands[0]), ..Call::new(&operands[1..]) };
        let as_function = Call {
            user_conversions: operands.iter().any(|operand| operand.ty.record().is_some()),
            ..Call::new(operands)
        };
        let (method, function) =
            (self.choose(&methods, &as_method).ok(), self.choose(&functions, &as_function).ok());
        let (choice, candidates, call) = match (method, function) {
            (Some(method), Some(function)) if function.rank < method.rank => {
                (function, functions, as_function)
            }
            (Some(method), _) => (method, methods, as_method),
            (None, Some(function)) => (function, functions, as_function),
            (None, None) => return Ok(None),
        };
        self.invoke(choice, &candidates, &call).map(Some)
    }

    #[inline(never)]
    pub fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Lowered<Operand> {
        let operand =
            if op == UnaryOp::AddressOf { self.place_expression(operand) } else { self.expression(operand) }?;
        self.apply_unary(op, operand)
    }

    #[inline(never)]
    pub fn apply_unary(&mut self, op: UnaryOp, operand: Operand) -> Lowered<Operand> {
        let spelling = ["+", "-", "!", "~", "*", "&"][op as usize];
        if let Some(result) = self.overloaded_operator(spelling, &[operand])? {
            return Ok(result);
        }
        match op {
            UnaryOp::AddressOf | UnaryOp::Dereference if self.is_callable(operand.ty) => Ok(operand),
            UnaryOp::AddressOf if matches!(operand.form, Form::Value(_)) && !operand.ty.is_const => {
                self.fail("this value is not stored anywhere, so it has no address")
            }
            UnaryOp::AddressOf => self.address_of(operand),
            UnaryOp::Dereference => {
                let pointer = self.has_scalar_value(operand).then(|| self.scalar(operand)).transpose()?;
                match pointer.and_then(|(ty, address)| Some((self.types.pointee(ty)?, address))) {
                    Some((ty, address)) => self.pointed_at(ty, address),
                    None => {
                        Err(self.type_error("`*` and `->` need a pointer, and this is a {}", &[operand.ty]))
                    }
                }
            }
            _ => self.unary_arithmetic(op, spelling, operand),
        }
    }

    pub fn address_of(&mut self, operand: Operand) -> Lowered<Operand> {
        let (pointer, place) = (self.types.pointer(operand.ty), self.place(operand)?);
        Ok(self.rvalue(pointer, place.address))
    }

    fn check_assignable(&mut self, target: Operand) -> Lowered<()> {
        let problem = match target.form {
            _ if self.is_callable(target.ty) => {
                return Err(self.unsupported(super::callable::RUN_TIME_POINTER));
            }
            _ if target.ty.is_array() => "an array cannot be assigned as a whole: assign its elements",
            _ if target.ty.is_const => "this is a {}, so it cannot be changed",
            Form::Place(_) => return Ok(()),
            _ => "this is not a variable, so it cannot be changed",
        };
        self.point_at(target.span);
        Err(self.type_error(problem, &[target.ty]))
    }

    #[inline(never)]
    pub fn assignment(&mut self, op: Option<BinaryOp>, target: &Expr, value: &Expr) -> Lowered<Operand> {
        let value = self.expression(value)?;
        let value = self.settled(value)?;
        let target = self.place_expression(target)?;
        self.assign(op, target, value)
    }

    #[inline(never)]
    fn assign(&mut self, op: Option<BinaryOp>, target: Operand, mut value: Operand) -> Lowered<Operand> {
        let is_same_struct =
            op.is_none() && target.ty.record().is_some() && target.ty.shape == value.ty.shape;
        let operator = format!("{}=", op.map_or("", BinaryOp::spelling));
        if (!is_same_struct || self.has_copy_assignment(target, value)?)
            && let Some(result) = self.overloaded_operator(&operator, &[target, value])?
        {
            return Ok(result);
        }
        self.check_assignable(target)?;
        if let Some(op) = op {
            value = self.arithmetic(op, target, value)?;
        }
        if target.ty.record().is_some() {
            let source = if is_same_struct { value } else { self.make(target.ty, Start::Value(value))? };
            self.copy(target, source)?;
        } else {
            let converted = self.convert(value, target.ty, false)?;
            self.store(target, converted)?;
            // The result of `a = b = c` needs no second trip to memory.
            if !self.is_in_slot(target) {
                return Ok(self.rvalue(target.ty, converted));
            }
        }
        Ok(target)
    }

    fn has_copy_assignment(&mut self, target: Operand, value: Operand) -> Lowered<bool> {
        let (methods, arguments) = (self.methods(target, "operator=")?, [value]);
        let call = Call { object: Some(target), user_conversions: false, ..Call::new(&arguments) };
        let own = self.choose(&methods, &call).ok();
        Ok(own.is_some_and(|choice| self.scope(choice.callee.home).owner == target.ty.record()))
    }

    #[inline(never)]
    pub fn increment(&mut self, op: BinaryOp, postfix: bool, target: &Expr) -> Lowered<Operand> {
        let target = self.place_expression(target)?;
        self.apply_increment(op, postfix, target)
    }

    #[inline(never)]
    pub fn apply_increment(&mut self, op: BinaryOp, postfix: bool, target: Operand) -> Lowered<Operand> {
        let one = self.integer(Number::Int.into(), 1);
        if let Some(result) =
            self.overloaded_operator(&op.spelling().repeat(2), &[target, one][..1 + usize::from(postfix)])?
        {
            return Ok(result);
        }
        self.check_assignable(target)?;
        let before = self.settled(target)?;
        let after = self.arithmetic(op, before, one)?;
        let after = self.convert(after, target.ty, false)?;
        self.store(target, after)?;
        Ok(if postfix { before } else { self.rvalue(target.ty, after) })
    }
}
