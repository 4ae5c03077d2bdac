//! Lambdas, and functions used as values.
//!
//! Each is an empty struct of a type of its own, so a call through one is known at compile time and inlined.

use super::initialize::Start;
use super::overload::Callee;
use super::scope::Entity;
use super::types::Type;
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::ir::Op;
use crate::compile::parse::ast::Lambda;
use std::rc::Rc;

pub const RUN_TIME_POINTER: &str = "a function pointer that is stored or chosen at run time";

impl Lowering<'_> {
    /// Since every call is inlined, a lambda can use the variables around it directly; only copies take room.
    pub fn lambda(&mut self, lambda: &Lambda) -> Lowered<Operand> {
        let captures = self.new_scope(self.scope);
        let mut copies = Vec::new();
        for (name, expression) in &lambda.copied {
            copies.push((name, self.expression(expression)?));
        }
        for name in lambda.mentioned.iter().filter(|name| !lambda.referenced.contains(name)) {
            self.step()?;
            if let Some(&(Entity::Value(local), _)) = self.lookup(self.scope, name).first()
                && let Form::Place(place) = local.form
                && !matches!(self.builder.function[place.address].op, Op::Variable(_))
                && copies.iter().all(|(copied, _)| *copied != name)
            {
                copies.push((name, local));
            }
        }
        for (name, original) in copies {
            let copy = self.allocate(name, original.ty, 1)?;
            match original.ty.is_array() {
                true => self.copy(copy, original)?,
                false => self.initialize(copy, Start::Value(original))?,
            }
            self.bind(captures, name, Entity::Value(copy));
        }
        self.callable(vec![Callee { function: lambda.function.clone(), home: captures }])
    }

    /// An object whose `operator()` is these functions.
    pub fn callable(&mut self, functions: Vec<Callee>) -> Lowered<Operand> {
        let key = (Rc::as_ptr(&functions[0].function).addr(), functions[0].home, Vec::new());
        if let Some(&Entity::Type(ty)) = self.instances.get(&key) {
            return self.temporary(ty);
        }
        let members = self.new_scope(functions[0].home);
        for callee in functions {
            self.bind(members, &"operator()".into(), Entity::Function(callee.function));
        }
        let ty = self.callable_type(members);
        self.instances.insert(key, Entity::Type(ty));
        self.temporary(ty)
    }

    pub fn is_callable(&self, ty: Type) -> bool {
        ty.record().is_some_and(|id| self.types[id].family.is_empty())
    }

    /// What a function pointer variable or parameter stands for.
    pub fn pinned_function(&mut self, value: Operand) -> Lowered<Operand> {
        if self.is_callable(value.ty) { Ok(value) } else { Err(self.unsupported(RUN_TIME_POINTER)) }
    }
}
