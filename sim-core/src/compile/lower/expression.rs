//! Expressions: names, members, literals, and the way to everything else.

use super::resolve::Meaning;
use super::scope::{Entity, ScopeId};
use super::types::{Number, Shape, Type};
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::ir::{self, Memory, Op, Value};
use crate::compile::library;
use crate::compile::parse::ast::*;
use crate::isa::{self, Special};

impl Lowering<'_> {
    pub fn expression(&mut self, expression: &Expr) -> Lowered<Operand> {
        self.nested(self.scope, |lowering| {
            lowering.point_at(expression.span);
            let span = lowering.builder.span;
            let operand = match &expression.kind {
                ExprKind::Binary(BinaryOp::LogicalAnd | BinaryOp::LogicalOr, ..) => {
                    lowering.logical(expression)
                }
                ExprKind::Binary(..) => lowering.binary_chain(expression),
                ExprKind::Unary(op, operand) => lowering.unary(*op, operand),
                ExprKind::Step { op, postfix, target } => lowering.increment(*op, *postfix, target),
                ExprKind::Assign(op, target, value) => lowering.assignment(*op, target, value),
                ExprKind::Conditional(test, yes, no) => lowering.conditional(test, yes, no, false),
                ExprKind::Call(callee, arguments) => lowering.call_expression(callee, arguments),
                ExprKind::Index(base, index) => lowering.subscript(base, index),
                ExprKind::Member(object, path) => lowering.member(object, path),
                ExprKind::Cast(ty, operand) => lowering.cast_expression(ty, operand),
                other => lowering.simple_expression(other),
            };
            operand.map(|operand| Operand { span, ..operand })
        })
    }

    pub fn expressions(&mut self, expressions: &[Expr]) -> Lowered<Vec<Operand>> {
        let mut operands = Vec::new();
        for expression in expressions {
            operands.push(self.expression(expression)?);
        }
        Ok(operands)
    }

    #[inline(never)]
    fn simple_expression(&mut self, kind: &ExprKind) -> Lowered<Operand> {
        Ok(match kind {
            ExprKind::Integer(bits, primitive) => self.integer((*primitive).into(), *bits as i64),
            ExprKind::Float(value, primitive) => {
                let constant = match primitive {
                    Primitive::Float => {
                        self.builder.constant(ir::Type::B32, (*value as f32).to_bits().into())
                    }
                    _ => self.builder.constant(ir::Type::B64, value.to_bits()),
                };
                self.rvalue((*primitive).into(), constant)
            }
            ExprKind::String(text) => {
                self.strings.push(text.clone());
                let ty =
                    self.types.array(Type { is_const: true, ..Number::Char.into() }, text.len() as u32 + 1);
                self.operand(ty, Form::String(self.strings.len() as u32 - 1))
            }
            ExprKind::Null => self.integer(Shape::Null.into(), 0),
            ExprKind::This => {
                let object = self.this()?.ok_or_else(|| self.error("`this` exists only inside a method"))?;
                self.address_of(object)?
            }
            // nvcc does not fold it, and really divides by it.
            ExprKind::Name(path) if self.is_emitting() && self.names_warp_size(path) => {
                let lanes = self.builder.constant(ir::Type::B32, isa::WARP_SIZE as u64);
                let value = self.builder.native(isa::Op::Mov, &[lanes], ir::Type::B32);
                self.rvalue(Number::Int.into(), value)
            }
            ExprKind::Name(path) => {
                let meaning = self.resolve(path)?;
                self.value_of(meaning, path)?
            }
            ExprKind::SizeOf(operand) | ExprKind::AlignOf(operand) => {
                let ty = self.type_of(operand)?;
                let (bytes, align) = self.size(ty)?;
                self.integer(
                    Number::UnsignedLong.into(),
                    if matches!(kind, ExprKind::SizeOf(_)) { bytes } else { align }.into(),
                )
            }
            ExprKind::List(items) => {
                let items = self.expressions(items)?;
                let list = Form::List(self.keep_list(&items));
                self.operand(Type::VOID, list)
            }
            ExprKind::Lambda(lambda) => self.lambda(lambda)?,
            ExprKind::Launch(_) => return Err(self.unsupported("launching a kernel from a kernel")),
            _ => return Err(self.unsupported("allocating memory with `new` and `delete` in a kernel")),
        })
    }

    fn names_warp_size(&self, path: &Path) -> bool {
        &*path.last.name == "warpSize"
            && path.span.file < library::FIRST_FILE
            && self.lookup(self.scope, "warpSize").iter().all(|(_, home)| *home == ScopeId::LIBRARY)
    }

    fn value_of(&mut self, meaning: Meaning, path: &Path) -> Lowered<Operand> {
        let name = &path.last.name;
        match meaning {
            Meaning::Value(operand) => Ok(operand),
            Meaning::Functions(functions)
                if path.last.arguments.is_none() && !self.is_method(&functions[0]) =>
            {
                self.callable(functions)
            }
            Meaning::Functions(_) => self.fail(&format!("`{name}` is a function: call it, as in `{name}()`")),
            Meaning::Type(_) => self.fail(&format!("`{name}` is a type, but a value is needed here")),
            Meaning::Namespace(_) => {
                self.fail(&format!("`{name}` is a namespace, but a value is needed here"))
            }
        }
    }

    #[inline(never)]
    fn cast_expression(&mut self, written: &TypeName, operand: &Expr) -> Lowered<Operand> {
        let ty = self.resolve_type(written)?;
        let operand = self.expression(operand)?;
        self.cast(operand, ty)
    }

    #[inline(never)]
    fn subscript(&mut self, base: &Expr, index: &Expr) -> Lowered<Operand> {
        let base = self.expression(base)?;
        let base = if base.ty.is_array() { base } else { self.settled(base)? };
        let index = self.expression(index)?;
        match self.overloaded_operator("[]", &[base, index])? {
            Some(result) => Ok(result),
            None if base.ty.number().is_some() && index.ty.number().is_none() => self.element(index, base),
            None => self.element(base, index),
        }
    }

    #[inline(never)]
    fn member(&mut self, object: &Expr, path: &Path) -> Lowered<Operand> {
        let axis = ["x", "y", "z"].iter().position(|axis| **axis == *path.last.name);
        if let (Some(which), Some(axis)) = (self.names_coordinates(object), axis) {
            let value = self.coordinate(which, axis as u8);
            return Ok(self.rvalue(Number::Unsigned.into(), value));
        }
        let object = match &object.kind {
            ExprKind::Unary(UnaryOp::Dereference, pointer) => self.arrow(pointer)?,
            _ => self.expression(object)?,
        };
        let meaning = self.member_meaning(object, path)?;
        self.value_of(meaning, path)
    }

    /// The object of `pointer->member`.
    fn arrow(&mut self, pointer: &Expr) -> Lowered<Operand> {
        let pointer = self.expression(pointer)?;
        let pointer = self.overloaded_operator("->", &[pointer])?.unwrap_or(pointer);
        self.apply_unary(UnaryOp::Dereference, pointer)
    }

    pub fn member_meaning(&mut self, object: Operand, path: &Path) -> Lowered<Meaning> {
        let name = &path.last.name;
        let Some(id) = object.ty.record() else {
            let advice =
                if self.types.pointee(object.ty).is_some() { ": use `->` with a pointer" } else { "" };
            return Err(self.type_error(&format!("a {{}} has no member `{name}`{advice}"), &[object.ty]));
        };
        let members = self.members(id)?;
        let found = match path.qualifiers.is_empty() {
            true => self.lookup_inside(members, name),
            false => self.nested(members, |lowering| lowering.find(path))?,
        };
        match found.first() {
            None => {
                self.point_at(path.span);
                Err(self.undeclared(name, Some((members, &self.types[id].name))))
            }
            Some(&(Entity::Field(owner), _)) => {
                let object = self.as_base(object, owner)?;
                self.field_value(object, name).map(Meaning::Value)
            }
            Some(_) => self.meaning(found, &path.last),
        }
    }

    fn field_value(&mut self, object: Operand, name: &str) -> Lowered<Operand> {
        let field = self.field(object, name)?.ok_or_else(|| self.undeclared(name, None))?;
        self.follow_reference(field)
    }

    /// A field named on its own, inside a method.
    pub fn own_field(&mut self, name: &str) -> Lowered<Operand> {
        let object =
            self.this()?.ok_or_else(|| self.error(&format!("`{name}` is a field, so it needs an object")))?;
        self.field_value(object, name)
    }

    pub fn names_coordinates(&self, expression: &Expr) -> Option<usize> {
        let ExprKind::Name(path) = &expression.kind else { return None };
        match self.lookup(if path.global { ScopeId::GLOBAL } else { self.scope }, &path.last.name).first() {
            Some((Entity::Coordinates(which), _)) => Some(*which),
            _ => None,
        }
    }

    fn coordinate(&mut self, which: usize, axis: u8) -> Value {
        let offset = match which {
            0 => return self.native(isa::Op::S2r(Special::ThreadIdx(axis)), &[], ir::Type::B32),
            1 => return self.native(isa::Op::S2r(Special::BlockIdx(axis)), &[], ir::Type::B32),
            2 => isa::BLOCK_DIM_OFFSET,
            _ => isa::GRID_DIM_OFFSET,
        };
        let address = self.builder.bank_address(offset + 4 * u32::from(axis));
        self.emit(Op::Load { memory: Memory::new(4), signed: false }, &[address], ir::Type::B32)
    }

    /// `threadIdx` or one of its kin, as a whole.
    pub fn coordinates(&mut self, which: usize) -> Lowered<Operand> {
        let name = if which < 2 { "uint3" } else { "dim3" };
        let written = TypeKind::Named(Path::plain(name.into(), self.builder.span).into()).into();
        let ty = self.nested(ScopeId::LIBRARY, |lowering| lowering.resolve_type(&written))?;
        let whole = self.temporary(ty)?;
        for axis in 0..3 {
            let (part, value) = (
                self.part(whole, Number::Unsigned.into(), 4 * u32::from(axis))?,
                self.coordinate(which, axis),
            );
            self.store(part, value)?;
        }
        Ok(whole)
    }
}
