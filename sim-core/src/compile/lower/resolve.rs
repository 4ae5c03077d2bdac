//! From a path to what it means, and from a written type to a type.

use super::overload::Callee;
use super::scope::{Entity, Found, ScopeId};
use super::types::{EnumType, Number, Shape, Type};
use super::{Form, Lowered, Lowering, Operand, report};
use crate::compile::limits;
use crate::compile::parse::ast::*;
use std::rc::Rc;

pub enum Meaning {
    Namespace(ScopeId),
    Type(Type),
    Value(Operand),
    Functions(Vec<Callee>),
}

impl Lowering<'_> {
    /// Everything that the path's last name is declared as; perhaps nothing.
    pub fn find(&mut self, path: &Path) -> Lowered<Vec<Found>> {
        let mut inside: Option<(ScopeId, &str)> = None;
        let search = |lowering: &Self, inside: Option<(ScopeId, &str)>, name: &str| match inside {
            None if path.global => Ok(lowering.lookup(ScopeId::GLOBAL, name)),
            None => Ok(lowering.lookup(lowering.scope, name)),
            Some((scope, _)) => Some(lowering.lookup_inside(scope, name))
                .filter(|found| !found.is_empty())
                .ok_or_else(|| lowering.undeclared(name, inside)),
        };
        for segment in &path.qualifiers {
            let found = search(self, inside, &segment.name)?;
            let scope = match self.meaning(found, segment)? {
                Meaning::Namespace(scope) => scope,
                Meaning::Type(Type { shape: Shape::Record(record), .. }) => self.members(record)?,
                Meaning::Type(Type { shape: Shape::Enum(id, _), .. }) => self.types.enums[id as usize].scope,
                _ => return self.fail(&format!("`{}` is not a namespace or a struct", segment.name)),
            };
            inside = Some((scope, &segment.name));
        }
        search(self, inside, &path.last.name)
    }

    pub fn resolve(&mut self, path: &Path) -> Lowered<Meaning> {
        self.nested(self.scope, |lowering| {
            lowering.point_at(path.span);
            let found = lowering.find(path)?;
            lowering.meaning(found, &path.last)
        })
    }

    pub fn namespace(&mut self, path: &Path) -> Lowered<ScopeId> {
        match self.resolve(path)? {
            Meaning::Namespace(scope) => Ok(scope),
            _ => self.fail(&format!("`{}` is not a namespace", path.last.name)),
        }
    }

    /// Replaces each `using` with what it refers to.
    pub fn follow_synonyms(&mut self, found: Vec<Found>) -> Lowered<Vec<Found>> {
        let mut followed = Vec::new();
        let mut failure = None;
        for (entity, home) in found {
            let Entity::Synonym(path) = &entity else {
                followed.push((entity, home));
                continue;
            };
            let targets = self.nested(home, |lowering| {
                let mut targets = lowering.find(path)?;
                targets
                    .retain(|(target, _)| !matches!(target, Entity::Synonym(same) if Rc::ptr_eq(same, path)));
                lowering.follow_synonyms(targets)
            });
            match targets {
                Ok(targets) => followed.extend(targets),
                Err(error) => failure = Some(error),
            }
        }
        failure.filter(|_| followed.is_empty()).map_or(Ok(followed), Err)
    }

    pub fn meaning(&mut self, found: Vec<Found>, segment: &Segment) -> Lowered<Meaning> {
        let found = self.follow_synonyms(found)?;
        let Some((entity, home)) = found.first().cloned() else {
            return Err(self.undeclared(&segment.name, None));
        };
        let written = segment.arguments.as_deref();
        Ok(match entity {
            Entity::Namespace(scope) => Meaning::Namespace(scope),
            // Inside a template its name stands for this instance, but still takes arguments.
            Entity::Type(Type { shape: Shape::Record(record), .. }) if written.is_some() => {
                let (family, home) = (self.types[record].family.clone(), self.types[record].home);
                Meaning::Type(self.instantiate_record(family, home, written)?)
            }
            Entity::Type(ty) => Meaning::Type(ty),
            Entity::Value(operand) => Meaning::Value(operand),
            Entity::Field(_) => Meaning::Value(self.own_field(&segment.name)?),
            Entity::Record(_) | Entity::Alias(_) => Meaning::Type(self.declared_type(&found, written)?),
            Entity::Enum(definition) => Meaning::Type(self.enumeration(&definition, home)?),
            Entity::Enumerator(definition) => {
                Meaning::Value(self.enumerator(&definition, home, &segment.name)?)
            }
            Entity::Function(_) => Meaning::Functions(callees(found)),
            Entity::Static(_) => Meaning::Value(self.named_static(&found, written)?),
            Entity::Coordinates(which) => Meaning::Value(self.coordinates(which)?),
            Entity::Failed | Entity::Synonym(_) => return Err(report::already_reported()),
        })
    }

    /// A struct comes before an alias, for the sake of `typedef struct A A;`.
    fn declared_type(&mut self, found: &[Found], written: Option<&[TypeOrValue]>) -> Lowered<Type> {
        let home = found[0].1;
        let records = found.iter().filter_map(|found| match found {
            (Entity::Record(record), scope) if *scope == home => Some(record.clone()),
            _ => None,
        });
        let family: Rc<[Rc<Record>]> = records.collect();
        let (Entity::Alias(alias), true) = (&found[0].0, family.is_empty()) else {
            return self.instantiate_record(family, home, written);
        };
        let given = self.template_arguments(written)?;
        let (scope, _) =
            self.bind_template(&alias.name, &alias.template, given.into_iter().map(Some).collect(), home)?;
        self.nested(scope, |lowering| lowering.resolve_type(&alias.ty))
    }

    fn enumeration(&mut self, definition: &Rc<Enum>, home: ScopeId) -> Lowered<Type> {
        let key = (Rc::as_ptr(definition).addr(), home, Vec::new());
        if let Some(Entity::Type(ty)) = self.instances.get(&key) {
            return Ok(*ty);
        }
        let scope = self.new_scope(home);
        self.nested(scope, |lowering| {
            let underlying = match &definition.underlying {
                Some(written) => {
                    lowering.resolve_type(written)?.number().filter(|number| number.is_integer())
                }
                None => None,
            };
            let mut values = Vec::new();
            for (name, written) in &definition.enumerators {
                let value = match written {
                    Some(expression) => lowering.constant_integer(expression)?,
                    None => values.last().map_or(0, |last: &i64| last.wrapping_add(1)),
                };
                let provisional = lowering.integer(underlying.unwrap_or(holding(&[value])).into(), value);
                lowering.bind(scope, name, Entity::Value(provisional));
                values.push(value);
            }
            let ty =
                Shape::Enum(lowering.types.enums.len() as u32, underlying.unwrap_or(holding(&values))).into();
            lowering.types.enums.push(EnumType {
                name: definition.name.clone(),
                is_scoped: definition.is_scoped,
                scope,
            });
            lowering.scope_mut(scope).names.clear();
            for ((name, _), value) in definition.enumerators.iter().zip(values) {
                let enumerator = lowering.integer(ty, value);
                lowering.bind(scope, name, Entity::Value(enumerator));
            }
            lowering.instances.insert(key, Entity::Type(ty));
            Ok(ty)
        })
    }

    fn enumerator(&mut self, definition: &Rc<Enum>, home: ScopeId, name: &str) -> Lowered<Operand> {
        if let Shape::Enum(id, _) = self.enumeration(definition, home)?.shape
            && let Some((Entity::Value(value), _)) =
                self.lookup_inside(self.types.enums[id as usize].scope, name).pop()
        {
            return Ok(value);
        }
        Err(self.undeclared(name, None))
    }

    pub fn resolve_type(&mut self, written: &TypeName) -> Lowered<Type> {
        self.resolve_with_auto(written, None)
    }

    pub fn resolve_with_auto(&mut self, written: &TypeName, auto: Option<Type>) -> Lowered<Type> {
        let ty = match &written.kind {
            TypeKind::Primitive(primitive) => (*primitive).into(),
            TypeKind::Named(path) => match self.resolve(path)? {
                Meaning::Type(ty) => ty,
                _ => {
                    self.point_at(path.span);
                    return self.fail(&format!("`{}` is not a type", path.last.name));
                }
            },
            TypeKind::Auto => auto.ok_or_else(|| self.error("`auto` needs a value to take its type from"))?,
            TypeKind::Decltype(expression) => self.declared_type_of(expression)?,
            TypeKind::Function(_) => Shape::Function.into(),
            TypeKind::Pointer(inner) | TypeKind::Reference { to: inner, .. } | TypeKind::Array(inner, _) => {
                let inner = self.nested(self.scope, |lowering| lowering.resolve_with_auto(inner, auto))?;
                self.derived_type(&written.kind, inner)?
            }
        };
        Ok(self.types.qualified(ty, written.is_const, written.is_volatile))
    }

    fn declared_type_of(&mut self, expression: &Expr) -> Lowered<Type> {
        let operand = self.inspect(expression)?;
        let is_name = matches!(expression.kind, ExprKind::Name(_) | ExprKind::Member(..));
        Ok(match operand.form {
            Form::Place(place) if !is_name && !place.is_temporary => self.types.reference(operand.ty, false),
            _ => operand.ty,
        })
    }

    fn derived_type(&mut self, kind: &TypeKind, inner: Type) -> Lowered<Type> {
        if self.types.depth(inner) >= limits::NESTING {
            return Err(self.stop("a type nests", limits::NESTING, "levels"));
        }
        Ok(match kind {
            TypeKind::Pointer(_) | TypeKind::Reference { .. } if inner.shape == Shape::Function => inner,
            TypeKind::Pointer(_) => self.types.pointer(inner),
            _ if inner.shape == Shape::Void => {
                return self.fail("`void` has no values to refer to or to list");
            }
            TypeKind::Reference { rvalue, .. } => self.types.reference(inner, *rvalue),
            _ if inner.is_reference() => return self.fail("an array cannot hold references"),
            TypeKind::Array(_, Some(length)) => {
                let count = self.constant_integer(length)?;
                if !(1..=limits::TYPE_BYTES.into()).contains(&count) {
                    self.point_at(length.span);
                    let limit = limits::TYPE_BYTES;
                    return self
                        .fail(&format!("an array needs from 1 to {limit} elements, and this has {count}"));
                }
                self.types.array(inner, count as u32)
            }
            _ => self.types.array(inner, 0),
        })
    }

    /// The type itself, or the type of the value.
    pub fn type_of(&mut self, written: &TypeOrValue) -> Lowered<Type> {
        let ty = match written {
            TypeOrValue::Value(expression) => self.inspect(expression)?.ty,
            TypeOrValue::Type(ty) => match self.as_value(ty)? {
                Some(expression) => self.inspect(&expression)?.ty,
                None => self.resolve_type(ty)?,
            },
        };
        Ok(self.types.referent(ty))
    }

    /// What the parser took for a type, as an expression if it names a value.
    pub fn as_value(&mut self, written: &TypeName) -> Lowered<Option<Expr>> {
        let (TypeKind::Named(path), Some(_)) = (&written.kind, written.as_path()) else { return Ok(None) };
        let found = self.find(path)?;
        let is_type = |(entity, _): &Found| {
            matches!(entity, Entity::Type(_) | Entity::Record(_) | Entity::Alias(_) | Entity::Enum(_))
        };
        let is_value = !self.follow_synonyms(found)?.first().is_none_or(is_type);
        Ok(is_value.then(|| Expr { kind: ExprKind::Name(path.clone()), span: path.span }))
    }
}

pub fn callees(found: Vec<Found>) -> Vec<Callee> {
    let functions = found.into_iter().filter_map(|found| match found {
        (Entity::Function(function), home) => Some(Callee { function, home }),
        _ => None,
    });
    functions.collect()
}

/// The narrowest type from `int` up that holds all of an enum's values.
fn holding(values: &[i64]) -> Number {
    match values {
        _ if values.iter().all(|&value| i32::try_from(value).is_ok()) => Number::Int,
        _ if values.iter().all(|&value| u32::try_from(value).is_ok()) => Number::Unsigned,
        _ => Number::Long,
    }
}
