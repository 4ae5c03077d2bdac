//! Conversions: what they cost an overload, and doing them.

use super::initialize::Start;
use super::overload::{Call, Callee};
use super::resolve::callees;
use super::template::{Argument, Deduction};
use super::types::{Number, Shape, Type};
use super::{Form, Lowered, Lowering, Operand, Place};
use crate::compile::ir::{self, Op, Value};
use crate::compile::parse::ast::CONVERSION;
use crate::isa::{self, Compare, Rounding};
use crate::launch::Element;

// Each is worse than any likely sum of the kind before it.
const QUALIFICATION: u32 = 1;
const PROMOTION: u32 = 1 << 5;
const STANDARD: u32 = 1 << 10;
const USER: u32 = 1 << 15;

/// A conversion operator that fits.
struct Conversion {
    callee: Callee,
    arguments: Vec<Argument>,
    cost: u32,
}

impl Lowering<'_> {
    /// `None` if the conversion is not implicit. `user` allows a constructor or a conversion operator.
    pub fn conversion_cost(&mut self, from: Operand, to: Type, user: bool) -> Option<u32> {
        if let Shape::Reference(target, rvalue) = to.shape {
            let (target, is_lvalue) =
                (self.types[target], matches!(from.form, Form::Place(place) if !place.is_temporary));
            let takes_temporary = rvalue || target.is_const;
            return match self.reference_cost(from.ty, target) {
                Some(cost) if is_lvalue => (!rvalue).then_some(cost),
                _ if !takes_temporary || (is_lvalue && self.types.alike(from.ty, target)) => None,
                _ => Some(self.conversion_cost(from, target, user)? + u32::from(!rvalue)),
            };
        }
        match (from.form, from.ty.record(), to.record()) {
            _ if to.shape == Shape::Function => self.is_callable(from.ty).then_some(0),
            (Form::List(index), ..) => match *self.list(index) {
                _ if to.is_aggregate() => Some(USER),
                [] => Some(STANDARD),
                [only] if !matches!(only.form, Form::List(_)) => self.conversion_cost(only, to, user),
                _ => None,
            },
            (_, Some(own), Some(wanted)) if self.lineage(own).contains(&wanted) => {
                Some(if own == wanted { 0 } else { STANDARD })
            }
            (_, None, None) => self.standard_cost(from, to),
            _ if !user => None,
            (_, _, wanted) => {
                let constructors =
                    wanted.and_then(|id| self.constructors(id, false).ok()).unwrap_or_default();
                let arguments = [from];
                match self.choose(&constructors, &Call { user_conversions: false, ..Call::new(&arguments) }) {
                    Ok(_) => Some(USER),
                    Err(_) => self.find_conversion(from, Some(to), false).map(|found| USER + found.cost),
                }
            }
        }
    }

    /// Of pointing at a `from` as if it were a `to`.
    fn reference_cost(&mut self, from: Type, to: Type) -> Option<u32> {
        let base = match (from.record(), to.record()) {
            _ if self.types.alike(from, to) => 0,
            (Some(own), Some(wanted)) if self.lineage(own).contains(&wanted) => STANDARD,
            _ => return None,
        };
        let added = u32::from(to.is_const != from.is_const) + u32::from(to.is_volatile != from.is_volatile);
        to.covers(from).then_some(base + added * QUALIFICATION)
    }

    fn standard_cost(&mut self, from: Operand, to: Type) -> Option<u32> {
        let source = self.types.adjusted(from.ty);
        match (source.shape, to.shape) {
            (Shape::Void, _) => None,
            (own, wanted) if own == wanted => Some(0),
            (Shape::Enum(id, _), _) if self.types.enums[id as usize].is_scoped => None,
            (Shape::Number(own) | Shape::Enum(_, own), Shape::Number(wanted)) => match (own, wanted) {
                _ if own.is_packed() || wanted.is_packed() => None,
                (Number::Float, Number::Double) => Some(PROMOTION),
                // In CUDA these go through constructors and conversion operators.
                (Number::Half | Number::Bfloat16, Number::Float) => Some(2 * STANDARD),
                (Number::Half | Number::Bfloat16, _) | (_, Number::Half | Number::Bfloat16) => {
                    Some(4 * STANDARD)
                }
                _ => Some(if own.promoted() == wanted { PROMOTION } else { STANDARD }),
            },
            (Shape::Pointer(own), Shape::Pointer(wanted)) => {
                let (own, wanted) = (self.types[own], self.types[wanted]);
                match (own.shape, wanted.shape) {
                    (_, Shape::Void) if wanted.covers(own) => Some(STANDARD),
                    (Shape::Pointer(own), Shape::Pointer(inner)) if wanted.is_const => self
                        .reference_cost(self.types[own], self.types[inner])
                        .map(|cost| cost + QUALIFICATION),
                    _ => self.reference_cost(own, wanted),
                }
            }
            (Shape::Pointer(_) | Shape::Null, Shape::Number(Number::Bool)) => Some(2 * STANDARD),
            (Shape::Null | Shape::Number(_), Shape::Pointer(_)) => {
                (self.known_integer(from) == Some(0)).then_some(STANDARD)
            }
            _ => None,
        }
    }

    /// The best conversion operator to `to`, or to any scalar.
    fn find_conversion(&mut self, from: Operand, to: Option<Type>, explicit: bool) -> Option<Conversion> {
        let members = self.members(from.ty.record()?).ok()?;
        let mut best: Option<Conversion> = None;
        for scope in self.with_included(members) {
            for callee in callees(self.lookup_inside(scope, CONVERSION)) {
                let function = &callee.function;
                let usable = (explicit || !function.specifiers.is_explicit)
                    && (function.is_const || !from.ty.is_const);
                let Some((arguments, result)) = self.conversion_result(&callee, to) else { continue };
                let result = self.operand(self.types.referent(result), Form::Void);
                let cost = match to {
                    Some(to) => self.conversion_cost(result, to, false),
                    None => result.ty.scalar().map(|number| u32::from(number == Number::Bool)),
                };
                let Some(cost) = cost.filter(|_| usable) else { continue };
                let cost = 2 * cost + u32::from(function.is_const != from.ty.is_const);
                if best.as_ref().is_none_or(|best| {
                    cost < best.cost || (cost == best.cost && best.callee.function.body.is_none())
                }) {
                    best = Some(Conversion { callee, arguments, cost });
                }
            }
        }
        best
    }

    /// What a conversion operator gives, with any template arguments that `to` implies.
    fn conversion_result(&mut self, callee: &Callee, to: Option<Type>) -> Option<(Vec<Argument>, Type)> {
        let (mut deduction, written) = (Deduction::new(callee.template(), &[]), &callee.function.result);
        if let Some(to) = to {
            self.deduce(&mut deduction, written, to.unqualified());
        }
        let (scope, arguments) =
            self.bind_template(CONVERSION, callee.template(), deduction.arguments, callee.home).ok()?;
        Some((arguments, self.nested(scope, |lowering| lowering.resolve_type(written)).ok()?))
    }

    fn run_conversion(
        &mut self,
        from: Operand,
        to: Option<Type>,
        explicit: bool,
    ) -> Lowered<Option<Operand>> {
        let Some(Conversion { callee, arguments, .. }) = self.find_conversion(from, to, explicit) else {
            return Ok(None);
        };
        self.call(CONVERSION, &[callee], &Call { explicit: &arguments, object: Some(from), ..Call::new(&[]) })
            .map(Some)
    }

    /// The result of the struct's conversion operator, if it has one that leads to `to`.
    pub fn apply_conversion(&mut self, from: Operand, to: Type, explicit: bool) -> Lowered<Option<Operand>> {
        self.run_conversion(from, Some(to), explicit)
    }

    pub fn record_as_scalar(&mut self, from: Operand) -> Lowered<(Type, Value)> {
        match self.run_conversion(from, None, false)? {
            Some(converted) => self.scalar(converted),
            None => Err(self.type_error("a {} is not a number or a pointer", &[from.ty])),
        }
    }

    pub fn has_scalar_value(&mut self, operand: Operand) -> bool {
        operand.ty.record().is_none() || self.find_conversion(operand, None, false).is_some()
    }

    pub fn bind_reference(&mut self, from: Operand, reference: Type) -> Lowered<Operand> {
        let target = self.types.referent(reference);
        if self.conversion_cost(from, reference, true).is_none() {
            return Err(self.type_error("a {} cannot refer to this {}", &[reference, from.ty]));
        }
        let bound = match (from.form, target.record()) {
            (Form::Place(_), Some(base)) if self.reference_cost(from.ty, target).is_some() => {
                self.as_base(from, base)?
            }
            (Form::Place(_), _) if self.types.alike(from.ty, target) => from,
            _ if target.is_const && target.scalar().is_some() => {
                let value = self.convert(from, target, false)?;
                self.rvalue(target, value)
            }
            _ => self.make(target, Start::Value(from))?,
        };
        let form = match bound.form {
            Form::Place(place) => Form::Place(Place { is_temporary: false, ..place }),
            other => other,
        };
        Ok(Operand { ty: target, form, ..bound })
    }

    /// To a scalar type. `explicit` allows what a cast allows.
    pub fn convert(&mut self, mut from: Operand, to: Type, explicit: bool) -> Lowered<Value> {
        let wanted = to.scalar().ok_or_else(|| self.type_error("cannot convert {} to {}", &[from.ty, to]))?;
        if let Form::List(index) = from.form {
            match *self.list(index) {
                [] => return Ok(self.builder.constant(wanted.width(), 0)),
                [only] => return self.convert(only, to, explicit),
                _ => return Err(self.type_error("a {} takes one value, not a list", &[to])),
            }
        }
        if from.ty.record().is_some() {
            from = self.apply_conversion(from, to, explicit)?.unwrap_or(from);
        }
        let source = self.types.adjusted(from.ty);
        let castable = match (source.scalar(), source.number().is_some() && to.number().is_some()) {
            (Some(own), true) => !own.is_packed() && !wanted.is_packed(),
            (Some(own), false) => own.is_integer() && wanted.is_integer(),
            (None, _) => false,
        };
        if !(explicit && castable) && self.standard_cost(from, to).is_none() {
            let advice =
                if castable { "cannot convert {} to {} without a cast" } else { "cannot convert {} to {}" };
            return Err(self.type_error(advice, &[source.unqualified(), to.unqualified()]));
        }
        let (_, value) = self.scalar(from)?;
        if let (Some(own), Some(base)) =
            (self.types.pointee(source), self.types.pointee(to).and_then(Type::record))
            && own.record().is_some_and(|own| own != base && self.lineage(own).contains(&base))
        {
            let object = self.pointed_at(own, value)?;
            let part = self.as_base(object, base)?;
            return Ok(self.place(part)?.address);
        }
        Ok(self.convert_number(value, source.scalar().unwrap_or(wanted), wanted))
    }

    pub fn cast(&mut self, from: Operand, to: Type) -> Lowered<Operand> {
        match (to.shape, from.form) {
            (Shape::Void, _) => Ok(self.void()),
            (Shape::Reference(_, rvalue), _) => {
                let target = self.types.referent(to);
                let viewed = match self.conversion_cost(from, to, false) {
                    Some(_) if self.reference_cost(from.ty, target).is_some() => {
                        self.bind_reference(from, to)?
                    }
                    _ => from,
                };
                let address = self.place(viewed)?.address;
                let align = self.size(target)?.1;
                Ok(self.operand(target, Form::Place(Place { address, align, is_temporary: rvalue })))
            }
            (Shape::Record(_) | Shape::Array(..), Form::List(_)) => self.make(to, Start::Value(from)),
            (Shape::Record(_), _) => {
                let arguments = Start::Arguments(self.keep_list(&[from]));
                self.make(to, arguments)
            }
            _ => self.convert(from, to, true).map(|value| self.rvalue(to, value)),
        }
    }

    pub fn convert_number(&mut self, value: Value, from: Number, to: Number) -> Value {
        let zero = |lowering: &mut Self, number: Number| lowering.builder.constant(number.width(), 0);
        match (from, to) {
            _ if from == to => value,
            (_, Number::Bool) => {
                let zero = zero(self, from);
                self.compare(Compare::Ne, from, value, zero)
            }
            (Number::Bool, _) => {
                let one = self.builder.constant(ir::Type::B32, 1);
                let choices = [value, self.convert_number(one, Number::Int, to), zero(self, to)];
                self.emit(Op::Select, &choices, to.width())
            }
            _ if from.is_integer() && to.is_integer() => self.resize(value, from, to),
            _ => self.convert_float(
                value,
                from,
                to,
                if to.is_integer() { Rounding::Zero } else { Rounding::Nearest },
            ),
        }
    }

    /// To or from floating point.
    pub fn convert_float(&mut self, value: Value, from: Number, to: Number, rounding: Rounding) -> Value {
        // As on the GPU, a value out of range saturates at 32 bits and is then cut to the narrow type.
        if to.is_integer() && to.bytes() < 4 {
            let whole = if to.is_signed() { Number::Int } else { Number::Unsigned };
            let value = self.convert_float(value, from, whole, rounding);
            return self.convert_number(value, whole, to);
        }
        let source = if from.is_integer() && from.bytes() < 4 { Element::I32 } else { from.element() };
        self.native(isa::Op::Convert { from: source, to: to.element(), rounding }, &[value], to.width())
    }

    fn resize(&mut self, mut value: Value, from: Number, to: Number) -> Value {
        match (from.bytes(), to.bytes()) {
            (8, 8) => return value,
            (_, 8) => {
                return self.emit(Op::Extend { bits: 32, signed: from.is_signed() }, &[value], ir::Type::B64);
            }
            (8, _) => value = self.emit(Op::Word(0), &[value], ir::Type::B32),
            _ => {}
        }
        let widens = from.bytes() < to.bytes() && (to.is_signed() || !from.is_signed());
        if to.bytes() == 4 || widens || from.element() == to.element() {
            return value;
        }
        self.emit(Op::Extend { bits: 8 * to.bytes() as u8, signed: to.is_signed() }, &[value], ir::Type::B32)
    }
}
