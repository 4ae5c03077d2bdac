//! Expressions.

use super::types::{Type, type_of};
use super::{Host, Meaning, Number, Place, Side, UNKNOWN, Value};
use crate::compile::parse::ast::*;

impl Host<'_> {
    pub(super) fn value(&mut self, expression: &Expr) -> Value {
        let meaning = self.evaluate(expression);
        self.value_of(meaning)
    }

    pub(super) fn value_of(&mut self, meaning: Meaning) -> Value {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Place(place) => self.load(&place),
            Meaning::Type(_) => Value::Unknown,
        }
    }

    /// The value, with a number assumed for an input.
    pub(super) fn settled(&mut self, meaning: Meaning) -> Value {
        match self.value_of(meaning) {
            Value::Input => self.assume("size", &Type::Unknown),
            value => value,
        }
    }

    fn operand(&mut self, expression: &Expr) -> Value {
        let meaning = self.evaluate(expression);
        self.settled(meaning)
    }

    pub(super) fn number(&mut self, expression: &Expr) -> Option<Number> {
        self.operand(expression).number()
    }

    pub(super) fn arguments(&mut self, expressions: &[Expr]) -> Vec<Meaning> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    pub(super) fn evaluate(&mut self, expression: &Expr) -> Meaning {
        self.nested(None, |host| host.try_evaluate(expression)).unwrap_or(UNKNOWN)
    }

    fn try_evaluate(&mut self, expression: &Expr) -> Option<Meaning> {
        let element = |primitive: &Primitive| Type::Primitive(*primitive).element();
        Some(Meaning::Value(match &expression.kind {
            ExprKind::Integer(value, primitive) => {
                Value::Number(Number::whole(*value as i64, element(primitive)?))
            }
            ExprKind::Float(value, primitive) => Value::Number(Number::real(*value, element(primitive)?)),
            ExprKind::Null => Value::Null,
            ExprKind::This => Value::Pointer(self.frame.this.clone()?),
            ExprKind::Name(path) => return Some(self.look_up(path)),
            ExprKind::Unary(op, operand) => return self.unary(*op, operand),
            ExprKind::Step { op, postfix, target } => {
                let Meaning::Place(place) = self.evaluate(target) else { return None };
                let old = self.load(&place);
                let new = binary(*op, old.clone(), Value::integer(1)).unwrap_or(Value::Unknown);
                self.store(&place, new.clone());
                if *postfix { old } else { new }
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right)?,
            ExprKind::Assign(op, target, source) => return self.assign(*op, target, source),
            ExprKind::Conditional(condition, yes, no) => match self.value(condition).truth() {
                Some(holds) => return Some(self.evaluate(if holds { yes } else { no })),
                None => self.number(no).or_else(|| self.number(yes)).map(Value::Number)?.assumed(),
            },
            ExprKind::Call(callee, arguments) => self.call(callee, arguments)?,
            ExprKind::Index(array, index) => {
                let (first, index) = (self.dereference(array), self.number(index));
                let Meaning::Place(first) = first else { return Some(first) };
                return self.index(&first, index);
            }
            ExprKind::Member(owner, member) => return self.member(owner, &member.last.name),
            ExprKind::Cast(ty, operand) => self.cast(ty, operand),
            ExprKind::SizeOf(operand) => {
                Value::Number(Number::size(type_of(&self.type_or_value(operand)).size()?))
            }
            ExprKind::Lambda(lambda) => {
                Value::Lambda(lambda.clone(), self.frame.first_local..self.locals.len() as u32)
            }
            ExprKind::Launch(launch) => {
                self.launch_expression(launch, expression.span);
                return None;
            }
            ExprKind::New(ty) => Value::Pointer(self.new_expression(ty)),
            ExprKind::String(_) | ExprKind::AlignOf(_) | ExprKind::List(_) | ExprKind::Delete(_) => {
                return None;
            }
        }))
    }

    /// Where a pointer is unknown its type may not be, which is all that `sizeof *p` needs.
    fn dereference(&mut self, pointer: &Expr) -> Meaning {
        let meaning = self.evaluate(pointer);
        let ty = type_of(&meaning);
        match (self.value_of(meaning), ty) {
            (Value::Pointer(target) | Value::Vector(target), _) => Meaning::Place(target),
            (function @ Value::Function(_), _) => Meaning::Value(function),
            (_, Type::Pointer(target)) => Meaning::Type(Type::clone(&target)),
            _ => UNKNOWN,
        }
    }

    fn index(&mut self, first: &Place, index: Option<Number>) -> Option<Meaning> {
        let Some(index) = index else {
            self.expose(first, "it is written at places that are not known");
            return None;
        };
        Some(Meaning::Place(first.at(index.as_i64().wrapping_mul(first.ty.room() as i64), first.ty.clone())))
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Option<Meaning> {
        let with = |number: Option<Number>, op, other| {
            number?.promoted().binary(op, Number::int(other)).map(Value::Number)
        };
        Some(Meaning::Value(match op {
            UnaryOp::Dereference => return Some(self.dereference(operand)),
            UnaryOp::AddressOf => match self.evaluate(operand) {
                Meaning::Place(place) => Value::Pointer(place),
                Meaning::Value(function @ Value::Function(_)) => function,
                _ => return None,
            },
            UnaryOp::Plus => self.value(operand),
            UnaryOp::Negate => with(self.number(operand), BinaryOp::Multiply, -1)?,
            UnaryOp::Complement => with(self.number(operand), BinaryOp::Xor, -1)?,
            UnaryOp::Not => match self.operand(operand) {
                Value::Number(number) => with(Some(number), BinaryOp::Equal, 0)?,
                other => Value::integer((!other.truth()?).into()),
            },
        }))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Value> {
        let a = self.operand(left);
        match (op, &a) {
            (BinaryOp::Comma, _) => Some(self.value(right)),
            (BinaryOp::LogicalAnd | BinaryOp::LogicalOr, _) => {
                let deciding = op == BinaryOp::LogicalOr;
                let b = if a.truth() == Some(deciding) { a.clone() } else { self.operand(right) };
                let holds = b.truth().filter(|&holds| holds == deciding || a.truth().is_some())?;
                let assumed = [a, b].iter().any(|side| side.number().is_some_and(|number| number.assumed));
                Some(Value::Number(Number::int(holds.into()).doubted(assumed)))
            }
            // `std::cin >> n`.
            (BinaryOp::ShiftRight, Value::Unknown) => {
                if let Meaning::Place(place) = self.evaluate(right) {
                    self.expose(&place, "it is read from outside");
                }
                None
            }
            _ => binary(op, a, self.operand(right)),
        }
    }

    fn assign(&mut self, op: Option<BinaryOp>, target: &Expr, source: &Expr) -> Option<Meaning> {
        let value = if op.is_some() { self.operand(source) } else { self.value(source) };
        let Meaning::Place(place) = self.evaluate(target) else { return None };
        match op {
            None if matches!(source.kind, ExprKind::List(_)) => self.initialise_from(&place, source),
            None => self.store(&place, value),
            Some(op) => {
                let result = binary(op, self.load(&place), value);
                self.store(&place, result.unwrap_or(Value::Unknown));
            }
        }
        Some(Meaning::Place(place))
    }

    fn member(&mut self, owner: &Expr, name: &str) -> Option<Meaning> {
        let Value::Struct(place) = self.value(owner) else {
            return self.device_property(name).map(Meaning::Value);
        };
        let Type::Struct(layout) = &place.ty else { return None };
        let (offset, ty) = layout.field(name)?;
        Some(Meaning::Place(place.at(offset as i64, ty.clone())))
    }

    fn cast(&mut self, name: &TypeName, operand: &Expr) -> Value {
        let ty = self.resolve(name);
        if let ExprKind::List(items) = &operand.kind {
            let place = self.variable(ty);
            if items.is_empty() {
                self.initialise(&place, Some(items));
            } else {
                self.initialise_from(&place, operand);
            }
            return self.load(&place);
        }
        let value = self.value(operand);
        self.convert(value, &ty)
    }

    fn new_expression(&mut self, name: &TypeName) -> Place {
        let (element, count) = match &name.kind {
            TypeKind::Array(element, Some(count)) => (&**element, self.number(count)),
            _ => (name, Some(Number::int(1))),
        };
        let ty = self.resolve(element);
        // A class may have an `operator new` that gives managed memory.
        let side = if matches!(ty, Type::Struct(_)) { Side::Both } else { Side::Host };
        self.allocate(bytes_of(count, &ty), side, ty)
    }
}

pub fn bytes_of(count: Option<Number>, element: &Type) -> Option<Number> {
    count?.binary(BinaryOp::Multiply, Number::size(element.size()?))
}

fn binary(op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    use BinaryOp::{Add, Equal, NotEqual, Subtract};
    Some(match (op, a, b) {
        (_, Value::Number(a), Value::Number(b)) => Value::Number(a.binary(op, b)?),
        (Add, Value::Pointer(first), Value::Number(index))
        | (Add, Value::Number(index), Value::Pointer(first)) => {
            Value::Pointer(first.element(index.as_i64())?)
        }
        (Subtract, Value::Pointer(first), Value::Number(index)) => {
            Value::Pointer(first.element(index.as_i64().wrapping_neg())?)
        }
        (_, Value::Pointer(a), Value::Pointer(b)) if a.base == b.base => {
            let index = |place: &Place| place.offset.checked_div(a.ty.size()? as i64);
            Value::integer(op.on_integers(index(&a)?, index(&b)?)?)
        }
        (Equal | NotEqual, a, b) => {
            let (a, b) = (a.truth()?, b.truth()?);
            Value::integer(((!a && !b) == (op == Equal)).into())
        }
        _ => return None,
    })
}
