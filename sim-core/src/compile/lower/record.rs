//! Structs: their instances, members and layout.

use super::scope::{Entity, ScopeId};
use super::template::Argument;
use super::types::{RecordId, Shape, Type};
use super::{Lowered, Lowering, Operand};
use crate::compile::limits;
use crate::compile::parse::ast::*;
use crate::launch::Element;
use std::rc::Rc;

pub struct RecordType {
    pub name: String,
    /// Every declaration under its name, specialisations too. Empty for a lambda.
    pub family: Rc<[Rc<Record>]>,
    pub home: ScopeId,
    pub arguments: Vec<Argument>,
    definition: Option<Rc<Record>>,
    members: Option<ScopeId>,
    bases: Vec<RecordId>,
    layout: Option<Rc<Layout>>,
    /// Set while its layout is worked out, to catch a struct that contains itself.
    in_layout: bool,
}

#[derive(Default)]
pub struct Layout {
    pub bytes: u32,
    pub align: u32,
    /// Bases first. They and anonymous unions have no name.
    pub fields: Vec<Field>,
    pub is_union: bool,
    pub is_empty: bool,
    pub has_constructor: bool,
    /// Declaring one runs no code.
    pub is_trivial: bool,
    /// Structs within structs.
    depth: usize,
}

pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub offset: u32,
    pub declaration: Option<Rc<Variable>>,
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
        let id = self.new_record("(lambda)".into(), Rc::new([]), self.scope, Vec::new());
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

    pub fn layout(&mut self, id: RecordId) -> Lowered<Rc<Layout>> {
        if let Some(layout) = &self.types[id].layout {
            return Ok(layout.clone());
        }
        let scope = self.members(id)?;
        let (Some(definition), false) = (self.types[id].definition.clone(), self.types[id].in_layout) else {
            return Err(self
                .type_error("{} contains itself: make that member a pointer", &[Shape::Record(id).into()]));
        };
        self.types[id].in_layout = true;
        let layout = self.nested(scope, |lowering| lowering.lay_out(id, &definition)).map(Rc::new);
        self.types[id].in_layout = false;
        self.types[id].layout = Some(layout.clone()?);
        let checked = self.nested(scope, |lowering| lowering.check_members(&definition));
        checked.and(layout)
    }

    fn lay_out(&mut self, id: RecordId, definition: &Record) -> Lowered<Layout> {
        let align = self.alignment(definition.alignment.as_deref())?;
        let mut layout =
            Layout { align, is_union: definition.is_union, is_trivial: true, ..Layout::default() };
        for base in self.types[id].bases.clone() {
            self.add_field(&mut layout, Shape::Record(base).into(), None)?;
        }
        for member in definition.members.iter().flatten() {
            match member {
                Declaration::Variable(field) if !field.specifiers.is_static => {
                    let ty = self.resolve_type(&field.ty)?;
                    self.add_field(&mut layout, ty, Some(field))?;
                }
                Declaration::Function(method) if &**method.name() == CONSTRUCTOR => {
                    layout.has_constructor = true
                }
                Declaration::Broken { reason, is_function: false, .. } => return Err(reason.clone().into()),
                _ => {}
            }
        }
        layout.is_trivial &= !layout.has_constructor;
        layout.is_empty = layout.bytes == 0;
        layout.bytes = layout.bytes.max(1).next_multiple_of(layout.align);
        Ok(layout)
    }

    fn add_field(
        &mut self,
        layout: &mut Layout,
        ty: Type,
        declaration: Option<&Rc<Variable>>,
    ) -> Lowered<()> {
        let (mut bytes, align) = self.size(ty)?;
        let align =
            align.max(self.alignment(declaration.and_then(|field| field.specifiers.alignment.as_deref()))?);
        if let Some(inner) = self.innermost(ty).record() {
            let inner = self.layout(inner)?;
            layout.depth = layout.depth.max(inner.depth + self.types.depth(ty) + 1);
            layout.is_trivial &= inner.is_trivial;
            bytes = if inner.is_empty && declaration.is_none() { 0 } else { bytes };
        }
        layout.is_trivial &= declaration.is_none_or(|field| field.initializer.is_none());
        let offset = if layout.is_union || bytes == 0 { 0 } else { layout.bytes.next_multiple_of(align) };
        (layout.bytes, layout.align) = (layout.bytes.max(offset + bytes), layout.align.max(align));
        if layout.bytes > limits::TYPE_BYTES {
            return Err(self.stop("a struct is", limits::TYPE_BYTES as usize, "bytes"));
        } else if layout.depth > limits::NESTING {
            return Err(self.stop("structs nest", limits::NESTING, "levels"));
        }
        let name = declaration.map(|field| field.name.clone()).unwrap_or_default();
        layout.fields.push(Field { name, ty, offset, declaration: declaration.cloned() });
        Ok(())
    }

    fn check_members(&mut self, definition: &Record) -> Lowered<()> {
        for member in definition.members.iter().flatten() {
            match member {
                Declaration::StaticAssert(condition, message) => {
                    self.static_assertion(condition, message.as_deref())?
                }
                Declaration::Function(method) => {
                    let does_work = |body| !self.unit.body(body).is_empty();
                    let what = match &**method.name() {
                        _ if method.specifiers.is_virtual => "a virtual function",
                        DESTRUCTOR
                            if method.specifiers.is_device && method.body.as_ref().is_none_or(does_work) =>
                        {
                            "a destructor that does something"
                        }
                        _ => continue,
                    };
                    self.point_at(method.path.span);
                    return Err(self.unsupported(what));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What `alignas` asks for, or 1.
    pub fn alignment(&mut self, written: Option<&TypeOrValue>) -> Lowered<u32> {
        let Some(written) = written else { return Ok(1) };
        match self.template_argument(written)? {
            Argument::Type(ty) => Ok(self.size(ty)?.1),
            Argument::Value(_, bytes @ 1..=4096) if bytes.count_ones() == 1 => Ok(bytes as u32),
            _ => self.fail("an alignment must be a power of two, at most 4096"),
        }
    }

    /// Bytes and alignment.
    pub fn size(&mut self, ty: Type) -> Lowered<(u32, u32)> {
        match (ty.shape, ty.scalar()) {
            (_, Some(number)) => Ok((number.bytes(), number.bytes())),
            (Shape::Record(id), _) => self.layout(id).map(|layout| (layout.bytes, layout.align)),
            (Shape::Array(element, length), _) => {
                let (stride, align) =
                    self.nested(self.scope, |lowering| lowering.size(lowering.types[element]))?;
                match stride.checked_mul(length).filter(|&bytes| bytes <= limits::TYPE_BYTES) {
                    Some(bytes) => Ok((bytes, align)),
                    None => Err(self.stop("an array is", limits::TYPE_BYTES as usize, "bytes")),
                }
            }
            _ => self
                .fail("`void` has no size or value: cast a `void*` to another pointer type before using it"),
        }
    }

    /// What an array of arrays is made of.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Shape::Array(element, _) = ty.shape {
            ty = self.types[element];
        }
        ty
    }

    /// The first scalar of a type, by which views show its bytes.
    pub fn first_element(&mut self, ty: Type) -> Element {
        let ty = self.innermost(ty);
        let layout = ty.record().and_then(|id| self.layout(id).ok());
        match layout.as_ref().and_then(|layout| layout.fields.iter().find(|field| self.holds_data(field.ty)))
        {
            Some(field) => self.first_element(field.ty),
            None => ty.scalar().map_or(Element::U8, |number| number.element()),
        }
    }

    pub fn holds_data(&mut self, ty: Type) -> bool {
        ty.record().is_none_or(|id| self.layout(id).is_ok_and(|layout| !layout.is_empty))
    }

    /// Searches a struct, its anonymous unions and its bases. Gives the field's type and offset.
    fn find_field(
        &mut self,
        id: RecordId,
        wanted: &dyn Fn(&Field) -> bool,
    ) -> Lowered<Option<(Type, u32, bool)>> {
        let layout = self.layout(id)?;
        if let Some(field) = layout.fields.iter().find(|field| wanted(field)) {
            let is_mutable = field.declaration.as_ref().is_some_and(|field| field.specifiers.is_mutable);
            return Ok(Some((field.ty, field.offset, is_mutable)));
        }
        for unnamed in layout.fields.iter().filter(|field| field.name.is_empty()) {
            self.step()?;
            if let Some(inner) = unnamed.ty.record()
                && let Some((ty, offset, is_mutable)) = self.find_field(inner, wanted)?
            {
                return Ok(Some((ty, unnamed.offset + offset, is_mutable)));
            }
        }
        Ok(None)
    }

    fn select_field(&mut self, object: Operand, wanted: &dyn Fn(&Field) -> bool) -> Lowered<Option<Operand>> {
        let Some(id) = object.ty.record() else { return Ok(None) };
        let Some((ty, offset, is_mutable)) = self.find_field(id, wanted)? else { return Ok(None) };
        let ty = self.types.qualified(ty, object.ty.is_const && !is_mutable, object.ty.is_volatile);
        self.part(object, ty, offset).map(Some)
    }

    /// The field itself, even if it is a reference.
    pub fn field(&mut self, object: Operand, name: &str) -> Lowered<Option<Operand>> {
        self.select_field(object, &|field| &*field.name == name)
    }

    /// The part of an object that is a `base`.
    pub fn as_base(&mut self, object: Operand, base: RecordId) -> Lowered<Operand> {
        if object.ty.record() == Some(base) {
            return Ok(object);
        }
        let part =
            self.select_field(object, &|field| field.name.is_empty() && field.ty.record() == Some(base))?;
        part.ok_or_else(|| self.type_error("a {} is not a {}", &[object.ty, Shape::Record(base).into()]))
    }
}
