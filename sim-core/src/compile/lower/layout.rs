//! Sizes, alignments, and where a struct's fields lie.

use super::template::Argument;
use super::types::{RecordId, Shape, Type};
use super::{Lowered, Lowering, Operand};
use crate::compile::limits;
use crate::compile::parse::ast::*;
use crate::launch::Element;
use std::rc::Rc;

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
    pub depth: usize,
}

pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub offset: u32,
    pub declaration: Option<Rc<Variable>>,
}

impl Lowering<'_> {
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
        if checked.is_err() {
            self.types[id].layout = None;
        }
        checked.and(layout)
    }

    fn lay_out(&mut self, id: RecordId, definition: &Record) -> Lowered<Layout> {
        let align = self.alignment(definition.alignment.as_deref())?;
        let mut layout =
            Layout { align, is_union: definition.is_union, is_trivial: true, ..Layout::default() };
        let mut has_idle_constructor = false;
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
                    let is_empty = |body| self.unit.body(body).is_empty();
                    has_idle_constructor |= method.parameters.is_empty()
                        && method.field_initializers.is_empty()
                        && method.body.as_ref().is_some_and(is_empty);
                    layout.has_constructor |= !method.body.as_ref().is_some_and(Body::is_defaulted);
                }
                Declaration::Broken { reason, is_function: false, .. } => return Err(reason.clone().into()),
                _ => {}
            }
        }
        layout.is_trivial &= has_idle_constructor || !layout.has_constructor;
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
            (Shape::Function, _) => Err(self.unsupported(super::callable::RUN_TIME_POINTER)),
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
