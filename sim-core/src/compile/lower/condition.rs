//! Expressions that choose what runs: `&&`, `||` and `?:`.

use super::emit::Label;
use super::initialize::Start;
use super::scope::Entity;
use super::types::{Number, Shape, Type};
use super::{Form, Lowered, Lowering, Mode, Operand};
use crate::compile::ir::{self, Integer};
use crate::compile::parse::ast::*;

/// The right side of `&&` or `||` runs unconditionally only if it has at most this many parts.
const CHEAP_PARTS: u32 = 12;

impl Lowering<'_> {
    /// Sends this path to one of two labels.
    pub fn test(&mut self, condition: &Expr, yes: &mut Label, no: &mut Label) -> Lowered<()> {
        self.nested(self.scope, |lowering| {
            lowering.point_at(condition.span);
            match &condition.kind {
                ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right)
                    if !lowering.is_cheap(right) =>
                {
                    let mut undecided = Label::default();
                    match op {
                        BinaryOp::LogicalAnd => lowering.test(left, &mut undecided, no),
                        _ => lowering.test(left, yes, &mut undecided),
                    }?;
                    lowering.arrive(undecided);
                    lowering.test(right, yes, no)
                }
                _ => {
                    let operand = lowering.expression(condition)?;
                    let truth = lowering.truth(operand)?;
                    lowering.branch(truth, yes, no);
                    Ok(())
                }
            }
        })
    }

    /// Whether it is harmless, and quicker than a branch, to work out even when it is not needed.
    fn is_cheap(&self, expression: &Expr) -> bool {
        let (mut parts, mut waiting) = (0, vec![expression]);
        while let Some(part) = waiting.pop() {
            parts += 1;
            match &part.kind {
                _ if parts > CHEAP_PARTS || self.mode != Mode::Emit => return false,
                ExprKind::Integer(..) | ExprKind::Float(..) => {}
                ExprKind::Name(path) if path.as_plain().is_some_and(|name| self.is_in_register(name)) => {}
                ExprKind::Member(object, _) if self.names_coordinates(object).is_some() => {}
                ExprKind::Member(object, _) if self.names_local_struct(object) => {}
                ExprKind::Cast(ty, operand) if matches!(ty.kind, TypeKind::Primitive(_)) => {
                    waiting.push(operand)
                }
                ExprKind::Unary(UnaryOp::Not | UnaryOp::Negate | UnaryOp::Complement, operand) => {
                    waiting.push(operand)
                }
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, left, right) => match right.kind {
                    ExprKind::Integer(divisor, _) if divisor.is_power_of_two() => waiting.push(left),
                    _ => return false,
                },
                ExprKind::Binary(_, left, right) => waiting.extend([&**left, right]),
                _ => return false,
            }
        }
        true
    }

    /// Only one made of numbers, since a field of any other may be a reference or have operators.
    fn names_local_struct(&self, expression: &Expr) -> bool {
        let ExprKind::Name(path) = &expression.kind else { return false };
        let found = path.as_plain().and_then(|name| self.lookup(self.scope, name).pop());
        let Some((Entity::Value(local), _)) = found else { return false };
        self.is_in_slot(local) && local.ty.record().is_some_and(|id| self.types[id].holds_only_numbers())
    }

    fn is_in_register(&self, name: &str) -> bool {
        match self.lookup(self.scope, name).first() {
            Some((Entity::Value(operand), _)) if operand.ty.scalar().is_some() && !operand.ty.is_volatile => {
                matches!(operand.form, Form::Value(_)) || self.is_in_slot(*operand)
            }
            Some((Entity::Static(variable), _)) => {
                variable.specifiers.is_constexpr || variable.ty.is_const && variable.initializer.is_some()
            }
            Some((Entity::Enumerator(_), _)) => true,
            _ => false,
        }
    }

    /// `&&` or `||`, as a value.
    #[inline(never)]
    pub fn logical(&mut self, expression: &Expr) -> Lowered<Operand> {
        if let ExprKind::Binary(op, left, right) = &expression.kind
            && self.is_cheap(right)
        {
            let is_and = *op == BinaryOp::LogicalAnd;
            let left = self.expression(left).and_then(|left| self.truth(left))?;
            let right = self.expression(right).and_then(|right| self.truth(right))?;
            let value = match self.bits(left) {
                Some(bits) if (bits != 0) == is_and => right,
                Some(_) => left,
                None => self.emit_integer(if is_and { Integer::And } else { Integer::Or }, left, right),
            };
            return Ok(self.rvalue(Number::Bool.into(), value));
        }
        let [mut yes, mut no, mut end] = Default::default();
        self.test(expression, &mut yes, &mut no)?;
        for (label, bits) in [(yes, 1), (no, 0)] {
            self.arrive(label);
            let value = self.builder.constant(ir::Type::Bool, bits);
            self.leave(&mut end, Some(value));
        }
        let value = self.arrive(end).unwrap_or_else(|| self.placeholder(ir::Type::Bool));
        Ok(self.rvalue(Number::Bool.into(), value))
    }

    #[inline(never)]
    pub fn conditional(
        &mut self,
        condition: &Expr,
        first: &Expr,
        second: &Expr,
        wants_place: bool,
    ) -> Lowered<Operand> {
        let mut labels: [Label; 2] = Default::default();
        let [yes, no] = &mut labels;
        self.test(condition, yes, no)?;
        // Each side waits, unfinished, until the type that they share is known.
        let mut sides = Vec::new();
        for (label, expression) in labels.into_iter().zip([first, second]) {
            self.arrive(label);
            let (operand, mut waiting) = (self.expression(expression)?, Label::default());
            self.leave(&mut waiting, None);
            sides.push((operand, waiting));
        }
        self.join_sides(sides, wants_place)
    }

    #[inline(never)]
    fn join_sides(&mut self, sides: Vec<(Operand, Label)>, wants_place: bool) -> Lowered<Operand> {
        let ty = self.common_type(sides[0].0, sides[1].0)?;
        // Scalars are joined as values, which keeps them in registers, unless the result must be a place.
        let as_place = wants_place
            && sides.iter().all(|(side, _)| matches!(side.form, Form::Place(_)) && side.ty.shape == ty.shape);
        let storage = (ty.is_aggregate() && !as_place).then(|| self.temporary(ty)).transpose()?;
        let is_const = sides.iter().any(|(side, _)| side.ty.is_const);
        let mut end = Label::default();
        for (side, waiting) in sides {
            self.arrive(waiting);
            let value = match storage {
                _ if as_place => Some(self.place(side)?.address),
                Some(storage) => self.initialize(storage, Start::Value(side)).map(|()| None)?,
                None if ty.shape == Shape::Void => None,
                None => Some(self.convert(side, ty, false)?),
            };
            self.leave(&mut end, value);
        }
        let width = if as_place { Some(ir::Type::B64) } else { ty.scalar().map(Number::width) };
        match self.arrive(end).or_else(|| width.map(|width| self.placeholder(width))) {
            Some(address) if as_place => self.pointed_at(Type { is_const, ..ty }, address),
            Some(value) => Ok(self.rvalue(ty, value)),
            None => Ok(storage.unwrap_or(self.void())),
        }
    }

    /// Lowers an expression that is to be assigned to or referred to.
    pub fn place_expression(&mut self, expression: &Expr) -> Lowered<Operand> {
        let ExprKind::Conditional(condition, first, second) = &expression.kind else {
            return self.expression(expression);
        };
        self.nested(self.scope, |lowering| lowering.conditional(condition, first, second, true))
    }

    fn common_type(&mut self, first: Operand, second: Operand) -> Lowered<Type> {
        let [a, b] = [first, second].map(|side| self.types.adjusted(side.ty).unqualified());
        match (a.number(), b.number()) {
            _ if a == b => Ok(a),
            _ if self.is_callable(a) => Err(self.unsupported(super::callable::RUN_TIME_POINTER)),
            (Some(a), Some(b)) => Ok(a.common(b).into()),
            _ if self.conversion_cost(second, a, true).is_some() && a.number() != Some(Number::Bool) => Ok(a),
            _ if self.conversion_cost(first, b, true).is_some() => Ok(b),
            _ => Err(self.type_error(
                "the two sides of this `?:` are a {} and a {}, which have no common type",
                &[a, b],
            )),
        }
    }
}
