//! Variables: locals, and those in shared, constant and global memory.

use super::initialize::Start;
use super::scope::{Entity, Found, ScopeId};
use super::template::mentions_auto;
use super::types::{Shape, Type};
use super::{Form, Lowered, Lowering, Mode, Operand, emit};
use crate::compile::ir::Op;
use crate::compile::parse::ast::*;
use crate::compile::{library, limits};
use crate::isa::{self, Space};
use std::rc::Rc;

impl Lowering<'_> {
    pub fn local_variable(&mut self, variable: &Rc<Variable>) -> Lowered<()> {
        let name = &variable.name;
        self.point_at(variable.span);
        let earlier = self.scope(self.scope).names.get(name).and_then(|entities| entities.first());
        if matches!(earlier, Some(Entity::Value(_))) && !variable.specifiers.is_extern {
            return self.fail(&format!("`{name}` is already declared in this block"));
        }
        let Specifiers { is_shared, is_constant, is_device, is_static, is_constexpr, .. } =
            variable.specifiers;
        let operand = if is_shared || is_constant || is_device || is_static || is_constexpr {
            let instance = self.frames.last().map_or(self.scope, |frame| frame.instance);
            self.static_variable(variable, instance)
        } else if let (TypeKind::Reference { .. }, Some(Initializer::Value(value))) =
            (&variable.ty.kind, &variable.initializer)
        {
            self.place_expression(value)
                .and_then(|value| self.automatic_variable(variable, Start::Value(value)))
        } else {
            self.start(variable.initializer.as_ref())
                .and_then(|start| self.automatic_variable(variable, start))
        };
        if let Ok(operand) = operand {
            self.keep_name(variable, operand);
        }
        let entity = operand.as_ref().map_or(Entity::Failed, |operand| Entity::Value(*operand));
        self.scope_mut(self.scope).names.insert(name.clone(), vec![entity]);
        self.expose_anonymous_fields(name, operand?)
    }

    /// Lets views show the reader's own numbers by name.
    pub fn keep_name(&mut self, variable: &Variable, operand: Operand) {
        let is_shown = self.mode == Mode::Emit && variable.span.file < library::FIRST_FILE;
        let Some(number) = operand.ty.number().filter(|number| is_shown && !number.is_packed()) else {
            return;
        };
        let name = match &self.frames[..] {
            [_, .., callee] => format!("{}: {}", callee.function.name(), variable.name),
            _ => variable.name.to_string(),
        };
        let (function, local) = (&mut self.builder.function, isa::Local { name, element: number.element() });
        let index = function.locals.iter().position(|known| *known == local).unwrap_or(function.locals.len());
        if index == limits::NAMED_LOCALS {
            return;
        }
        function.locals.extend((index == function.locals.len()).then_some(local));
        match operand.form {
            Form::Value(value) => function.name(value, Some(index as u8)),
            Form::Place(place) if let Op::Slot(slot) = function[place.address].op => {
                function.slot_locals.entry(slot).or_insert(index as u8);
            }
            _ => {}
        }
    }

    fn expose_anonymous_fields(&mut self, name: &str, union: Operand) -> Lowered<()> {
        let Some(id) = union.ty.record().filter(|_| name.is_empty()) else { return Ok(()) };
        for field in &self.layout(id)?.fields {
            let part = self.part(union, field.ty, field.offset)?;
            self.bind(self.scope, &field.name, Entity::Value(part));
        }
        self.scope_mut(self.scope).names.remove(name);
        Ok(())
    }

    pub fn automatic_variable(&mut self, variable: &Variable, start: Start) -> Lowered<Operand> {
        let ty = self.variable_type(variable, start)?;
        let align = if ty.shape == Shape::Function { 1 } else { self.variable_alignment(variable, ty)? };
        self.define(&variable.name, ty, align, start)
    }

    /// A local variable or a parameter. References and `const` scalars need no storage.
    pub fn define(&mut self, name: &str, ty: Type, align: u32, start: Start) -> Lowered<Operand> {
        match self.sole_value(start) {
            Some(value) if ty.shape == Shape::Function => self.pinned_function(value),
            Some(value) if ty.is_reference() => self.bind_reference(value, ty),
            None if ty.is_reference() => {
                self.fail(&format!("the reference `{name}` needs something to refer to"))
            }
            Some(value) if ty.is_const && !ty.is_volatile && ty.scalar().is_some() => {
                let value = self.convert(value, ty, !matches!(start, Start::Value(_)))?;
                Ok(self.operand(ty, Form::Value(value)))
            }
            _ => {
                let variable = self.allocate(name, ty, align)?;
                self.initialize(variable, start)?;
                Ok(variable)
            }
        }
    }

    /// Completes `auto` and `[]` from the initialiser.
    fn variable_type(&mut self, variable: &Variable, start: Start) -> Lowered<Type> {
        let mut ty = match self.sole_value(start) {
            Some(value) if mentions_auto(&variable.ty) => self.deduce_auto(&variable.ty, value)?,
            _ => self.resolve_type(&variable.ty)?,
        };
        if let (Shape::Array(element, 0), false) = (ty.shape, variable.specifiers.is_extern) {
            let length = self.implied_length(self.types[element], start)?;
            if length == 0 {
                return self.fail(&format!("the array `{}` needs a size", variable.name));
            }
            ty = self.types.array(self.types[element], length);
        }
        Ok(self.types.qualified(ty, variable.specifiers.is_constexpr, false))
    }

    /// Like nvcc, aligns an array for the vector accesses that its size allows.
    fn variable_alignment(&mut self, variable: &Variable, ty: Type) -> Lowered<u32> {
        let asked = self.alignment(variable.specifiers.alignment.as_deref())?;
        let (bytes, natural) = self.size(ty)?;
        Ok(asked.max(natural).max(if ty.is_array() && bytes % 16 == 0 { 16 } else { 1 }))
    }

    /// A variable of a namespace or a struct, perhaps a template.
    pub fn named_static(&mut self, found: &[Found], written: Option<&[TypeOrValue]>) -> Lowered<Operand> {
        let home = found[0].1;
        let mut declarations = found.iter().filter_map(|found| match found {
            (Entity::Static(variable), scope) if *scope == home => Some(variable),
            _ => None,
        });
        let defines =
            |variable: &&Rc<Variable>| !variable.specifiers.is_extern || variable.initializer.is_some();
        let Some(variable) = declarations.clone().find(defines).or(declarations.next()) else {
            return self.fail("this is not a variable");
        };
        if !variable.template.is_empty() && declarations.next().is_some() {
            return Err(self.unsupported("specialising a variable template"));
        }
        let Specifiers { is_shared, is_constant, is_device, is_constexpr, .. } = variable.specifiers;
        let given = self.template_arguments(written)?.into_iter().map(Some).collect();
        let (scope, arguments) = self.bind_template(&variable.name, &variable.template, given, home)?;
        let instance = self.instance_scope((Rc::as_ptr(variable).addr() + 1, home, arguments), scope);
        if !(is_shared
            || is_constant
            || is_device
            || is_constexpr
            || variable.span.file >= library::FIRST_FILE)
        {
            let is_const = mentions_auto(&variable.ty) && variable.ty.is_const
                || self.nested(instance, |lowering| lowering.resolve_type(&variable.ty))?.is_const;
            if !is_const || variable.initializer.is_none() {
                let advice = "pass it to the kernel as an argument, or make it `const` or `__device__`";
                return self.fail(&format!(
                    "`{}` is a host variable, which the GPU cannot see: {advice}",
                    variable.name
                ));
            }
        }
        self.nested(instance, |lowering| lowering.static_variable(variable, instance))
    }

    /// A variable with one copy for all the calls of an instance.
    fn static_variable(&mut self, variable: &Rc<Variable>, instance: ScopeId) -> Lowered<Operand> {
        let key = (Rc::as_ptr(variable).addr(), instance, Vec::new());
        if let Some(Entity::Value(operand)) = self.instances.get(&key) {
            return Ok(*operand);
        }
        self.point_at(variable.span);
        let operand = if variable.specifiers.is_shared {
            self.shared_variable(variable)
        } else {
            self.initialized_static(variable)
        }?;
        // A `constexpr` local may depend on the `const` parameters of this call.
        if !(variable.specifiers.is_constexpr
            && self.scope != instance
            && matches!(operand.form, Form::Value(_)))
        {
            self.instances.insert(key, Entity::Value(operand));
        }
        Ok(operand)
    }

    fn shared_variable(&mut self, variable: &Variable) -> Lowered<Operand> {
        if variable.initializer.is_some() {
            return self.fail("a `__shared__` variable cannot have an initialiser: assign to it, then call `__syncthreads()`");
        }
        let ty = self.variable_type(variable, Start::Nothing).map_err(|mut error| {
            if *error == *emit::not_constant(error.span) {
                error.message += ", or declare the array `extern __shared__` and size it in the launch";
            }
            error
        })?;
        if variable.specifiers.is_extern && !ty.is_array() {
            return self.fail(&format!("`extern __shared__` declares an array: write `{}[]`", variable.name));
        }
        self.place_variable(variable, ty, Space::Shared, Vec::new())
    }

    fn initialized_static(&mut self, variable: &Variable) -> Lowered<Operand> {
        let object = self.in_mode(Mode::Evaluate, &mut |lowering| {
            let start = lowering.start(variable.initializer.as_ref())?;
            lowering.automatic_variable(variable, start)
        })?;
        let Specifiers { is_constant, is_device, .. } = variable.specifiers;
        match object.form {
            Form::Value(value) if self.bits(value).is_none() && self.types.pointee(object.ty).is_none() => {
                Err(emit::not_constant(self.builder.span))
            }
            Form::Value(_) => Ok(object),
            _ if object.ty.is_const && !is_constant && !is_device => Ok(object),
            _ => {
                let initial = self.object_bytes(object)?;
                self.place_variable(
                    variable,
                    object.ty,
                    if is_constant { Space::Constant } else { Space::Global },
                    initial,
                )
            }
        }
    }

    fn place_variable(
        &mut self,
        variable: &Variable,
        ty: Type,
        space: Space,
        initial: Vec<u8>,
    ) -> Lowered<Operand> {
        let is_dynamic = space == Space::Shared && variable.specifiers.is_extern;
        let align = self.variable_alignment(variable, ty)?;
        let (bytes, element) = (if is_dynamic { 0 } else { self.size(ty)?.0 }, self.first_element(ty));
        let placed =
            isa::Variable { name: variable.name.to_string(), space, offset: 0, bytes, element, initial };
        let address = self.builder.variable(placed, align);
        let ty = self.types.qualified(ty, space == Space::Constant && ty.scalar().is_some(), false);
        Ok(self.lvalue(ty, address, align))
    }
}
