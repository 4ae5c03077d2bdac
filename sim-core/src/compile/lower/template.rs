//! Template arguments: reading, deducing and binding them.

use super::scope::{Entity, ScopeId};
use super::types::{Number, Shape, Type};
use super::{Form, Lowered, Lowering, Operand};
use crate::compile::parse::ast::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Type),
    Value(Type, i64),
}

/// The arguments found so far for a template's parameters.
pub struct Deduction<'a> {
    parameters: &'a [TemplateParameter],
    pub arguments: Vec<Option<Argument>>,
    /// How many were written out, and so are not deduced.
    explicit: usize,
    /// How much of the patterns is more than a bare parameter. The more specialised template scores higher.
    pub detail: u32,
}

impl<'a> Deduction<'a> {
    pub fn new(parameters: &'a [TemplateParameter], explicit: &[Argument]) -> Self {
        let mut arguments: Vec<_> = explicit.iter().copied().map(Some).collect();
        arguments.resize(parameters.len().max(explicit.len()), None);
        Self { parameters, arguments, explicit: explicit.len(), detail: 0 }
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let name = path.as_plain()?;
        self.parameters.iter().position(|parameter| parameter.name == *name)
    }

    /// False if it contradicts an earlier finding.
    fn learn(&mut self, position: usize, argument: Argument) -> bool {
        self.detail += u32::from(self.arguments[position].is_some());
        match (*self.arguments[position].get_or_insert(argument), argument) {
            _ if position < self.explicit => true,
            (Argument::Value(_, known), Argument::Value(_, value)) => known == value,
            (known, _) => known == argument,
        }
    }
}

/// `auto` is deduced like a template's parameter of this name.
const AUTO: &str = "auto";

pub fn mentions_auto(written: &TypeName) -> bool {
    match &written.kind {
        TypeKind::Auto => true,
        TypeKind::Pointer(inner) | TypeKind::Reference { to: inner, .. } => mentions_auto(inner),
        _ => false,
    }
}

impl Lowering<'_> {
    pub fn template_arguments(&mut self, written: Option<&[TypeOrValue]>) -> Lowered<Vec<Argument>> {
        let mut arguments = Vec::new();
        for argument in written.unwrap_or_default() {
            arguments.push(self.template_argument(argument)?);
        }
        Ok(arguments)
    }

    pub fn template_argument(&mut self, written: &TypeOrValue) -> Lowered<Argument> {
        let operand = match written {
            TypeOrValue::Value(expression) => self.constant_expression(expression)?,
            TypeOrValue::Type(ty) => match self.as_value(ty)? {
                Some(expression) => self.constant_expression(&expression)?,
                None => return Ok(Argument::Type(self.resolve_type(ty)?)),
            },
        };
        match self.known_integer(operand) {
            Some(value) => Ok(Argument::Value(operand.ty, value)),
            None if self.is_callable(operand.ty) => Ok(Argument::Value(operand.ty, 0)),
            None => Err(self
                .type_error("a template argument must be a type or a whole number, not a {}", &[operand.ty])),
        }
    }

    /// Fills in the defaults, and gives a scope in which the parameters have their values.
    pub fn bind_template(
        &mut self,
        name: &str,
        parameters: &[TemplateParameter],
        given: Vec<Option<Argument>>,
        home: ScopeId,
    ) -> Lowered<(ScopeId, Vec<Argument>)> {
        if given.len() > parameters.len() {
            return self.fail(&format!(
                "`{name}` takes {} template arguments, not {}",
                parameters.len(),
                given.len()
            ));
        }
        if parameters.is_empty() {
            return Ok((home, Vec::new()));
        }
        let scope = self.new_scope(home);
        self.nested(scope, |lowering| {
            let mut arguments = Vec::new();
            for (position, parameter) in parameters.iter().enumerate() {
                let argument = match (given.get(position).copied().flatten(), &parameter.default) {
                    (Some(argument), _) => argument,
                    (None, Some(default)) => lowering.template_argument(default)?,
                    (None, None) => {
                        let missing = &parameter.name;
                        return lowering.fail(&format!(
                            "`{name}` needs an argument for its template parameter `{missing}`"
                        ));
                    }
                };
                arguments.push(lowering.bind_template_parameter(parameter, argument)?);
            }
            Ok((scope, arguments))
        })
    }

    fn bind_template_parameter(
        &mut self,
        parameter: &TemplateParameter,
        argument: Argument,
    ) -> Lowered<Argument> {
        let name = &parameter.name;
        let (entity, argument) = match (&parameter.value_type, argument) {
            (None, Argument::Type(ty)) => (Entity::Type(ty), argument),
            (Some(_), Argument::Value(given, _)) if self.is_callable(given) => {
                (Entity::Value(self.temporary(given)?), argument)
            }
            (Some(written), Argument::Value(given, value)) => {
                let ty = self.resolve_with_auto(written, Some(given))?.unqualified();
                if !ty.scalar().is_some_and(Number::is_integer) {
                    return Err(self.type_error("a template parameter cannot be a {}", &[ty]));
                }
                let operand = self.integer(ty, value);
                (Entity::Value(operand), Argument::Value(ty, self.known_integer(operand).unwrap_or(value)))
            }
            (None, _) => {
                return self.fail(&format!("the template parameter `{name}` takes a type, not a value"));
            }
            _ => return self.fail(&format!("the template parameter `{name}` takes a value, not a type")),
        };
        self.bind(self.scope, name, entity);
        Ok(argument)
    }

    /// The type of `auto x = value`, and of its forms with `const`, `*` and `&`.
    pub fn deduce_auto(&mut self, written: &TypeName, value: Operand) -> Lowered<Type> {
        let parameters = [TemplateParameter { name: AUTO.into(), value_type: None, default: None }];
        let mut deduction = Deduction::new(&parameters, &[]);
        self.deduce_from_call(&mut deduction, written, value);
        match deduction.arguments[0] {
            Some(Argument::Type(ty)) => self.resolve_with_auto(written, Some(ty)),
            _ => self.fail("`auto` cannot take a type from this value"),
        }
    }

    /// False only if the argument contradicts what is known: a mismatch is left for overloading to find.
    pub fn deduce_from_call(
        &mut self,
        deduction: &mut Deduction,
        pattern: &TypeName,
        argument: Operand,
    ) -> bool {
        match (&pattern.kind, argument.form) {
            (_, Form::List(_)) => true,
            (TypeKind::Reference { to, rvalue }, form) => {
                let is_bare = matches!(to.kind, TypeKind::Auto)
                    || to.as_path().is_some_and(|path| deduction.position(path).is_some());
                let is_lvalue = matches!(form, Form::Place(place) if !place.is_temporary);
                let ty = if *rvalue && is_bare && is_lvalue {
                    self.types.reference(argument.ty, false)
                } else {
                    argument.ty
                };
                self.deduce(deduction, to, ty)
            }
            (kind, _) => {
                let ty = self.types.adjusted(argument.ty).unqualified();
                match (kind, self.types.pointee(ty)) {
                    (TypeKind::Array(element, _), Some(pointee)) => self.deduce(deduction, element, pointee),
                    _ => self.deduce(deduction, pattern, ty),
                }
            }
        }
    }

    pub fn deduce(&mut self, deduction: &mut Deduction, pattern: &TypeName, ty: Type) -> bool {
        let ty = self.types.requalified(
            ty,
            ty.is_const && !pattern.is_const,
            ty.is_volatile && !pattern.is_volatile,
        );
        let position = match &pattern.kind {
            TypeKind::Auto => deduction.parameters.iter().position(|parameter| &*parameter.name == AUTO),
            TypeKind::Named(path) => deduction.position(path),
            _ => None,
        };
        if let Some(position) = position {
            return deduction.learn(position, Argument::Type(ty));
        }
        deduction.detail += 1;
        match (&pattern.kind, ty.shape) {
            (TypeKind::Pointer(inner), Shape::Pointer(to))
            | (TypeKind::Reference { to: inner, .. }, Shape::Reference(to, _))
            | (TypeKind::Array(inner, None), Shape::Array(to, _)) => {
                self.deduce(deduction, inner, self.types[to])
            }
            (TypeKind::Array(inner, Some(length)), Shape::Array(element, count)) => {
                let count = Argument::Value(Number::Int.into(), count.into());
                deduce_value(deduction, length, count) && self.deduce(deduction, inner, self.types[element])
            }
            (TypeKind::Named(path), Shape::Record(record)) => {
                let Some(patterns) = &path.last.arguments else { return true };
                let lineage = self.lineage(record).into_iter();
                let mut instances = lineage.filter(|&id| {
                    self.types[id].family.first().is_some_and(|primary| primary.name.name == path.last.name)
                });
                let arguments =
                    instances.next().map(|id| self.types[id].arguments.clone()).unwrap_or_default();
                self.deduce_arguments(deduction, patterns, &arguments)
            }
            _ => true,
        }
    }

    fn deduce_arguments(
        &mut self,
        deduction: &mut Deduction,
        patterns: &[TypeOrValue],
        arguments: &[Argument],
    ) -> bool {
        patterns.iter().zip(arguments).all(|(pattern, &argument)| match (pattern, argument) {
            (TypeOrValue::Type(pattern), Argument::Type(ty)) => {
                deduction.detail += u32::from(pattern.is_const) + u32::from(pattern.is_volatile);
                self.deduce(deduction, pattern, ty)
            }
            (TypeOrValue::Type(pattern), _) => {
                match pattern.as_path().and_then(|path| deduction.position(path)) {
                    Some(position) => deduction.learn(position, argument),
                    None => {
                        deduction.detail += 1;
                        true
                    }
                }
            }
            (TypeOrValue::Value(expression), _) => deduce_value(deduction, expression, argument),
        })
    }

    /// If a specialisation covers the arguments: the scope that binds its parameters, and how specialised it is.
    pub fn match_specialisation(
        &mut self,
        parameters: &[TemplateParameter],
        patterns: &[TypeOrValue],
        arguments: &[Argument],
        home: ScopeId,
    ) -> Option<(ScopeId, u32)> {
        let mut deduction = Deduction::new(parameters, &[]);
        if !self.deduce_arguments(&mut deduction, patterns, arguments) {
            return None;
        }
        let (scope, _) = self.bind_template("", parameters, deduction.arguments, home).ok()?;
        let written = self.nested(scope, |lowering| lowering.template_arguments(Some(patterns))).ok()?;
        let same = written.iter().zip(arguments).all(|pair| match pair {
            (Argument::Value(_, written), Argument::Value(_, given)) => written == given,
            (written, given) => written == given,
        });
        same.then_some((scope, if parameters.is_empty() { u32::MAX } else { deduction.detail }))
    }

    pub fn spell_arguments(&self, name: &str, arguments: &[Argument]) -> String {
        let spell = |argument: &Argument| match *argument {
            Argument::Type(ty) => self.types.name(ty),
            Argument::Value(_, value) => value.to_string(),
        };
        match arguments.iter().map(spell).collect::<Vec<_>>().join(", ") {
            list if list.is_empty() => name.into(),
            list if list.len() > 200 => format!("{name}<...>"),
            list => format!("{name}<{list}>"),
        }
    }
}

fn deduce_value(deduction: &mut Deduction, pattern: &Expr, argument: Argument) -> bool {
    if let ExprKind::Name(path) = &pattern.kind
        && let Some(position) = deduction.position(path)
    {
        return deduction.learn(position, argument);
    }
    deduction.detail += 1;
    true
}
