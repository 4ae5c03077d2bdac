//! Structs: their instances, bases and members.

use super::layout::Layout;
use super::scope::{Entity, ScopeId};
use super::template::Argument;
use super::types::{RecordId, Shape, Type};
use super::{Lowered, Lowering};
use crate::compile::parse::ast::*;
use std::rc::Rc;

pub struct RecordType {
    pub name: String,
    /// Every declaration under its name, specialisations too. Empty for a lambda.
    pub family: Rc<[Rc<Record>]>,
    pub home: ScopeId,
    pub arguments: Vec<Argument>,
    pub definition: Option<Rc<Record>>,
    members: Option<ScopeId>,
    pub bases: Vec<RecordId>,
    pub layout: Option<Rc<Layout>>,
    /// Set while its layout is worked out, to catch a struct that contains itself.
    pub in_layout: bool,
}

impl RecordType {
    pub fn holds_only_numbers(&self) -> bool {
        self.layout
            .as_ref()
            .is_some_and(|layout| layout.fields.iter().all(|field| field.ty.number().is_some()))
    }
}

impl Lowering<'_> {
    fn new_record(
        &mut self,
        name: String,
        family: Rc<[Rc<Record>]>,
        home: ScopeId,
        arguments: Vec<Argument>,
    ) -> RecordId {
        let (definition, members, bases, layout) = (None, None, Vec::new(), None);
        let record = RecordType {
            name,
            family,
            home,
            arguments,
            definition,
            members,
            bases,
            layout,
            in_layout: false,
        };
        self.types.records.push(record);
        RecordId(self.types.records.len() as u32 - 1)
    }

    /// The type of a lambda or of a function's name: it holds no data, and `members` has its `operator()`.
    pub fn callable_type(&mut self, members: ScopeId) -> Type {
        let id = self.new_record("function".into(), Rc::new([]), self.scope, Vec::new());
        let layout = Layout { bytes: 1, align: 1, is_empty: true, is_trivial: true, ..Layout::default() };
        (self.types[id].members, self.types[id].layout) = (Some(members), Some(layout.into()));
        Shape::Record(id).into()
    }

    pub fn instantiate_record(
        &mut self,
        family: Rc<[Rc<Record>]>,
        home: ScopeId,
        written: Option<&[TypeOrValue]>,
    ) -> Lowered<Type> {
        let Some(first) = family.first() else { return self.fail("a lambda takes no template arguments") };
        let given = self.template_arguments(written)?.into_iter().map(Some).collect();
        let has_defaults = |record: &&Rc<Record>| {
            record.template.iter().flatten().any(|parameter| parameter.default.is_some())
        };
        let parameters =
            family.iter().find(has_defaults).unwrap_or(first).template.as_deref().unwrap_or_default();
        let (_, arguments) = self.bind_template(&first.name.name, parameters, given, home)?;
        let key = (Rc::as_ptr(first).addr(), home, arguments.clone());
        if let Some(Entity::Type(ty)) = self.instances.get(&key) {
            return Ok(*ty);
        }
        let name = if first.name.name.starts_with('(') { "(unnamed struct)" } else { &first.name.name };
        let name = self.spell_arguments(name, &arguments);
        let ty = Shape::Record(self.new_record(name, family, home, arguments)).into();
        self.instances.insert(key, Entity::Type(ty));
        Ok(ty)
    }

    /// The definition that suits the template arguments best, and the scope that binds its parameters.
    fn pick_definition(&mut self, id: RecordId) -> Lowered<(Rc<Record>, ScopeId)> {
        let RecordType { family, home, arguments, .. } = &self.types[id];
        let (family, home, arguments) = (family.clone(), *home, arguments.clone());
        let mut best = None;
        for record in family.iter().filter(|record| record.members.is_some()) {
            let parameters = record.template.as_deref().unwrap_or_default();
            let matched = match &record.name.arguments {
                Some(patterns) => self.match_specialisation(parameters, patterns, &arguments, home),
                None => {
                    let given = arguments.iter().copied().map(Some).collect();
                    Some((self.bind_template(&record.name.name, parameters, given, home)?.0, 0))
                }
            };
            let Some((scope, detail)) = matched else { continue };
            let rank = (record.name.arguments.is_some(), detail);
            if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best = Some((rank, (record.clone(), scope)));
            }
        }
        let undefined = || self.type_error("{} is declared but never defined", &[Shape::Record(id).into()]);
        best.map(|(_, picked)| picked).ok_or_else(undefined)
    }

    pub fn members(&mut self, id: RecordId) -> Lowered<ScopeId> {
        if let Some(scope) = self.types[id].members {
            return Ok(scope);
        }
        let (definition, outer) = self.nested(self.scope, |lowering| lowering.pick_definition(id))?;
        let scope = self.new_scope(outer);
        self.scope_mut(scope).owner = Some(id);
        self.bind(scope, &definition.name.name, Entity::Type(Shape::Record(id).into()));
        self.declare_members(scope, id, &definition);
        self.declare_outside_methods(scope, id, &definition);
        (self.types[id].members, self.types[id].definition) = (Some(scope), Some(definition.clone()));
        let inherited = self.nested(scope, |lowering| {
            definition.bases.iter().try_for_each(|base| lowering.inherit(id, base))
        });
        if inherited.is_err() {
            self.types[id].members = None;
            self.types[id].bases.clear();
        }
        inherited.map(|()| scope)
    }

    fn inherit(&mut self, id: RecordId, written: &TypeName) -> Lowered<()> {
        let ty = self.resolve_type(written)?;
        let base = ty.record().ok_or_else(|| self.type_error("{} cannot be a base class", &[ty]))?;
        let members = self.members(base)?;
        self.scope_mut(self.scope).includes.push(members);
        self.types[id].bases.push(base);
        Ok(())
    }

    fn declare_members(&mut self, scope: ScopeId, id: RecordId, definition: &Record) {
        let members = definition.members.as_deref().unwrap_or_default();
        for (index, member) in members.iter().enumerate() {
            match (member, index.checked_sub(1).map(|previous| &members[previous])) {
                (Declaration::Variable(field), Some(Declaration::Record(anonymous)))
                    if field.name.is_empty() =>
                {
                    self.declare_members(scope, id, anonymous);
                }
                (Declaration::Variable(field), _) if !field.specifiers.is_static => {
                    self.bind(scope, &field.name, Entity::Field(id));
                }
                _ => self.declare(scope, member),
            }
        }
    }

    fn declare_outside_methods(&mut self, scope: ScopeId, id: RecordId, definition: &Record) {
        let arguments = self.types[id].arguments.clone();
        for method in self.outside_methods.clone() {
            let Some(owner) =
                method.path.qualifiers.last().filter(|owner| owner.name == definition.name.name)
            else {
                continue;
            };
            let mut inner = scope;
            if let Some(patterns) = &owner.arguments {
                let parameters = method.templates.first().map_or(&[][..], Vec::as_slice);
                let Some((matched, _)) = self.match_specialisation(parameters, patterns, &arguments, scope)
                else {
                    continue;
                };
                inner = matched;
            }
            // It may name the struct's template parameters otherwise than the struct does.
            for (name, entities) in self.scope(inner).names.clone() {
                self.scope_mut(scope).names.entry(name).or_insert(entities);
            }
            self.bind(scope, &method.name().clone(), Entity::Function(method));
        }
    }

    /// The struct and all its bases, nearest first.
    pub fn lineage(&mut self, id: RecordId) -> Vec<RecordId> {
        match self.members(id) {
            Ok(scope) if self.scope(scope).owner.is_some() => {
                self.with_included(scope).into_iter().filter_map(|scope| self.scope(scope).owner).collect()
            }
            _ => vec![id],
        }
    }
}
